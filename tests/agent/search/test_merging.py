from agent.search.engines.contract import Hit
from agent.search.engines.registry import engine_named
from agent.search.merging import merge


def merged(**lists):
    return merge(
        (engine_named(name), [Hit(f"https://{site}.example/", site) for site in sites])
        for name, sites in lists.items()
    )


def order(**lists):
    return "".join(candidate.hit.title for candidate in merged(**lists))


def test_one_engine_keeps_its_order():
    assert order(keenable="cab") == "cab"


def test_agreement_beats_a_first_place():
    assert order(duckduckgo="ab", keenable="cb") == "bac"


def test_engines_on_one_index_are_one_vote():
    assert order(duckduckgo="ab", bing="cb", yahoo="db") == "acdb"
    assert merged(duckduckgo="a", bing="a")[0].engines == ("duckduckgo", "bing")


def test_repeating_a_result_gains_an_engine_nothing():
    assert order(keenable="abbb") == "ab"


def test_one_page_keeps_its_best_engines_exact_address_and_gains_a_snippet():
    weak = Hit("http://www.a.example/guide?utm_source=x", "Weak", "A snippet")
    strong = Hit("https://a.example/guide/", "Strong")
    [candidate] = merge([(engine_named("mwmbl"), [weak]), (engine_named("keenable"), [strong])])
    assert candidate.hit == Hit("https://a.example/guide/", "Strong", "A snippet")
