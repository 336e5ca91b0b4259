"""Anything that can be learned or judged: a page, a search result, a link, a feed entry."""

from dataclasses import dataclass
from typing import Any

from agent.base.observation import Observation


@dataclass(frozen=True, slots=True)
class Document:
    url: str = ""
    title: str = ""
    text: str = ""
    emphasis: str = ""
    """Headings and bold passages, a line each."""
    language: str = ""
    """The language that the page declares, such as "de", or nothing."""

    def observed(self, at: float, **how: Any) -> Observation:
        """An observation of this document. `how` gives the observation's other fields."""
        return Observation(self.url, at, self.title, self.text, self.emphasis, self.language, **how)
