"""Running one function over many chunks, on this machine's cores."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Protocol, TypeVar

import numba

Shared = TypeVar("Shared")
Chunk = TypeVar("Chunk")
Result = TypeVar("Result")


class Workers(Protocol):
    """Yields `function(shared, chunk)` for each chunk, in order, holding only a few chunks at a time."""

    def __call__(
        self, function: Callable[[Shared, Chunk], Result], shared: Shared, chunks: Iterable[Chunk]
    ) -> Iterator[Result]: ...


def threads(function: Callable[[Shared, Chunk], Result], shared: Shared, chunks: Iterable[Chunk]) -> Iterator[Result]:
    """Workers on every core that the process may use. NUMBA_NUM_THREADS sets another number."""
    count = numba.config.NUMBA_NUM_THREADS
    pending: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(count)
    try:
        for chunk in chunks:
            pending.append(pool.submit(function, shared, chunk))
            if len(pending) > 2 * count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def spans(count: int, most: int) -> Iterator[tuple[int, int]]:
    """The starts and stops that cut `count` items into even chunks of up to `most`, which keep every thread busy."""
    cores = numba.config.NUMBA_NUM_THREADS
    size = max(math.ceil(count / (cores * math.ceil(max(count, 1) / most / cores))), math.ceil(most / 8))
    return ((start, min(start + size, count)) for start in range(0, count, size))


def one_thread(
    function: Callable[[Shared, Chunk], Result], shared: Shared, chunks: Iterable[Chunk]
) -> Iterator[Result]:
    """The calling thread alone, for work that is itself one worker's chunk."""
    return (function(shared, chunk) for chunk in chunks)
