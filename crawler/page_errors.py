"""The ways in which a page is lost. Each costs that page alone, and is counted under its reason."""

FORBIDDEN = "forbidden by robots.txt"
PRIVATE_ADDRESS = "private address"


class PageError(Exception):
    """A page gave nothing. The reason is a short phrase that holds no text from the page or its address."""

    status: int | None = None  # of the reply, if that was the fault
    redirected = False  # whether the fault lay beyond a redirect

    def __init__(self, reason: str, address: str | None = None, remedy: str | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        self.address = address  # of the request that failed, once that is known
        self.remedy = remedy


class BrokenConnectionError(PageError):
    """A fault on the way, worth a second try."""


class UnreadableError(PageError):
    """The reply is not what the service's contract promises."""


class NotAPageError(UnreadableError):
    """The reply is empty, or a file of another kind."""


class GoneError(PageError):
    """The server says that the page does not exist."""


class RefusalError(PageError):
    """The host does not want the request, or we may not send it. Other pages of the host would fare the same."""


class LoginError(RefusalError):
    """The server shows the page to members only, or to no one."""


class DisallowedError(RefusalError):
    """The host's robots.txt forbids the page."""


class OtherShardError(RefusalError):
    """A redirect leads to a host that another machine crawls."""

    def __init__(self, url: str) -> None:
        super().__init__("redirect to another shard's host")
        self.url = url
