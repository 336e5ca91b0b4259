"""Other people's lists of rules for sites, indexed so that a search reads only what it needs."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Connection,
    Float,
    Integer,
    String,
    Table,
    select,
)
from sqlalchemy.dialects.sqlite import insert

from profile_store.schema import cascading, metadata, upsert

INDEXED = 64  # The characters of a path that are in the index.

rule_lists = Table(
    "rule_lists",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("source", String, nullable=False, unique=True),
    Column("name", String, nullable=False),
    Column("digest", String, nullable=False),
    Column("rules", Integer, nullable=False),
    Column("skipped", Integer, nullable=False),
    Column("updated_at", Float, nullable=False),
    Column("checked_at", Float, nullable=False),
    Column("problem", String, nullable=False),
    # The long columns come last, so that reading the others does not pass through them.
    Column("skipped_lines", JSON, nullable=False),
    Column("patterns", JSON, nullable=False),
    Column("text", String, nullable=False),
    sqlite_autoincrement=True,
)

listed_rules = Table(
    "listed_rules",
    metadata,
    Column("host", String, primary_key=True),
    Column("start", String, primary_key=True),  # Of `path`, without its star.
    cascading("list_id", "rule_lists.id", primary_key=True),
    Column("line", Integer, primary_key=True),
    Column("blocks", Boolean, nullable=False),
    Column("scheme", String, nullable=False),
    Column("subdomains", Boolean, nullable=False),
    Column("path", String, nullable=False),
    sqlite_with_rowid=False,
)

_LISTED = """
SELECT value FROM json_each(?) WHERE EXISTS (SELECT 1 FROM listed_rules WHERE host = value)
"""
_MATCHING = """
SELECT blocks, list_id, line FROM listed_rules
WHERE host IN (SELECT value FROM json_each(:domains))
    AND start IN (SELECT value FROM json_each(:starts))
    AND (subdomains OR host = :host) AND scheme IN ('*', :scheme)
    AND path IN (:path, substr(:path, 1, length(path) - 1) || '*')
ORDER BY blocks, list_id, line LIMIT 1
"""


@dataclass(frozen=True)
class RuleList:
    id: int
    source: str  # The address of a subscription, or else the name of a file.
    name: str
    digest: str
    rules: int
    skipped: int
    updated_at: float
    checked_at: float
    problem: str  # Why the last check failed.


class HostRule(NamedTuple):
    line: int
    blocks: bool  # Or else it unblocks.
    host: str
    subdomains: bool = True
    scheme: str = "*"
    path: str = "/*"  # With the query. Only its last character can be a star.


class Listing(NamedTuple):
    """A line that matches an address. The least one decides, so unblocking beats blocking."""

    blocks: bool
    list_id: int
    line: int


def load(db: Connection) -> list[RuleList]:
    columns = (rule_lists.c[each.name] for each in fields(RuleList))
    return [RuleList(*row) for row in db.execute(select(*columns).order_by("id"))]


def detail(db: Connection, list_id: int, column: str) -> Any:
    """One of the long columns."""
    return db.scalar(select(rule_lists.c[column]).where(rule_lists.c.id == list_id))


def save(db: Connection, host_rules: Iterable[HostRule], **columns: object) -> int:
    """Add a list, or replace the one with the same source. Returns its id."""
    saving = insert(rule_lists).values(columns).on_conflict_do_update(["source"], set_=columns)
    list_id: int = db.execute(saving.returning(rule_lists.c.id)).scalar_one()
    db.execute(listed_rules.delete().where(listed_rules.c.list_id == list_id))
    rows = {
        (host, path.removesuffix("*")[:INDEXED], list_id, line, blocks, scheme, subdomains, path)
        for line, blocks, host, subdomains, scheme, path in host_rules
    }
    upsert(db, listed_rules, sorted(rows))
    return list_id


def update(db: Connection, list_id: int, **columns: object) -> None:
    db.execute(rule_lists.update().where(rule_lists.c.id == list_id).values(columns))


def remove(db: Connection, list_id: int) -> None:
    db.execute(rule_lists.delete().where(rule_lists.c.id == list_id))


def for_export(db: Connection) -> Iterator[dict[str, Any]]:
    query = select(*rule_lists.c["source", "updated_at", "text"]).order_by(rule_lists.c.id)
    yield from map(dict, db.execute(query).mappings())


def listed(db: Connection, domains: Iterable[str]) -> set[str]:
    """Those of the domains that some rule names."""
    return set(db.exec_driver_sql(_LISTED, (json.dumps(list(domains)),)).scalars())


def matching(
    db: Connection, domains: Sequence[str], scheme: str, host: str, path: str
) -> Listing | None:
    starts = [path[:end] for end in range(1, min(len(path), INDEXED) + 1)]
    values = {"domains": json.dumps(domains), "starts": json.dumps(starts)}
    values |= {"scheme": scheme, "host": host, "path": path}
    row = db.exec_driver_sql(_MATCHING, values).first()
    return Listing(*row) if row else None
