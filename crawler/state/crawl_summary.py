"""What a crawl did, for its progress line and its closing summary."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from crawler.page_errors import FORBIDDEN, PRIVATE_ADDRESS
from labeling.counts import counted

PASSING = re.compile(r"HTTP 5\d\d|timed out|throttled|asked to wait|connection dropped|cut short|maintenance|HTTP 202")


@dataclass
class Summary:
    """`lost` counts pages, `skipped` profiles and `dropped` values, each by reason.

    `held` counts the owners whose links seem gone, but stay until the next run has looked again.
    """

    source: str
    run: int = 0
    status: str = "finished"
    pages: int = 0
    fresh: int = 0
    profiles: int = 0
    links: int = 0
    new_links: int = 0
    retracted: int = 0
    held: int = 0
    leads: int = 0
    other_shards: int = 0
    reached_limit: bool = False
    lost: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)
    dropped: Counter[str] = field(default_factory=Counter)
    first_lost: dict[str, str] = field(default_factory=dict)
    remedies: dict[str, str] = field(default_factory=dict)

    def lose(self, url: str, reason: str, remedy: str | None = None) -> None:
        """Count a lost page, and keep one address for each reason."""
        self.lost[reason] += 1
        self.first_lost.setdefault(reason, url)
        if remedy:
            self.remedies.setdefault(reason, remedy)

    @property
    def fetched_nothing(self) -> bool:
        """Whether pages were lost and nothing was learned. Having nothing left to fetch is no failure."""
        return bool(self.lost) and not (self.profiles or self.retracted or self.held or self.fresh)

    def counts(self) -> dict[str, int]:
        """The totals that are kept with the run."""
        names = ("pages", "fresh", "profiles", "links", "new_links", "retracted", "held", "leads")
        return {name: getattr(self, name) for name in names} | {"lost_pages": self.lost.total()}

    def as_json(self) -> dict[str, Any]:
        """Everything, as one document."""
        return vars(self) | {name: dict(getattr(self, name).most_common()) for name in ("lost", "skipped", "dropped")}

    def progress(self) -> str:
        """One line on a crawl under way."""
        pages = f"{counted(self.pages, 'page')} read, {self.lost.total():,} lost"
        return f"Crawling {self.source}: {pages}, {counted(self.links, 'link')}"

    def why_nothing(self) -> str:
        """The commonest reasons for which pages were lost."""
        reasons = "; ".join(f"{reason}, at {self.first_lost[reason]}" for reason, _ in self.lost.most_common(3))
        remedy = "Check the seeds; `mobius sources` says what each must be."
        if self.remedies:
            remedy = " ".join(dict.fromkeys(self.remedies.values()))
        elif set(self.lost) == {PRIVATE_ADDRESS}:
            remedy = "A private host is crawled only if you type its address as a seed."
        elif set(self.lost) == {FORBIDDEN}:
            remedy = "Leave that site alone. `mobius exclude --host` sets aside what it gave before."
        elif all(map(PASSING.search, self.lost)):
            remedy = "The server is busy or failing: run the same command later."
        return f"The crawl could fetch nothing: {reasons}. {remedy}"

    def lines(self) -> list[str]:
        """The closing summary."""
        lines = [
            f"Run {self.run}, {self.source}: read {counted(self.pages, 'page')} "
            f"with {counted(self.profiles, 'profile')}.",
            f"{counted(self.links, 'link')} ({self.new_links:,} new), {self.retracted:,} retracted, "
            f"{counted(self.leads, 'lead')} to websites.",
        ]
        for title, counts in (("Pages lost", self.lost), ("Skipped", self.skipped), ("Values dropped", self.dropped)):
            lines += [f"{title}:"] if counts else []
            for reason, count in counts.most_common():
                example = f"  {self.first_lost[reason]}{' …' * (count > 1)}" if counts is self.lost else ""
                lines.append(f"{count:>8,}  {reason}{example}")
        lines += dict.fromkeys(self.remedies.values())
        if self.lost:
            lines.append("Lost pages retract nothing unless gone or forbidden. The same command tries them again.")
        if self.held:
            lines.append(
                f"Held back: the links of {counted(self.held, 'owner')} are missing, which may be an outage. "
                "They still count, and the same command looks again."
            )
        if self.fresh:
            lines.append(f"{counted(self.fresh, 'seed')} already read within --max-age.")
        if self.other_shards:
            lines.append(f"{counted(self.other_shards, 'seed')} left to other shards.")
        if self.status == "interrupted" or self.reached_limit:
            stop = "Interrupted" if self.status == "interrupted" else "Stopped at --limit"
            lines.append(f"{stop}. What was read is stored, and the same command continues from here.")
        return lines
