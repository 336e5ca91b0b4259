"""The pages at which the user usually ends up on a site, to be promoted as in ClixSmart.

Pages that were only seen count, since habits are kept that way.
"""

from sqlalchemy import Connection

from profile_store import experiences, site_visits
from profile_store.records import DAY, Experience

RECENT = 90 * DAY
SITE_DAYS = 3  # A site that was visited on fewer days is not one that the user returns to.
PAGE_DAYS = 2
PAGE_SHARE = 0.05  # Of the site's days. On a daily site, two visits to a page are no habit.
PASSING_SECONDS = 15  # A page that is left this soon for another of its site was only on the way.
HALVED_AFTER = 14 * DAY  # A visit of this age counts half, so a new habit overtakes an old one.

# The front page, whose key is the site's name, is where the way begins.
_PAGES = f"""
WITH revisited AS (
    SELECT id FROM experiences JOIN visits ON experience_id = id
    WHERE site = :site AND key != :site AND experiences.rating >= 0 AND at > :now - {RECENT}
    GROUP BY id HAVING count(*) >= :days
), stays AS (
    SELECT experience_id AS id, max(at) AS at FROM visits AS visit
    WHERE experience_id IN revisited AND at > :now - {RECENT} AND (
        seconds >= {PASSING_SECONDS} OR NOT EXISTS (
            SELECT 1 FROM visits AS next CROSS JOIN experiences ON next.experience_id = id
            WHERE next.at > visit.at AND next.at < visit.at + {PASSING_SECONDS} AND site = :site))
    GROUP BY experience_id, CAST(at / {DAY} AS INTEGER)
)
SELECT id FROM stays GROUP BY id HAVING count(*) >= :days
ORDER BY sum(1 / (1 + abs(:now - at) / {HALVED_AFTER})) DESC, id LIMIT :most
"""


def on_site(db: Connection, site: str, now: float, *, most: int, but: str) -> list[Experience]:
    """The likeliest first, without the page whose key is `but`, which the user already has."""
    site_days = site_visits.days(db, [site], most=int(RECENT // DAY))[site]
    if site_days < SITE_DAYS:
        return []
    days = max(PAGE_DAYS, PAGE_SHARE * site_days)
    values = {"site": site, "now": now, "days": days, "most": most + 1}
    ids = db.exec_driver_sql(_PAGES, values).scalars().all()
    pages, here = experiences.by_id(db, ids), experiences.by_key(db, [but]).get(but)
    return [pages[id] for id in ids if pages[id] != here][:most]
