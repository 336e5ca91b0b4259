"""The sites that the user has pinned, raised, lowered or blocked in searches."""

from sqlalchemy import Column, Connection, String, Table, func, select

from profile_store.experiences import experiences
from profile_store.schema import metadata, upsert

site_rules = Table(
    "site_rules",
    metadata,
    Column("site", String, primary_key=True),
    Column("rule", String, nullable=False),
)


def load(db: Connection) -> dict[str, str]:
    return {row.site: row.rule for row in db.execute(select(site_rules).order_by("site"))}


def save(db: Connection, site: str, rule: str) -> None:
    upsert(db, site_rules, [(site, rule)])


def remove(db: Connection, site: str) -> None:
    db.execute(site_rules.delete().where(site_rules.c.site == site))


def sites_containing(db: Connection, word: str) -> dict[str, int]:
    """The number of stored pages on each site that has the word in its name."""
    site = experiences.c.site
    query = select(site, func.count()).where(site.contains(word, autoescape=True)).group_by(site)
    return dict(db.execute(query).all())
