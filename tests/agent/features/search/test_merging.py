import pytest

from agent.features.search.engines.contract import Hit
from agent.features.search.engines.registry import engine_named
from agent.features.search.merging import merge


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


def test_small_indexes_follow_the_general_engines_however_well_they_agree():
    assert order(mwmbl="xa", wikipedia="xy", duckduckgo="ba") == "baxy"


@pytest.mark.parametrize(
    ("copy", "original"),
    [
        ("en.m.wikipedia.org/wiki/Quince", "en.wikipedia.org/wiki/Quince"),
        ("m.shop.co.uk/quince", "www.shop.co.uk/quince"),
        ("mobile.news.example/quince", "news.example/quince"),
        ("amp.news.example/quince", "news.example/quince"),
        ("news.example/quince/amp/", "news.example/quince"),
        ("news.example/amp/quince", "news.example/quince"),
        ("news.example/quince.amp.html", "news.example/quince.html"),
        ("news.example/p?id=7&amp=1", "news.example/p?id=7"),
        ("news.example/quince?outputType=amp", "news.example/quince"),
        ("blog.example/quince?m=1", "blog.example/quince"),
        ("www.google.com/amp/s/news.example/quince/amp", "news.example/quince"),
        ("news-example.cdn.ampproject.org/c/s/news.example/quince", "news.example/quince"),
    ],
)
def test_a_copy_and_its_original_are_one_result_at_the_original(copy, original):
    hits = [Hit(f"https://{copy}", "Quince"), Hit(f"https://{original}", "The quince")]
    [candidate] = merge([(engine_named("duckduckgo"), hits)])
    assert candidate.hit.url == f"https://{original}"


def test_the_same_title_and_snippet_are_one_result_only_on_one_site():
    def count(*addresses, snippet="How to boil and strain quince."):
        hits = [Hit(f"https://{address}", "Jelly", snippet) for address in addresses]
        return len(merge([(engine_named("duckduckgo"), hits)]))

    assert count("jam.example/1", "print.jam.example/2") == 1
    assert count("jam.example/1", "other.example/1") == 2
    assert count("jam.example/1", "jam.example/2", snippet="") == 2
    assert (
        count("m.me/a", "me/a", "amp.dev/a", "guitars.example/amp", "guitars.example", snippet="")
        == 5
    )
