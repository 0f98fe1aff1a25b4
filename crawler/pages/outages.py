"""Pages that answer 200 in the place of the page that was asked for."""

from scrapy.http import HtmlResponse

from crawler.page_errors import UnreadableError
from crawler.pages.phrases import pattern
from crawler.pages.surroundings import plain

LONGEST_NOTICE = 1_000  # characters of visible text; a longer page that speaks of maintenance is about something else
_NOTICE = pattern("outages", "notice")
_VISIBLE = "//text()[not(parent::script or parent::style)][normalize-space()]"


def refuse_notice(page: HtmlResponse) -> None:
    """Raise if the page is a notice of maintenance, a server's error or a challenge to robots."""
    root = page.selector.root
    if len(page.body) < 500_000 and hasattr(root, "xpath"):
        texts = root.xpath(_VISIBLE, smart_strings=False)
        if len(plain(" ".join(texts))) <= LONGEST_NOTICE and any(_NOTICE.search(plain(text)) for text in texts):
            raise UnreadableError("maintenance or challenge page")


def is_cut_short(page: HtmlResponse) -> bool:
    """Whether the page opens a body that it never closes."""
    body = page.body.lower()
    return b"<body" in body and b"</body" not in body and b"</html" not in body
