"""The user's rules for sites. They are applied after learning, and so overrule it."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from agent.base.addresses import host_of
from profile_store.rule_lists import Listing

RAISED_SHARE = 1 / 4  # a raised result in 12th place comes 3rd


class Rule(StrEnum):
    PIN = "pin"  # first, and never folded
    RAISE = "raise"  # nearer the top, and never folded
    LOWER = "lower"  # last
    BLOCK = "block"  # left out
    ALLOW = "allow"  # as if neither a list nor a wider rule named it

    @property
    def participle(self) -> str:
        return {"pin": "pinned", "raise": "raised"}.get(self, f"{self}ed")


class Page(NamedTuple):
    url: str
    title: str = ""


class Ruling(NamedTuple):
    """The rule that holds for a page, and either the user's site or the list's line that has it."""

    rule: Rule | None
    site: str = ""
    listing: Listing | None = None


def domains_of(url: str) -> list[str]:
    """The address's host, and then each domain above it."""
    labels = host_of(url).split(".")
    return [".".join(labels[start:]) for start in range(len(labels))]


def ruling_site(url: str, rules: Mapping[str, Rule]) -> str | None:
    return next((domain for domain in domains_of(url) if domain in rules), None)


def overrule(
    rulings: Sequence[Ruling], order: Sequence[int], shown: set[int]
) -> tuple[list[int], set[int]]:
    """Apply pages' rules to a ranking of them: its order and what is shown, both as indexes."""
    ruled = [ruling.rule for ruling in rulings]
    places = {
        index: place * RAISED_SHARE - 0.5 if ruled[index] is Rule.RAISE else place
        for place, index in enumerate(order)
    }
    kept = sorted(
        (index for index in order if ruled[index] is not Rule.BLOCK),
        key=lambda i: (ruled[i] is not Rule.PIN, ruled[i] is Rule.LOWER, places[i]),
    )
    return kept, {i for i in kept if i in shown or ruled[i] in (Rule.PIN, Rule.RAISE)}
