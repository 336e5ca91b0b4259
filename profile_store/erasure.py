"""Finding what is to be forgotten, and removing it from every table and from the file itself."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, Table, and_, delete, func, select, true

from profile_store import state, versions
from profile_store.clicks import clicks
from profile_store.database import Store
from profile_store.errors import StoreError
from profile_store.experiences import experiences, visits
from profile_store.feedback import followed_links, passed_over
from profile_store.forgotten import Span
from profile_store.newspaper import items, make_all_stale
from profile_store.schema import among
from profile_store.site_rules import site_rules
from profile_store.site_visits import site_visits
from profile_store.sources import sources
from profile_store.topics import topics

# These name pages by `key`, `site` and `at`. All other tables cascade from experiences or topics.
TRACES = (clicks, followed_links, passed_over, site_visits, items)

_ERASED_BYTES = "erased_bytes"  # The name under which `state` says where some are left.


@dataclass(frozen=True)
class Scope:
    """What meets every condition that is given; with none, everything."""

    key: str | None = None
    site: str | None = None
    topic_ids: Collection[int] | None = None
    span: Span | None = None

    def has_site(self, site: str) -> bool:
        """A site includes its subdomains, unless it is a bare name such as `com`."""
        if self.site is None:
            return True
        return site == self.site or ("." in self.site and site.endswith(f".{self.site}"))


def pages(db: Connection, scope: Scope) -> dict[int, str]:
    """The ids and keys of the pages that go, newest first. One read at other times too stays."""
    page = experiences.c
    query = select(page.id, page.key).where(_covers(experiences, scope))
    if span := scope.span:
        other = ~_in_time(visits, scope)
        query = query.where(
            page.read_at.between(span.since, span.until),
            ~select(visits).where(visits.c.experience_id == page.id, other).exists(),
        )
    return dict(db.execute(query.order_by(page.read_at.desc())).all())


def visit_count(db: Connection, scope: Scope) -> int:
    return db.scalar(select(func.count()).select_from(visits).where(_visits(scope))) or 0


def erase(db: Connection, scope: Scope, doomed: dict[int, str]) -> None:
    page = experiences.c
    db.execute(delete(experiences).where(among(page.id, doomed)))
    revisited = db.scalars(delete(visits).where(_visits(scope)).returning(visits.c.experience_id))
    latest = select(func.max(visits.c.at)).where(visits.c.experience_id == page.id)
    read_at = func.coalesce(latest.scalar_subquery(), page.read_at)
    rolled_back = experiences.update().where(among(page.id, set(revisited)))
    db.execute(rolled_back.values(read_at=read_at, model=""))
    for table in TRACES:
        traced = among(table.c.key, doomed.values())
        # When an item arrived says nothing of what the user did at that time.
        if scope.topic_ids is None and not (table is items and scope.span):
            traced |= _covers(table, scope) & _in_time(table, scope)
        db.execute(delete(table).where(traced))
    make_all_stale(db)
    ask_for_scrubbing(db)
    if scope == Scope():
        for table in (sources, site_rules, topics):
            db.execute(delete(table))


def ask_for_scrubbing(db: Connection) -> None:
    """In the transaction that deletes, so that not even a kill lets the bytes stay."""
    state.put(db, _ERASED_BYTES, "in the file")


def scrub(store: Store, reader_seconds: int = 10) -> None:
    """If that was asked for, leave no deleted bytes in the index, the file, its log or a backup.

    Nothing can be learned while this waits for the log's readers.
    """
    with store.reading() as db:
        if not state.get(db, _ERASED_BYTES):
            return
    with store.alone() as db:
        if state.get(db, _ERASED_BYTES) == "in the file":
            for backup in versions.backups(store.path):
                backup.unlink(missing_ok=True)
            db.exec_driver_sql("INSERT INTO texts (texts) VALUES ('optimize')")
            db.exec_driver_sql("VACUUM")
            state.put(db, _ERASED_BYTES, "in the log")
        db.detach()  # This patience is not for the pool's connections.
        db.exec_driver_sql(f"PRAGMA busy_timeout = {reader_seconds * 1000}")
        if db.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
            raise StoreError(
                f"Another program is reading {store.path}, so erased text is still in its log. "
                "Close that program; the running service, or the next command, then clears it."
            )
        state.put(db, _ERASED_BYTES, "")


def _covers(table: Table, scope: Scope) -> ColumnElement[bool]:
    conditions = []
    if scope.key is not None:
        conditions.append(table.c.key == scope.key)
    if scope.site is not None:
        same = table.c.site == scope.site
        under = table.c.site.endswith(f".{scope.site}", autoescape=True)
        conditions.append(same | under if "." in scope.site else same)
    if scope.topic_ids is not None:
        conditions.append(table.c.topic_id.in_(scope.topic_ids))
    return and_(true(), *conditions)


def _in_time(table: Table, scope: Scope) -> ColumnElement[bool]:
    return table.c.at.between(scope.span.since, scope.span.until) if scope.span else true()


def _visits(scope: Scope) -> ColumnElement[bool]:
    covered = select(experiences.c.id).where(_covers(experiences, scope))
    return visits.c.experience_id.in_(covered) & _in_time(visits, scope)
