"""Reading how long a server asks us to stay away."""

import math
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from scrapy.http import Response

LONGEST_PAUSE = 7 * 86_400
SMALLEST_EPOCH = 1e9


def counts_requests(response: Response) -> bool:
    """Whether the server announces a rate limit."""
    return _rate_header(response, "Remaining") is not None


def is_throttle(response: Response) -> bool:
    """Whether the request was turned away for coming too soon. GitHub says so with a 403."""
    if response.status in (403, 503):
        return b"Retry-After" in response.headers or _rate_header(response, "Remaining") == "0"
    return response.status == 429


def seconds_asked(response: Response) -> float | None:
    """The pause that `Retry-After` names, or the time until a used-up allowance is renewed."""
    asked = [_header(response, "Retry-After")]
    if _rate_header(response, "Remaining") == "0" or (response.status == 429 and not asked[0]):
        asked.append(_rate_header(response, "Reset"))
    pauses = [seconds for text in asked if text and (seconds := _seconds_until(text, response)) is not None]
    return min(max(*pauses, 0), LONGEST_PAUSE) if pauses else None


def _seconds_until(text: str, response: Response) -> float | None:
    """Servers write seconds from now, epoch seconds (GitHub), ISO 8601 (Mastodon) or an HTTP date."""
    if (value := _number_or_moment(text)) is None or value < SMALLEST_EPOCH:
        return value
    # The server's clock may differ from ours, and may have rounded the moment down to a second.
    now = _number_or_moment(_header(response, "Date") or "") or datetime.now(UTC).timestamp()
    return value - now + 1


def _number_or_moment(text: str) -> float | None:
    with suppress(ValueError):
        return number if math.isfinite(number := float(text)) else None
    for read in (datetime.fromisoformat, parsedate_to_datetime):
        with suppress(ValueError, OverflowError):
            moment = read(text)
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return None


def _rate_header(response: Response, name: str) -> str | None:
    return _header(response, f"X-RateLimit-{name}") or _header(response, f"RateLimit-{name}")


def _header(response: Response, name: str) -> str | None:
    value = response.headers.get(name)
    return value.decode("latin-1").strip() if value else None
