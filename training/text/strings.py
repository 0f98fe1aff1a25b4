"""Many strings in one buffer, so that they pass from Arrow to the kernels without becoming Python objects."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from training.runtime.compiled import kernel

Positions = NDArray[np.integer]


@dataclass(frozen=True, eq=False)
class Strings(Sequence[str]):
    """String `k` is the UTF-8 in `data[starts[k]:stops[k]]`. `ascii` says which have one byte for each character."""

    data: bytes
    starts: NDArray[np.int64]
    stops: NDArray[np.int64]
    ascii: NDArray[np.bool_]

    @classmethod
    def of(cls, strings: Sequence[str]) -> "Strings":
        """From any sequence of them."""
        if isinstance(strings, Strings):
            return strings
        encoded = [string.encode(errors="surrogatepass") for string in strings]
        return cls._packed(b"".join(encoded), np.cumsum([0, *map(len, encoded)], dtype=np.int64))

    @classmethod
    def from_arrow(cls, column: Any) -> "Strings":
        """From a column of Arrow or pandas that has no missing value."""
        import pyarrow as pa

        array = pa.array(column).cast(pa.large_string())
        array = array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
        _, offsets, data = array.buffers()
        return cls._packed(data.to_pybytes(), np.frombuffer(offsets, np.int64, len(array) + 1, 8 * array.offset).copy())

    @classmethod
    def _packed(cls, data: bytes, offsets: NDArray[np.int64]) -> "Strings":
        before = np.searchsorted(np.flatnonzero(np.frombuffer(data, np.uint8) > 127), offsets)
        return cls(data, offsets[:-1], offsets[1:], before[:-1] == before[1:])

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, position: Any) -> Any:
        return self.data[self.starts[position] : self.stops[position]].decode(errors="surrogatepass")

    def __iter__(self) -> Iterator[str]:
        data, spans = self.data, zip(self.starts.tolist(), self.stops.tolist(), strict=True)
        return (data[start:stop].decode(errors="surrogatepass") for start, stop in spans)

    def lengths(self) -> NDArray[np.int64]:
        """In characters."""
        lengths, others = self.stops - self.starts, np.flatnonzero(~self.ascii)
        lengths[others] = list(map(len, self.take(others)))
        return lengths

    def take(self, positions: Positions) -> "Strings":
        """Those at the positions, in that order."""
        return Strings(self.data, self.starts[positions], self.stops[positions], self.ascii[positions])

    def replaced(self, positions: Positions, strings: Sequence[str]) -> "Strings":
        """With other strings at the positions."""
        if not len(positions):
            return self
        data, offsets = self.joined()
        new, starts, stops, ascii = Strings.of(strings), offsets[:-1].copy(), offsets[1:], self.ascii.copy()
        starts[positions], stops[positions], ascii[positions] = new.starts + len(data), new.stops + len(data), new.ascii
        return Strings(data + new.data, starts, stops, ascii)

    def in_ascii(self, transliterate: Callable[[str], str]) -> "Strings":
        """With the function applied to those that are not ASCII."""
        others = np.flatnonzero(~self.ascii)
        return self.replaced(others, list(map(transliterate, self.take(others))))

    def are_within(self, others: "Strings") -> NDArray[np.bool_]:
        """Whether each is a subsequence of the other's string in the same position."""
        found = np.empty(len(self), bool)
        data, other = (np.frombuffer(strings.data, np.uint8) for strings in (self, others))
        _within(data, other, np.stack([self.starts, self.stops, others.starts, others.stops]), found)
        return found

    def joined(self) -> tuple[bytes, NDArray[np.int64]]:
        """The strings one after another, and where each begins and the last ends."""
        offsets = np.concatenate([[0], np.cumsum(self.stops - self.starts)])
        out = np.empty(offsets[-1], np.uint8)
        _gather(np.frombuffer(self.data, np.uint8), self.starts, offsets, out)
        return out.tobytes(), offsets


@kernel
def _gather(
    data: NDArray[np.uint8], starts: NDArray[np.int64], offsets: NDArray[np.int64], out: NDArray[np.uint8]
) -> None:
    string = shift = 0
    for at in range(len(out)):
        while at == offsets[np.uint64(string)]:
            shift, string = starts[np.uint64(string)] - at, string + 1
        out[at] = data[np.uint64(at + shift)]


@kernel
def _within(
    data: NDArray[np.uint8], other: NDArray[np.uint8], spans: NDArray[np.int64], out: NDArray[np.bool_]
) -> None:
    for k in range(len(out)):
        at, place = spans[0, k], spans[2, k]
        while at < spans[1, k] and place < spans[3, k]:
            at, place = at + (data[at] == other[place]), place + 1
        out[k] = at == spans[1, k]
