"""The documents that lately passed through the proxy, unparsed, since most are never read."""

import threading
from contextlib import suppress
from dataclasses import dataclass

from agent.addresses import key_of
from agent.errors import Failure
from agent.recent import Recent
from agent.service.agent import Agent
from agent.text.document import Document
from agent.text.extraction import Page, extract, extract_pdf

# A page that is read after it was dropped here is learned from what the browser rendered.
MOST_DOCUMENTS = 200
MOST_BYTES = 12_000_000


@dataclass(frozen=True)
class Served:
    url: str
    body: bytes
    content_type: str

    def read(self) -> Page:
        if "application/pdf" not in self.content_type.lower():
            return extract(self.body, self.url, self.content_type)
        with suppress(Failure):
            return extract_pdf(self.body, self.url)
        return Page(Document(self.url))


class ServedDocuments:
    def __init__(self, agent: Agent) -> None:
        self._documents: Recent[str, Served] = Recent(MOST_DOCUMENTS)
        self._lock = threading.Lock()

    def get(self, url: str) -> Served | None:
        return self._documents.get(key_of(url))

    def add(self, served: Served) -> None:
        with self._lock:
            self._documents[key_of(served.url)] = served
            excess = sum(len(each.body) for each in self._documents.values()) - MOST_BYTES
            for key in list(self._documents)[:-1]:
                if excess <= 0:
                    break
                excess -= len(self._documents.pop(key).body)
