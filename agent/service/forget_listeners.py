"""How the parts that hold pages in memory hear that the user has forgotten some.

A part registers where it is made, with `agent.on_forget.add(self._forget)`, and then drops what
`Forgotten.covers`. A cache that is cheap to fill again can simply be emptied.
"""

from collections.abc import Callable
from dataclasses import dataclass

from agent.addresses import key_of, site_of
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


type Listener = Callable[[Forgotten], None]


class ForgetListeners:
    """Listeners run in the thread that erased, after the commit and with no lock held."""

    def __init__(self) -> None:
        self._listeners: list[Listener] = []

    def add(self, listener: Listener) -> None:
        self._listeners.append(listener)

    def notify(self, forgotten: Forgotten) -> None:
        for listener in list(self._listeners):
            listener(forgotten)
