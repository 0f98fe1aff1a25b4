"""Any member list in HTML, described by a file of selectors."""

from collections.abc import Iterable
from dataclasses import replace

from parsel import Selector
from scrapy import Request
from scrapy.http import HtmlResponse, Response
from w3lib.url import url_query_cleaner

from crawler.items import Member, Page, Value
from crawler.listings import ListingSpider
from crawler.page_errors import LoginError, UnreadableError
from crawler.pages.outages import refuse_notice
from crawler.pages.page_scan import absolute, scan
from crawler.politeness.noindex import says_noindex
from crawler.scheduling.source_spider import as_html
from crawler.selectors import Selectors, picked
from crawler.urls import host_of, web_address
from db.errors import MobiusError
from labeling.sites import Account, hosted_account


class DirectorySpider(ListingSpider):
    """The links beside each member's name on a list, or on the profile that the list leads to."""

    name = "directory"
    needs = "the first page of each list, and --selectors: phpbb, or a TOML file of your own"
    terms = "Each site's own. Pages behind a login are left alone."
    first_cursor = ""
    step = None

    def check_options(self) -> None:
        self.require_seeds()
        if not self.options.selectors:
            raise MobiusError("The directory spider has no selectors. Give --selectors phpbb, or a TOML file.")
        self.selectors = Selectors.load(self.options.selectors)

    def listings(self) -> Iterable[str]:
        return map(self.without_session, self.options.seeds.urls)

    def page_request(self, seed: str, cursor: str) -> Request:
        return Request(cursor or seed)

    async def read_page(self, response: Response, seed: str, cursor: str) -> Page:
        page = as_html(response)
        if not (entries := [one for one in page.css(self.selectors.member) if picked(one, self.selectors.username)]):
            refuse_notice(page)
            raise UnreadableError("no member found: a login page, or the wrong selectors")
        opt_out = "noindex" if says_noindex(page, scan(page).meta) else None
        return Page(self.own_link(page, page.selector, self.selectors.next), [(page, e, opt_out) for e in entries])

    def read_member(self, record: tuple[HtmlResponse, Selector, str | None], seed: str) -> Member:
        page, entry, opt_out = record
        account = hosted_account(seed, picked(entry, self.selectors.username)[0])
        opt_out = opt_out or ("hidden" if self.selectors.skip and entry.css(self.selectors.skip) else None)
        if not opt_out and (url := self.own_link(page, entry, self.selectors.profile)):
            return Member(account, url, profile=Request(url))
        return Member(account, self.without_session(page.url), self.values(page, entry), opt_out)

    def read_profile(self, response: Response, member: Member, seed: str) -> Member:
        page = as_html(response)
        named = (
            isinstance(member.account, Account)
            and member.account.username in page.xpath("string(//body)").get("").lower()
        )
        if not named and page.css("input[type=password]"):
            raise LoginError("login required")
        values = self.values(page, page.selector)
        opt_out = "noindex" if says_noindex(page, scan(page).meta) else None
        if not named:
            refuse_notice(page)
            if not values and not opt_out:
                raise UnreadableError("not the member's profile")
        return replace(member, values=values, opt_out=opt_out)

    def values(self, page: HtmlResponse, scope: Selector) -> list[Value]:
        """A member's links to other hosts, and their bare handles."""
        urls = [absolute(page, href) for href in picked(scope, self.selectors.links, "href")]
        handles = [Value(site, text) for site, css in self.selectors.handles.items() for text in picked(scope, css)]
        return [Value("", url) for url in urls if not on_host(url, page)] + handles

    def own_link(self, page: HtmlResponse, scope: Selector, css: str) -> str | None:
        """The first link that the selector finds to a page of the same host."""
        urls = (on_host(absolute(page, href), page) for href in picked(scope, css, "href"))
        return next((self.without_session(url) for url in urls if url), None)

    def without_session(self, url: str) -> str:
        """The address without the parameters that change from visit to visit."""
        return url_query_cleaner(url, self.selectors.ignore_parameters, remove=True, unique=False)


def on_host(url: str, page: HtmlResponse) -> str | None:
    """A link in its standard form, if it stays on the host of its page."""
    address = web_address(url)
    return address if address and host_of(address) == host_of(page.url) else None
