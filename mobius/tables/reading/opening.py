"""Opening a file or a pipe, as bytes or as text in whichever encoding it was saved."""

import io
import logging
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, BinaryIO, TextIO

from mobius import MobiusError

log = logging.getLogger(__name__)

LONGEST_ROW = 1_000_000
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
_ENCODINGS = (*_UNICODE, "cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp932", "cp949", "gb18030")
_SAMPLE_BYTES, _BLOCK_BYTES = 1 << 12, 1 << 16


class Source:
    """A user's file, which readers may go through several times, one after another."""

    def __init__(self, name: str, file: IO[bytes], encoding: str | None) -> None:
        self.name, self.suffix = name, Path(name).suffix.lower()
        self._file, self._stated_encoding = file, encoding

    def __str__(self) -> str:
        return "standard input" if self.name == "-" else self.name

    def binary(self) -> BinaryIO:
        """The file from its start."""
        os.lseek(self._file.fileno(), 0, os.SEEK_SET)
        return os.fdopen(os.dup(self._file.fileno()), "rb")

    def text(self, skip: int = 0) -> TextIO:
        """The file after a byte order mark and `skip` lines, with its line ends as they are."""
        encoding = self.encoding
        file = io.TextIOWrapper(self.binary(), encoding, newline="")
        if file.read(1) != "\ufeff":
            file.seek(0)
        for _ in range(skip):
            file.readline()
        return file

    def lines(self, file: TextIO) -> Iterator[str]:
        """The remaining lines, none longer than a row may be."""
        return iter(lambda: self.rest_of_line(file), "")

    def rest_of_line(self, file: TextIO, begun: int = 0) -> str:
        """The rest of a line of which `begun` characters have been read."""
        rest = file.readline(LONGEST_ROW + len("\r\n"))
        if begun + len(rest.rstrip("\r\n")) > LONGEST_ROW:
            raise self.long_row()
        return rest

    def long_row(self) -> MobiusError:
        return MobiusError(
            f"{self} has a row of more than {LONGEST_ROW:,} characters. Check that it is a table, and shorten it."
        )

    def not_text(self) -> MobiusError:
        stated = self._stated_encoding or "one encoding"
        return MobiusError(f"{self} is not text in {stated} throughout. Save it again as UTF-8, or give --encoding.")

    @cached_property
    def encoding(self) -> str:
        """The encoding that the user named, or else the one that chardet finds."""
        if self._stated_encoding:
            return self._stated_encoding
        sample = self._sample()
        if not sample:
            return "utf-8"
        import chardet

        found = chardet.detect(sample, include_encodings=_ENCODINGS, prefer_superset=True, no_match_encoding=None)
        encoding = found["encoding"]
        if encoding is None:
            raise self.not_text()
        if encoding.lower() not in _UNICODE:
            example = sample.decode(encoding, "replace").partition("\n")[0][:40]
            log.warning("%s was read as %s, as in %r. If that is wrong, give --encoding.", self, encoding, example)
        return encoding

    def _sample(self) -> bytes:
        """The cells that are not ASCII. Usernames and dates would drown the few names that tell encodings apart."""
        sample = b""
        with self.binary() as file:
            while len(sample) < _SAMPLE_BYTES and (block := file.read(_BLOCK_BYTES)):
                if b"\0" in block and file.tell() <= _BLOCK_BYTES:
                    return block
                if not block.isascii():
                    cells = re.split(rb"[\0-\x1f,;]", block + file.readline(LONGEST_ROW))
                    sample += b"".join(cell + b"\n" for cell in cells if not cell.isascii())
        return sample


@contextmanager
def opened(name: str, encoding: str | None = None) -> Iterator[Source]:
    """A file, or what a pipe sends, which is kept in a file without a name. Faults in reading become one line."""
    path = Path(name)
    if name != "-" and (path.is_dir() or not path.exists()):
        fault = "is not a file" if path.exists() else "does not exist"
        raise MobiusError(f"{name} {fault}. Check its name and folder.")
    try:
        io.TextIOWrapper(io.BytesIO(), encoding)
    except LookupError as error:
        raise MobiusError(f"{encoding!r} is not an encoding. Give one such as utf-8, cp1250 or shift_jis.") from error
    try:
        with ExitStack() as stack:
            file: IO[bytes] = sys.stdin.buffer if name == "-" else stack.enter_context(path.open("rb"))
            if name == "-" or not path.is_file():
                if path.is_char_device() or file.isatty():
                    raise MobiusError(f"{name} is not a file or a pipe. Name a file, or pipe a table in.")
                pipe, file = file, stack.enter_context(tempfile.TemporaryFile())
                shutil.copyfileobj(pipe, file)
                file.flush()
            source = Source(name, file, encoding)
            yield source
    except UnicodeError as error:
        raise source.not_text() from error
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else "it is damaged"
        raise MobiusError(f"{name} cannot be read ({cause}). Check the file and its permissions.") from error
