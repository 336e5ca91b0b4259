"""The user's rules for sites. They are applied after learning, and so overrule it."""

from collections.abc import Mapping, Sequence
from enum import StrEnum

from agent.base.addresses import host_of

RAISED_SHARE = 1 / 4  # a raised result in 12th place comes 3rd


class Rule(StrEnum):
    PIN = "pin"  # first, and never folded
    RAISE = "raise"  # nearer the top, and never folded
    LOWER = "lower"  # last
    BLOCK = "block"  # left out

    @property
    def participle(self) -> str:
        return {"pin": "pinned", "raise": "raised", "lower": "lowered", "block": "blocked"}[self]


def rule_for(url: str, rules: Mapping[str, Rule]) -> Rule | None:
    """The rule of the address's host, or else of the nearest domain above it."""
    site = ruling_site(url, rules)
    return rules[site] if site else None


def ruling_site(url: str, rules: Mapping[str, Rule]) -> str | None:
    labels = host_of(url).split(".")
    domains = (".".join(labels[start:]) for start in range(len(labels)))
    return next((domain for domain in domains if domain in rules), None)


def overrule(
    urls: Sequence[str], order: Sequence[int], shown: set[int], rules: Mapping[str, Rule]
) -> tuple[list[int], set[int]]:
    """Apply the rules to a ranking of `urls`: its order and what is shown, both as indexes."""
    ruled = {index: rule_for(urls[index], rules) for index in order}
    places = {
        index: place * RAISED_SHARE - 0.5 if ruled[index] is Rule.RAISE else place
        for place, index in enumerate(order)
    }
    kept = sorted(
        (index for index in order if ruled[index] is not Rule.BLOCK),
        key=lambda i: (ruled[i] is not Rule.PIN, ruled[i] is Rule.LOWER, places[i]),
    )
    return kept, {i for i in kept if i in shown or ruled[i] in (Rule.PIN, Rule.RAISE)}
