"""Running one function over many chunks, on the workers of a Dask scheduler."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from typing import TYPE_CHECKING, Generic, TypeVar

from db.errors import MobiusError
from training.runtime.workers import Chunk, Result, Shared, Workers, threads

if TYPE_CHECKING:
    from distributed import Client, Future

log = logging.getLogger(__name__)
Value = TypeVar("Value")
SECONDS_TO_CONNECT = 10
SECONDS_BETWEEN_LOOKS = 5
SECONDS_WITHOUT_WORKERS = 120


@contextmanager
def workers(address: str | None) -> Iterator[Workers]:
    """The workers of the scheduler at that address, or this machine's cores if there is none."""
    if address is None:
        yield threads
        return
    if not find_spec("distributed"):
        raise MobiusError("--cluster needs Dask, which is not installed. Install MOBIUS with its `cluster` extra.")
    import dask.config
    from distributed import Client

    # Models are sent inside the graph on purpose, and a lost scheduler is reported in one line below.
    quiet = {"distributed.admin.large-graph-warning-threshold": "1 TB"}
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    logging.getLogger("distributed.batched").setLevel(logging.CRITICAL)
    try:
        asyncio.run(asyncio.wait_for(_greet(address), SECONDS_TO_CONNECT))
        client = Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise MobiusError(
            f"No Dask scheduler answers at {address}. Check that it runs, and give its address as tcp://HOST:PORT."
        ) from error
    with client, dask.config.set(quiet):
        yield _Cluster(client, address)


async def _greet(address: str) -> None:
    """Dask's own timeout ends once a connection is open, so it would wait for ever on a port that stays silent."""
    from distributed import Security
    from distributed.comm.core import connect

    connection = await connect(address, **Security().get_connection_args("client"))
    await connection.close()


@dataclass(frozen=True)
class _Sealed(Generic[Value]):
    """Keeps Dask from searching a value for tasks and keys."""

    value: Value


def _keep(shared: _Sealed[Shared]) -> _Sealed[Shared]:
    return shared


def _apply(
    function: Callable[[Shared, Chunk], Result], shared: _Sealed[Shared], chunk: _Sealed[Chunk], release: str
) -> Result:
    if (here := _release()) != release:
        raise MobiusError(f"A Dask worker has MOBIUS {here}, and this is {release}. Install the same on every machine.")
    return function(shared.value, chunk.value)


@cache
def _release() -> str:
    return version("mobius")


@dataclass(frozen=True)
class _Cluster:
    client: "Client"
    address: str

    def __call__(
        self, function: Callable[[Shared, Chunk], Result], shared: Shared, chunks: Iterable[Chunk]
    ) -> Iterator[Result]:
        # Scattered data dies with its worker. A task's arguments stay on the scheduler, which can hand them out again.
        with self._failures():
            kept = self.client.submit(_keep, _Sealed(shared), pure=False)
            window = 2 * self._wait_for_threads()
        pending: deque[Future[Result]] = deque()
        for chunk in chunks:
            with self._failures():
                pending.append(self.client.submit(_apply, function, kept, _Sealed(chunk), _release(), pure=False))
            if len(pending) > window:
                yield self._result(pending.popleft())
        while pending:
            yield self._result(pending.popleft())

    def _result(self, future: "Future[Result]") -> Result:
        with self._failures():
            while True:
                try:
                    return future.result(timeout=SECONDS_BETWEEN_LOOKS)
                except TimeoutError:
                    self._wait_for_threads()

    def _wait_for_threads(self) -> int:
        """How many threads the cluster has, once it has any. Dask itself would wait for ever."""
        deadline = time.monotonic() + SECONDS_WITHOUT_WORKERS
        while not (count := sum(self.client.nthreads().values())):
            if time.monotonic() > deadline:
                raise MobiusError(f"The Dask scheduler at {self.address} has no workers. Start some, and run again.")
            log.info("Waiting for a worker to join %s", self.address)
            time.sleep(0.5)
        return int(count)

    @contextmanager
    def _failures(self) -> Iterator[None]:
        from distributed import KilledWorker
        from distributed.comm.core import CommClosedError

        try:
            yield
        except KilledWorker as error:
            raise MobiusError(
                f"Workers of {self.address} keep dying on one piece of the job. Read their logs; they may lack memory."
            ) from error
        except Exception as error:
            if self.client.status == "running" and not isinstance(error, CancelledError | CommClosedError):
                raise
            raise MobiusError(f"The Dask scheduler at {self.address} was lost. Start it, and run again.") from error
