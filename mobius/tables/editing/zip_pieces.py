"""A zip file held as compressed pieces, so that it can be written again with only one piece compressed anew.

Deflate streams that each end in a full flush can be joined, and so can their checksums. `zipfile` offers neither.
"""

import struct
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

_POLYNOMIAL, _ONE = 0xEDB88320, 1 << 31
_LAST_BLOCK = b"\3\0"


@dataclass(frozen=True)
class Piece:
    """Part of a member. `shift` is what the checksum of all that precedes it is multiplied by."""

    deflated: bytes
    size: int
    crc: int
    shift: int

    @classmethod
    def of(cls, content: bytes) -> "Piece":
        deflater, zeros = zlib.compressobj(1, wbits=-15), bytes(len(content))
        deflated = deflater.compress(content) + deflater.flush(zlib.Z_FULL_FLUSH)
        return cls(deflated, len(content), zlib.crc32(content), zlib.crc32(zeros, _ONE) ^ zlib.crc32(zeros))

    def content(self) -> bytes:
        return zlib.decompress(self.deflated + _LAST_BLOCK, wbits=-15)


def zip_bytes(members: Mapping[str, Sequence[Piece]]) -> Iterator[bytes]:
    """The file, after section 4.3 of PKWARE's APPNOTE. It must stay under 4 GB."""
    directory, at = b"", 0
    for name, pieces in members.items():
        crc, spelled = 0, name.encode()
        for piece in pieces:
            crc = _product(crc, piece.shift) ^ piece.crc
        packed, size = sum(len(piece.deflated) for piece in pieces) + len(_LAST_BLOCK), sum(p.size for p in pieces)
        facts = struct.pack("<5H3L2H", 20, 0x800, zipfile.ZIP_DEFLATED, 0, 0x21, crc, packed, size, len(spelled), 0)
        directory += b"PK\1\2\x14\0" + facts + struct.pack("<3H2L", 0, 0, 0, 0, at) + spelled
        header = b"PK\3\4" + facts + spelled
        yield from (header, *(piece.deflated for piece in pieces), _LAST_BLOCK)
        at += len(header) + packed
    yield directory + b"PK\5\6" + struct.pack("<4H2LH", 0, 0, len(members), len(members), len(directory), at, 0)


def _product(first: int, second: int) -> int:
    """Two polynomials multiplied modulo that of CRC-32, with the lowest power in the highest bit."""
    product = 0
    for bit in range(31, -1, -1):
        if first >> bit & 1:
            product ^= second
        second = second >> 1 ^ _POLYNOMIAL * (second & 1)
    return product
