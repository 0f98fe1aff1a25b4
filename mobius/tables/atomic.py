"""Writing a file or a folder so that it appears whole or not at all."""

import os
import secrets
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mobius import MobiusError


@contextmanager
def whole_file(path: Path | str) -> Iterator[Path]:
    """A temporary file beside `path`, which takes its place, and its permissions, if the block succeeds."""
    target = Path(path).resolve()
    with _part(path, target.parent, Path.touch) as temporary:
        _copy_permissions(target, temporary)
        yield temporary
        _flush(temporary)
        temporary.replace(target)


@contextmanager
def whole_folder(path: Path | str) -> Iterator[Path]:
    """A temporary folder which becomes `path` if the block succeeds.

    Into a folder that exists, the files move once all are written. Whatever else it holds stays.
    """
    target = Path(path).resolve()
    exists = target.is_dir()
    with _part(path, target if exists else target.parent, Path.mkdir) as temporary:
        if exists:
            temporary.chmod(0o700)
        yield temporary
        files = sorted(temporary.iterdir())
        for file in files:
            _flush(file)
            _copy_permissions(target / file.name, file)
        if exists:
            for file in files:
                file.replace(target / file.name)
        else:
            temporary.rename(target)


@contextmanager
def _part(path: Path | str, folder: Path, create: Callable[[Path], None]) -> Iterator[Path]:
    """A hidden file or folder, locked while it is in use. One that no process holds was left by a killed run."""
    temporary = folder / f".mobius-{secrets.token_hex(6)}.part"
    try:
        for other in folder.glob(".mobius-*.part"):
            with suppress(OSError), _locked(other, alone=True):
                _remove(other)
        try:
            create(temporary)
            with _locked(temporary, alone=False):
                yield temporary
        finally:
            _remove(temporary)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise MobiusError(f"{path} cannot be written ({cause}). Mend that, or choose another place.") from error


@contextmanager
def _locked(path: Path, alone: bool) -> Iterator[None]:
    if sys.platform == "win32":  # which has no such locks, and refuses to remove a file that is open
        yield
        return
    import fcntl

    descriptor = os.open(path, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB if alone else fcntl.LOCK_SH)
        yield
    finally:
        os.close(descriptor)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _copy_permissions(old: Path, new: Path) -> None:
    if old.is_file():
        status = old.stat()
        for owner in (-1, status.st_uid):
            with suppress(OSError, AttributeError):
                os.chown(new, owner, status.st_gid)
        shutil.copymode(old, new)


def _flush(path: Path) -> None:
    with path.open("rb+") as written:
        os.fsync(written.fileno())
