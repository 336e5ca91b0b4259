import pytest

from agent.base import config
from agent.base.observation import Observation
from agent.core import sites
from agent.core.rules import Rule, Ruling, overrule, ruling_site


def test_the_nearest_rule_holds():
    rules = {"a.example": Rule.BLOCK, "docs.a.example": Rule.PIN}
    assert ruling_site("https://v2.docs.a.example/", rules) == "docs.a.example"
    assert ruling_site("https://www.a.example/", rules) == "a.example"
    assert ruling_site("https://nota.example/", rules) is None


def test_rules_overrule_the_ranking():
    rules = [Rule.LOWER, Rule.BLOCK, None, Rule.ALLOW, None, None, Rule.RAISE, Rule.PIN]
    order, shown = overrule([Ruling(rule) for rule in rules], range(8), {0, 1, 2})
    assert order == [7, 6, 2, 3, 4, 5, 0]
    assert shown == {0, 2, 6, 7}


def test_a_bare_word_is_refused_with_the_sites_that_were_meant(agent):
    hosts = ["www.otter.co.uk", "a.otter.de", "b.otter.de", "otters.example", "otter.blog.example"]
    agent.learner.record(
        [Observation(f"https://{host}/holts", agent.now(), host, "On holts.") for host in hosts]
    )
    with pytest.raises(sites.NotASite) as refused:
        sites.set_rule(agent.store, "block", ["fine.example", "Otter"])
    offers = ["otter.de", "otter.blog.example", "otter.co.uk", "otters.example"]
    assert refused.value.offers == offers and not sites.rules(agent.store)
    with pytest.raises(sites.NotASite, match=r"Did you mean amazon\.com\?"):
        sites.set_rule(agent.store, "block", ["amazon"])

    assert sites.set_rule(agent.store, "pin", ["http://wiki/"]) == "Pinned wiki."
    assert sites.set_rule(agent.store, "clear", ["wiki"]) == "No rule now for wiki."


def test_never_observe_refuses_only_new_bare_words(agent):
    config.change(agent.home, {"privacy.never": ["wiki"]})
    sites.check_never(agent, "wiki\r\na.example, http://nas/")
    with pytest.raises(sites.NotASite, match=r"amazon\.com"):
        sites.check_never(agent, "wiki\r\namazon\r\n")
