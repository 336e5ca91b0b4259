"""One page as it was stored, with its visits and the user's note."""

from datetime import UTC, datetime
from typing import Any

from agent.base.addresses import key_of
from agent.base.config import whole_address
from agent.base.errors import BadUsage, Failure
from agent.profile.experience_manager import storable_text
from profile_store import experiences, texts, timeline
from profile_store.database import Connection, Store
from profile_store.records import Experience

LONGEST_NOTE = 20_000


def show(store: Store, url: str) -> dict[str, Any]:
    """As `show --json` prints it."""
    with store.reading() as db:
        page = stored(db, url)
        visits = sorted(experiences.visits_to(db, [page.id]), key=lambda visit: -visit.at)
        return {
            "url": page.url,
            "title": page.title,
            "text": texts.by_id(db, [page.id])[page.id].text,
            "read": not page.seen_only,
            "note": page.note,
            "visits": [
                {"at": f"{datetime.fromtimestamp(v.at, UTC):%FT%TZ}", "seconds": round(v.seconds)}
                for v in visits
            ],
        }


def set_note(store: Store, url: str, note: str) -> str:
    if len(note) > LONGEST_NOTE:
        raise BadUsage(f"A note may have {LONGEST_NOTE:,} characters.")
    note = storable_text(note.replace("\r\n", "\n"))
    with store.writing() as db:
        timeline.set_note(db, stored(db, url).id, note)
    return "Your note is saved." if note else "The page has no note now."


def stored(db: Connection, url: str) -> Experience:
    key = key_of(whole_address(url))
    if page := experiences.by_key(db, [key]).get(key):
        return page
    raise Failure(f"No page is stored for {url!r:.200}.")
