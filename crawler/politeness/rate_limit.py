"""When a host may be sent its next request."""

import asyncio
import time

from crawler.page_errors import RefusalError

CONCURRENCY_WITHOUT_DELAY = 8


class RateLimiter:
    """One request at a time, and `delay` seconds from each reply to the next request.

    Counting from the reply makes the delay a true minimum in the server's own log. With no delay, a few
    requests run at once until the host shows that it counts them.
    """

    def __init__(self, delay: float, longest_wait: float) -> None:
        self.delay = delay
        self.longest_wait = longest_wait
        self.concurrency = 1 if delay else CONCURRENCY_WITHOUT_DELAY
        self._in_flight = 0
        self._free_at = 0.0
        self._left = asyncio.Event()

    @property
    def idle(self) -> bool:
        """Whether forgetting the host would cut no wait short."""
        return not self._in_flight and self._free_at < time.monotonic() - 1

    async def enter(self) -> None:
        """Wait for the host's turn, unless that takes longer than `longest_wait`."""
        while (wait := self._free_at - time.monotonic()) > 0 or self._in_flight >= self.concurrency:
            if wait > self.longest_wait:
                raise RefusalError(f"asked to wait over {self.longest_wait / 60:.0f} minutes")
            if wait > 0:
                await asyncio.sleep(wait)
            else:
                self._left.clear()
                await self._left.wait()
        self._in_flight += 1

    def leave(self) -> None:
        """End a turn."""
        self._in_flight -= 1
        self._hold(self.delay)
        self._left.set()

    def pause(self, seconds: float) -> None:
        """Send nothing for this long, and from then on one request at a time."""
        self.concurrency = 1
        self._hold(seconds)

    def _hold(self, seconds: float) -> None:
        self._free_at = max(self._free_at, time.monotonic() + seconds)
