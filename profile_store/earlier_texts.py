"""Pages' texts from earlier visits: never searched, but restored if a later visit is forgotten."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict

from sqlalchemy import Column, Connection, String, Table, literal_column, select

from profile_store.records import Text
from profile_store.schema import among, cascading, metadata

earlier_texts = Table(
    "earlier_texts",
    metadata,
    cascading("experience_id", "experiences.id", nullable=False, index=True),
    Column("title", String, nullable=False),
    Column("text", String, nullable=False),
    Column("emphasis", String, nullable=False),
)


def by_id(db: Connection, ids: Iterable[int]) -> defaultdict[int, list[Text]]:
    found = defaultdict(list)
    query = select(earlier_texts).where(among(earlier_texts.c.experience_id, ids))
    for id, *text in db.execute(query.order_by(literal_column("rowid"))):
        found[id].append(Text(*text))
    return found


def replace(db: Connection, changed: Mapping[int, Sequence[Text]]) -> None:
    if changed:
        db.execute(earlier_texts.delete().where(among(earlier_texts.c.experience_id, changed)))
    if rows := [{"experience_id": id, **asdict(t)} for id, kept in changed.items() for t in kept]:
        db.execute(earlier_texts.insert(), rows)
