"""How features hear of pages and of forgetting, without knowing each other.

A part listens from where it is made: `agent.on_forget.add(self._forget)`. Whatever holds pages in
memory must drop what `Forgotten.covers`; a cache that is cheap to fill again can be emptied.
"""

from collections.abc import Callable
from dataclasses import dataclass

from agent.base.addresses import key_of, site_of
from profile_store.erasure import Scope


@dataclass(frozen=True)
class Forgotten:
    """What the user asked to forget, and the keys of the stored pages that this erased."""

    scope: Scope
    keys: frozenset[str] = frozenset()

    def covers(self, url: str, at: float | None = None) -> bool:
        """Whether a page that was seen at this time must go. Without a time, any range covers it.

        >>> forgotten = Forgotten(Scope(site="clinic.example"))
        >>> forgotten.covers("https://my.clinic.example/a"), forgotten.covers("https://b.example/")
        (True, False)
        """
        scope, key = self.scope, key_of(url)
        return key in self.keys or (
            scope.topic_ids is None
            and scope.key in (None, key)
            and scope.has_site(site_of(url))
            and (at is None or scope.span is None or at in scope.span)
        )


class Event[**P]:
    """Listeners run in the thread that notifies, with no lock held."""

    def __init__(self) -> None:
        self._listeners: list[Callable[P, object]] = []

    def add(self, listener: Callable[P, object]) -> None:
        self._listeners.append(listener)

    def notify(self, *arguments: P.args, **named: P.kwargs) -> None:
        for listener in list(self._listeners):
            listener(*arguments, **named)
