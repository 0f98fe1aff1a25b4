"""Personal sites and blogs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urljoin, urlsplit

from scrapy import Request
from scrapy.http import HtmlResponse

from crawler.items import Doubt, Value, Visit
from crawler.page_errors import DisallowedError, GoneError, LoginError, NotAPageError, OtherShardError, PageError
from crawler.pages import home_page, outages
from crawler.politeness.noindex import says_noindex
from crawler.politeness.rate_limit import CONCURRENCY_WITHOUT_DELAY
from crawler.scheduling.source_spider import MOST_VALUES, Job, SourceSpider, as_html, parsing
from crawler.urls import host_of, web_address
from db.engine import exists
from db.errors import MobiusError
from labeling.intake.crawled import Profile
from labeling.sites import Account, Dropped, home_page_in, page_key, read_value

NO_SEED = "The websites spider has no seed, and no lead is stored. Give it home pages to read."


class WebsitesSpider(SourceSpider):
    """The accounts on a home page: its icons and profile links, rel="me", its h-card and JSON-LD sameAs."""

    name = "websites"
    needs = "the addresses of home pages, or none to follow the leads that other sources have stored"
    terms = "Each site's own. Only the page named is read, and its about page if it names no account."

    def check_options(self) -> None:
        super().check_options()
        if not self.options.seeds.urls and not exists(self.options.database):
            raise MobiusError(NO_SEED)

    def jobs(self) -> Iterable[Job]:
        """One job per host, so that a slow host holds up no other."""
        if not (urls := self.options.seeds.urls or list(filter(is_worth_reading, self.store.leads()))):
            raise MobiusError(NO_SEED)
        if forgotten := self.store.forgotten(map(owner_of, urls)):
            self.summary.skipped["forgotten"] = len(forgotten)
        wanted = [url for url in self.in_shard(one_page_per_account(urls)) if url not in forgotten]
        due, self.summary.fresh = self.store.due(wanted, self.stale_before)
        self.summary.reached_limit = len(due) > (self.options.limit or len(due))
        by_host = defaultdict(list)
        for url in due[: self.options.limit]:
            by_host[host_of(url)].append(url)
        for pages in by_host.values():
            shared = iter(pages)
            yield from (self.visits(shared) for _ in pages[: 1 if self.delay else CONCURRENCY_WITHOUT_DELAY])

    async def visits(self, urls: Iterator[str]) -> Job:
        """Read the pages. One that is gone or forbidden retracts its links, and a passing fault changes nothing."""
        for url in urls:
            try:
                visit = await self.visit(url)
                self.summary.profiles += 1
            except (DisallowedError, GoneError) as error:
                self.lose(error, url)
                doubt = Doubt.IF_ALL_LOST if error.redirected else Doubt.NEVER
                visit = Visit([owner_of(url)], page=url, read=False, doubt=doubt)
            except OtherShardError as error:
                self.summary.skipped[error.reason] += 1
                moved = urljoin(error.url, urlsplit(url).path) if error.url.endswith("/robots.txt") else error.url
                visit = Visit([owner_of(url, [Value("website", moved)])], page=url, doubt=Doubt.IF_ALL_LOST)
            except PageError as error:
                self.lose(error, url)
                visit = Visit(page=url, read=False)
            yield visit

    async def visit(self, url: str) -> Visit:
        """What the page says of its owner. If it names no account, its "about" or "contact" page may."""
        owner = owner_of(url)
        response, page = await self.read(url, owner)
        if says_noindex(response, page.meta):
            self.summary.skipped["noindex"] += 1
            # Notices of an outage say noindex too. Unlike the owner's page, they have a title and none of the links.
            may_be_notice = not page.accounts and bool(response.xpath("//title"))
            return Visit([owner], page=url, doubt=Doubt.IF_ALL_LOST if may_be_notice else Doubt.NEVER)
        if not page.accounts and (about := home_page.about_page(response, url)):
            with suppress(DisallowedError, GoneError, LoginError, NotAPageError, OtherShardError):
                further, more = await self.read(about, owner)
                if host_of(further.url) == host_of(about) and not says_noindex(further, more.meta):
                    response, page = further, more._replace(values=page.values + more.values)
        if len(page.values) > MOST_VALUES:
            self.summary.skipped["too many links"] += 1
            return Visit([owner], page=url)
        doubt = Doubt.IF_ANY_LOST if outages.is_cut_short(response) else Doubt.IF_ALL_LOST
        return Visit([replace(owner, values=page.values, inferred=page.inferred)], page=url, doubt=doubt)

    async def read(self, url: str, owner: Profile) -> tuple[HtmlResponse, home_page.HomePage]:
        """Fetch and read one of the owner's pages."""
        response = as_html(await self.download(Request(url)))
        with parsing():
            page = home_page.read(response, owner.address, owner.account)
        self.summary.pages += 1
        if page.broken_scripts:
            self.summary.skipped["broken JSON-LD"] += page.broken_scripts
        return response, page


def owner_of(url: str, values: Sequence[Value] = ()) -> Profile:
    """A home page such as kel.github.io is itself one of its owner's accounts."""
    reading = read_value(url)
    return Profile(url, values, reading if isinstance(reading, Account) else None)


def is_worth_reading(lead: str) -> bool:
    """Whether a stored lead would be taken for one today."""
    return bool(web_address(lead)) and not isinstance(read_value(lead, "website"), Dropped)


def one_page_per_account(urls: Sequence[str]) -> list[str]:
    """Of kel.github.io and kel.github.io/cv, the shorter. Both speak for one owner, and would retract each other."""
    owners = {url: owner_of(url).key for url in urls if home_page_in(url)}
    shortest = {owners[url]: url for url in sorted(owners, key=lambda url: (len(page_key(url)), url), reverse=True)}
    return [url for url in urls if url not in owners or shortest[owners[url]] == url]
