"""Anything that can be learned or judged: a page, a search result, a link, a feed entry."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Document:
    url: str = ""
    title: str = ""
    text: str = ""
    emphasis: str = ""
    """Headings and bold passages, a line each."""
    language: str = ""
    """The language that the page declares, such as "de", or nothing."""
