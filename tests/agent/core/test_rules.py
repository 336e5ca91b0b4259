from agent.core.rules import Rule, overrule, rule_for

URLS = [f"https://www.{site}.example/" for site in "abcdefgh"]


def test_the_nearest_rule_holds():
    rules = {"a.example": Rule.BLOCK, "docs.a.example": Rule.PIN}
    assert rule_for("https://v2.docs.a.example/", rules) is Rule.PIN
    assert rule_for("https://www.a.example/", rules) is Rule.BLOCK
    assert rule_for("https://nota.example/", rules) is None


def test_rules_overrule_the_ranking():
    rules = {
        "a.example": Rule.LOWER,
        "b.example": Rule.BLOCK,
        "g.example": Rule.RAISE,
        "h.example": Rule.PIN,
    }
    order, shown = overrule(URLS, range(8), {0, 1, 2}, rules)
    assert order == [7, 6, 2, 3, 4, 5, 0]
    assert shown == {0, 2, 6, 7}
