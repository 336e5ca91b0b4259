"""The pages of the reading, by day and by sitting."""

from dataclasses import dataclass, field
from datetime import datetime

from agent.base.observation import is_placeholder
from profile_store import experiences, timeline
from profile_store.database import Connection
from profile_store.records import Experience

VISITS_AT_ONCE = 150
BREAK_SECONDS = 30 * 60  # A longer gap between two visits ends a sitting.


@dataclass
class Sitting:
    began: datetime
    ended: datetime
    pages: dict[int, Experience] = field(default_factory=dict)  # By id, the latest first.


def sittings(
    db: Connection, before: float, topic_ids: list[int]
) -> tuple[list[Sitting], float | None]:
    """The latest sittings, none across midnight, and the time before which there may be more."""
    visits = timeline.visits_before(db, before, topic_ids, VISITS_AT_ONCE + 1)
    # A list never ends among visits of one moment, or the next one would skip the rest of them.
    is_cut = len(visits) > VISITS_AT_ONCE
    if is_cut:
        visits = [visit for visit in visits if visit[0] > visits[-1][0]] or visits
    pages = experiences.by_id(db, {id for _, id in visits})
    found: list[Sitting] = []
    for at, id in (visit for visit in visits if not is_placeholder(pages[visit[1]].url)):
        moment = datetime.fromtimestamp(at).astimezone()
        if not found or _is_apart(moment, found[-1].began):
            found.append(Sitting(moment, moment))
        found[-1].began = moment
        found[-1].pages.setdefault(id, pages[id])
    return found, visits[-1][0] if is_cut else None


def _is_apart(earlier: datetime, later: datetime) -> bool:
    return earlier.date() != later.date() or (later - earlier).total_seconds() > BREAK_SECONDS
