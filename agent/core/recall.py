"""Reading back what learned pages said."""

from collections.abc import Collection

from agent.base.addresses import key_of
from agent.text.document import Document
from profile_store import experiences, texts
from profile_store.database import Connection
from profile_store.records import Experience


def documents(db: Connection, pages: Collection[Experience]) -> dict[Experience, Document]:
    said = texts.by_id(db, (page.id for page in pages))
    return {
        page: Document(
            page.url, page.title, said[page.id].text, said[page.id].emphasis, page.language
        )
        for page in pages
    }


def document_at(db: Connection, url: str) -> Document | None:
    known = experiences.by_key(db, [key_of(url)])
    return next(iter(documents(db, known.values()).values()), None)
