"""Personal sites and blogs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import urljoin, urlsplit

from scrapy import Request
from scrapy.http import HtmlResponse

from crawler.items import Value, Visit
from crawler.page_errors import DisallowedError, GoneError, OtherShardError, PageError
from crawler.pages import cards, json_ld, markup
from crawler.politeness.noindex import says_noindex
from crawler.politeness.rate_limit import CONCURRENCY_WITHOUT_DELAY
from crawler.scheduling.source_spider import MOST_VALUES, Job, SourceSpider, as_html, parsing
from crawler.urls import host_of, web_address
from db.engine import exists
from db.errors import MobiusError
from labeling.intake.crawled import Profile
from labeling.sites import Account, read_value

NO_SEED = "The websites spider has no seed, and no lead is stored. Give it home pages to read."


class WebsitesSpider(SourceSpider):
    """Accounts that a home page claims with rel="me", its own h-card or JSON-LD sameAs."""

    name = "websites"
    needs = "the addresses of home pages, or none to follow the leads that other sources have stored"
    terms = "Each site's own. Only the page named is read."

    def check_options(self) -> None:
        super().check_options()
        if not self.options.seeds.urls and not exists(self.options.database):
            raise MobiusError(NO_SEED)

    def jobs(self) -> Iterable[Job]:
        """One job per host, so that a slow host holds up no other."""
        if not (urls := self.options.seeds.urls or list(filter(web_address, self.store.leads()))):
            raise MobiusError(NO_SEED)
        if forgotten := self.store.forgotten(map(owner_of, urls)):
            self.summary.skipped["forgotten"] = len(forgotten)
        wanted = [url for url in self.in_shard(urls) if url not in forgotten]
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
                response = as_html(await self.download(Request(url)))
                with parsing():
                    visit = Visit([owner_of(url, self.read_values(response, url))], page=url)
                self.summary.pages += 1
                self.summary.profiles += 1
            except (DisallowedError, GoneError) as error:
                self.summary.lose(url, error.reason)
                visit = Visit([owner_of(url)], page=url, read=False)
            except OtherShardError as error:
                self.summary.skipped[error.reason] += 1
                moved = urljoin(error.url, urlsplit(url).path) if error.url.endswith("/robots.txt") else error.url
                visit = Visit([owner_of(url, [Value("website", moved)])], page=url)
            except PageError as error:
                self.summary.lose(url, error.reason)
                visit = Visit(page=url, read=False)
            yield visit

    def read_values(self, response: HtmlResponse, url: str) -> list[Value]:
        """What the page claims, unless it opts out."""
        values, meta, scripts = markup.scan(response)
        if says_noindex(response, meta):
            self.summary.skipped["noindex"] += 1
            return []
        nodes, broken = json_ld.read_nodes(scripts)
        if broken:
            self.summary.skipped["broken JSON-LD"] += broken
        others = cards.others_rel_me(response, [url, response.url])
        values = [value for value in values if value.text not in others]
        more = cards.own_card_urls(response, [url, response.url, *(value.text for value in values)])
        more += json_ld.owner_same_as(nodes) if nodes else []
        known = {url, response.url, *(value.text for value in values)}
        values += [Value("", text) for text in dict.fromkeys(more) if text not in known]
        if len(values) > MOST_VALUES:
            self.summary.skipped["too many links"] += 1
            return []
        return values


def owner_of(url: str, values: Sequence[Value] = ()) -> Profile:
    """A home page such as kel.github.io is itself one of its owner's accounts."""
    reading = read_value(url)
    return Profile(url, values, reading if isinstance(reading, Account) else None)
