"""Reading the URL or file name that a user gives for a database, and showing it without its password."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from db.errors import MobiusError

if TYPE_CHECKING:  # every command reads DEFAULT, and many never need SQLAlchemy
    import sqlalchemy as sa

DEFAULT_FILE = "mobius.db"
DEFAULT = f"sqlite:///{DEFAULT_FILE}"
REMEDY = "Give a file name, sqlite:///FILE or postgresql://USER:PASSWORD@HOST/NAME."


def is_url(given: str) -> bool:
    """Whether this is no file name but a URL or a connection string, and so may hold a password."""
    return bool(re.match(r"\s*[A-Za-z][\w+]+:/|\s*(postgres|jdbc)\w*:|.*\bpassword\s*=|[^/]*:[^/]*@", given))


def locate(given: str) -> "sa.URL":
    """The SQLAlchemy URL for a URL or a file name. A faulty URL is never quoted, since it may hold a password."""
    import sqlalchemy as sa

    if not is_url(given):
        return sa.URL.create("sqlite", database=_file_name(given))
    try:
        url = sa.make_url(given.strip())
    except (sa.exc.ArgumentError, ValueError):
        raise MobiusError(f"The database URL cannot be read. {REMEDY}") from None
    backend = url.get_backend_name()
    if backend == "sqlite" and not url.host:
        return sa.URL.create("sqlite", database=_file_name(url.database or ""))
    if backend not in ("postgresql", "postgres"):
        raise MobiusError(f"The database URL names neither an SQLite file nor a PostgreSQL server. {REMEDY}")
    if "@" in f"{url.host}{url.database}":
        raise MobiusError("The database URL has more than one @. In a password, write @ as %40 and / as %2F.")
    return url.set(drivername="postgresql+psycopg")


def file_of(url: "sa.URL") -> Path | None:
    """The file of an SQLite database, or None for a server."""
    return Path(url.database or "") if url.get_backend_name() == "sqlite" else None


def shown(database: "str | sa.URL | sa.Engine") -> str:
    """The database's name for messages. The query is left out, as it too can hold a password."""
    import sqlalchemy as sa

    url = locate(database) if isinstance(database, str) else database if isinstance(database, sa.URL) else database.url
    return str(file_of(url) or url.set(drivername="postgresql", query={}).render_as_string(hide_password=True))


def _file_name(name: str) -> str:
    if name.strip() in ("", ":memory:"):
        raise MobiusError(f"The database has no file name, so nothing would be kept. {REMEDY}")
    return str(Path(name).expanduser())
