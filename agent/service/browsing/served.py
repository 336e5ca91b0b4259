"""The documents that lately passed through the proxy, unparsed, since most are never read."""

import re
import threading
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message

from agent.addresses import key_of
from agent.errors import Failure
from agent.recent import Recent
from agent.service.agent import Agent
from agent.text.document import Document
from agent.text.extraction import Page, extract, extract_pdf

# A page that is read after it was dropped here is learned from what the browser rendered.
MOST_DOCUMENTS = 200
MOST_BYTES = 12_000_000
MOST_NOINDEX = 5000

_NOINDEX = re.compile(r"\bnoindex\b|(^|,)\s*none\b", re.IGNORECASE)


@dataclass(frozen=True)
class Served:
    url: str
    body: bytes
    content_type: str
    robots: str = ""

    def read(self) -> Page:
        headers = Message()
        headers["Content-Type"] = self.content_type
        if headers.get_content_type() != "application/pdf":
            return extract(self.body, self.url, headers.get_content_charset())
        with suppress(Failure):
            return extract_pdf(self.body, self.url)
        return Page(Document(self.url))


class ServedDocuments:
    def __init__(self, agent: Agent) -> None:
        self._documents: Recent[str, Served] = Recent(MOST_DOCUMENTS)
        # Kept far longer, since a page that comes from the browser's cache brings no headers.
        self._noindex: Recent[str, bool] = Recent(MOST_NOINDEX)
        self._lock = threading.Lock()

    def get(self, url: str) -> Served | None:
        return self._documents.get(key_of(url))

    def is_noindex(self, url: str) -> bool:
        """Whether the server's headers asked that this page not be indexed."""
        return key_of(url) in self._noindex

    def add(self, served: Served) -> None:
        page = key_of(served.url)
        with self._lock:
            if _NOINDEX.search(served.robots):
                self._noindex[page] = True
                self._documents.pop(page, None)
                return
            self._noindex.pop(page, None)
            self._documents[page] = served
            excess = sum(len(each.body) for each in self._documents.values()) - MOST_BYTES
            for key in list(self._documents)[:-1]:
                if excess <= 0:
                    break
                excess -= len(self._documents.pop(key).body)
