"""Setting and listing the rules for sites."""

from collections.abc import Sequence

from agent.base.config import require_site
from agent.base.errors import BadUsage
from agent.core.rules import Rule
from profile_store import site_rules
from profile_store.database import Store

NO_RULE = "clear"


def rules(store: Store) -> dict[str, Rule]:
    with store.reading() as db:
        return {site: Rule(rule) for site, rule in site_rules.load(db).items()}


def set_rule(store: Store, rule: str, sites: Sequence[str]) -> str:
    """Give sites, and the hosts under them, a rule or none. Returns a sentence that says so."""
    if rule != NO_RULE and rule not in Rule:
        raise BadUsage(f"The rule must be {', '.join(Rule)} or {NO_RULE}.")
    names = [require_site(text) for text in sites]
    with store.writing() as db:
        for site in names:
            if rule == NO_RULE:
                site_rules.remove(db, site)
            else:
                site_rules.save(db, site, rule)
    done = "No rule now for" if rule == NO_RULE else Rule(rule).participle.capitalize()
    return f"{done} {', '.join(names)}."
