"""Full-text search of the pages read."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, func, literal_column, or_, select

from profile_store.experiences import experiences
from profile_store.schema import among
from profile_store.texts import separated, texts

TITLE_WEIGHT = 5
_INDEX: ColumnElement[str] = literal_column("texts")


@dataclass(frozen=True)
class Scope:
    """Where to look. Empty, it is everywhere."""

    domains: Sequence[str] = ()
    topic_ids: Sequence[int] = ()

    @property
    def conditions(self) -> list[ColumnElement[bool]]:
        on_sites = [("." + experiences.c.site).endswith(f".{domain}") for domain in self.domains]
        conditions = [or_(*on_sites)] if on_sites else []
        if self.topic_ids:
            conditions.append(among(experiences.c.topic_id, self.topic_ids))
        return conditions


def matching(
    db: Connection, wanted: Sequence[str], unwanted: Sequence[str], scope: Scope, limit: int
) -> list[int]:
    """The experiences that hold every wanted word or phrase and no unwanted one, best first."""
    expression = " ".join(map(_quoted, wanted))
    if unwanted:
        expression = f"({expression}) NOT ({' OR '.join(map(_quoted, unwanted))})"
    query = select(texts.c.rowid).where(_INDEX.match(expression))
    if conditions := scope.conditions:
        # Asked of each match. As a join, SQLite might run the full-text query for each page.
        page = select(experiences.c.id).where(experiences.c.id == texts.c.rowid, *conditions)
        query = query.where(page.exists())
    return list(db.scalars(query.order_by(func.bm25(_INDEX, TITLE_WEIGHT)).limit(limit)))


def latest(db: Connection, scope: Scope, limit: int) -> list[int]:
    query = select(experiences.c.id).where(*scope.conditions)
    return list(db.scalars(query.order_by(experiences.c.read_at.desc()).limit(limit)))


def _quoted(term: str) -> str:
    """In quotes, nothing that a user types is an FTS5 operator."""
    return '"{}"'.format(separated(term).replace('"', '""'))
