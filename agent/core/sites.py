"""Setting the user's rules for sites, and finding the rule that holds for a page."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from agent.base.config import require_site
from agent.base.domains import domain_of
from agent.base.errors import BadUsage, in_field
from agent.core.agent import Agent
from agent.core.listings import listings
from agent.core.rules import Page, Rule, Ruling, ruling_site
from profile_store import site_rules
from profile_store.database import Store

NO_RULE = "clear"
OFFERS = 6


class NotASite(BadUsage):
    """A word such as "amazon" was given where a site is needed."""

    def __init__(self, word: str, offers: list[str]) -> None:
        *others, last = offers
        choice = f"{', '.join(others)} or {last}" if others else last
        super().__init__(f"“{word}” is not a whole site's name. Did you mean {choice}?")
        self.word, self.offers = word, offers


def rules(store: Store) -> dict[str, Rule]:
    """The user's own."""
    with store.reading() as db:
        return {site: Rule(rule) for site, rule in site_rules.load(db).items()}


def rulings(store: Store, pages: Sequence[Page]) -> list[Ruling]:
    """For each page the user's own rule, or failing that what their lists say."""
    own = rules(store)
    with store.reading() as db:
        listed = listings(db, pages)
    found = []
    for page, listing in zip(pages, listed, strict=True):
        if site := ruling_site(page.url, own):
            found.append(Ruling(own[site], site))
        else:
            found.append(Ruling(Rule.BLOCK if listing and listing.blocks else None, "", listing))
    return found


def unblocked[T](store: Store, things: Sequence[T], page_of: Callable[[T], Page]) -> list[T]:
    found = rulings(store, [page_of(each) for each in things])
    return [each for each, its in zip(things, found, strict=True) if its.rule is not Rule.BLOCK]


def set_rule(store: Store, rule: str, sites: Sequence[str]) -> str:
    """Give sites, and the hosts under them, a rule or none. Returns a sentence that says so."""
    if rule != NO_RULE and rule not in Rule:
        raise BadUsage(f"The rule must be {', '.join(Rule)} or {NO_RULE}.")
    ruled = rules(store)
    names = [text if text in ruled else meant_site(store, text) for text in sites]
    with store.writing() as db:
        for site in names:
            if rule == NO_RULE:
                site_rules.remove(db, site)
            else:
                site_rules.save(db, site, rule)
    done = "No rule now for" if rule == NO_RULE else Rule(rule).participle.capitalize()
    return f"{done} {', '.join(names)}."


def meant_site(store: Store, text: str) -> str:
    """As `require_site`, but a bare word is refused with the sites that it may stand for.

    A host whose name really is one word can be given as an address: http://wiki/.
    """
    site = require_site(text)
    if re.search("[.:]", site) or "://" in text or site == "localhost":
        return site
    with store.reading() as db:
        known = site_rules.sites_containing(db, site)
    if site in known:
        return site
    raise NotASite(site, _offers(site, known))


def check_never(agent: Agent, typed: str) -> None:
    """Refuse a bare word that is new in the text of `privacy.never`: it would cover nothing."""
    for entry in re.split(r"[,\n]", typed):
        word = entry.strip("[]\"' \t\r")
        if re.fullmatch(r"[\w-]+", word) and word not in agent.settings.privacy.never:
            with in_field("privacy.never"):
                meant_site(agent.store, word)


def _offers(word: str, pages_on: dict[str, int]) -> list[str]:
    """Sites with that very name come first, and then those that the user has read most."""
    offers: Counter[str] = Counter()
    for site, pages in pages_on.items():
        domain = domain_of(f"https://{site}/")
        # Offer amazon.com for aws.amazon.com, but not example.com for amazon.example.com.
        offers[domain if word in domain.partition(".")[0] else site] += pages
    ranked = sorted(offers, key=lambda site: (word not in site.split("."), -offers[site], site))
    if not any(word in site.split(".") for site in ranked):
        ranked.insert(0, f"{word}.com")
    return ranked[:OFFERS]
