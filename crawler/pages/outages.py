"""Pages that answer 200 in the place of the page that was asked for."""

from scrapy.http import HtmlResponse

from crawler.page_errors import UnreadableError
from crawler.pages.phrases import pattern
from crawler.pages.surroundings import plain, visible_texts

LONGEST_NOTICE = 1_000  # characters of visible text; a longer page that speaks of maintenance is about something else
_NOTICE = pattern("outages", "notice")
_HEADINGS = "//title/text() | //h1//text() | //h2//text()"


def refuse_notice(page: HtmlResponse, only_headings: bool = False) -> None:
    """Raise if the page is a notice of maintenance, a server's error or a challenge to robots."""
    root, length, texts = page.selector.root, 0, []
    for text in visible_texts(root) if page.selector.type == "html" else ():
        if (length := length + len(text.strip())) > LONGEST_NOTICE:
            return
        texts.append(text)
    if texts and any(_NOTICE.search(plain(text)) for text in (root.xpath(_HEADINGS) if only_headings else texts)):
        raise UnreadableError("maintenance or challenge page")


def is_cut_short(page: HtmlResponse) -> bool:
    """Whether the page opens a body that it never closes."""
    if b"</html>" in page.body[-100:]:
        return False
    body = page.body.lower()
    return b"<body" in body and b"</body" not in body and b"</html" not in body
