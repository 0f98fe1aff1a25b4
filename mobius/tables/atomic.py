"""Writing a file so that it appears whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mobius import MobiusError


@contextmanager
def whole_file(path: Path | str) -> Iterator[Path]:
    """A temporary file beside `path`, which takes its place, and its permissions, if the block succeeds."""
    target = Path(path).resolve()
    temporary = target.with_name(f".{target.stem[:50]}.{secrets.token_hex(4)}.part")
    try:
        temporary.touch(exist_ok=False)
        try:
            if target.is_file():
                shutil.copymode(target, temporary)
            yield temporary
            with temporary.open("rb+") as written:
                os.fsync(written.fileno())
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise MobiusError(f"{path} cannot be written ({cause}). Mend that, or choose another place.") from error
