"""The home pages that owners listed, for the websites spider to visit."""

import sqlalchemy as sa

from db.tables.schema import Link, Target


def page(connection: sa.Connection, after: int | None = None, limit: int = 1000) -> list[tuple[int, str]]:
    """The ids and URLs of the next leads that someone trusted still lists, in order of id."""
    listed = sa.exists().where(Link.target_id == Target.id, Link.fault.is_(None))
    query = sa.select(Target.id, Target.handle).where(Target.username.is_(None), listed).order_by(Target.id)
    if after is not None:
        query = query.where(Target.id > after)
    return [(lead_id, url) for lead_id, url in connection.execute(query.limit(limit))]
