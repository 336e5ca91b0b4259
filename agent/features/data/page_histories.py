"""Reading and writing a page together with its visits and its earlier texts."""

from collections import defaultdict
from collections.abc import Collection

from agent.profile.page_history import PageHistory
from profile_store import earlier_texts, experiences, texts
from profile_store.database import Connection
from profile_store.records import Experience


def load(db: Connection, pages: Collection[Experience]) -> list[PageHistory]:
    ids = [page.id for page in pages]
    held, earlier, visits = texts.by_id(db, ids), earlier_texts.by_id(db, ids), defaultdict(list)
    for visit in experiences.visits_to(db, ids):
        visits[visit.experience_id].append(visit)
    return [PageHistory(page, held[page.id], earlier[page.id], visits[page.id]) for page in pages]


def save(db: Connection, histories: Collection[PageHistory]) -> None:
    """Visits are added or updated. None is deleted."""
    experiences.save(db, (each.experience for each in histories))
    experiences.save_visits(db, (visit for each in histories for visit in each.visits))
    texts.save(db, {each.experience.id: each.text for each in histories})
    earlier_texts.replace(db, {each.experience.id: each.earlier_texts for each in histories})
