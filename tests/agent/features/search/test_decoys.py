import pytest

from agent.features.search.decoys import is_decoy
from agent.features.search.engines.contract import Hit

TYRES = "Winter tyres for cars: grip, tread and prices"


@pytest.mark.parametrize(
    ("query", "title", "expected"),
    [
        ("sourdough starter", TYRES, True),
        ("the best sourdough", f"The {TYRES}", True),
        ("图书馆", "北京地图", True),
        ("tyre", TYRES, False),
        ("car", TYRES, False),
        ("wintr tyers", TYRES, False),
        ("tyres xj4411", TYRES, False),
        ("nyc", "New York City: the official guide", False),
        ("图书馆", "国家图书馆开放时间", False),
        ("to be or not to be", "Hamlet’s soliloquy", False),
    ],
)
def test_decoys_are_told_from_loose_matches(describer, query, title, expected):
    hits = [Hit(f"https://site{n}.example/", title) for n in range(10)]
    assert is_decoy(query, hits, "en", describer, suspect=False) is expected


def test_one_stray_word_does_not_save_a_decoy(describer):
    titles = ["Starter motors and batteries", *[TYRES] * 9]
    hits = [Hit("https://cars.example/", title) for title in titles]
    assert is_decoy("sourdough starter", hits, "en", describer, suspect=False)


def test_a_suspect_engine_must_match_more_than_the_first_word(describer):
    hits = [Hit("https://a.example/", "Winter holidays in the sun")]
    assert is_decoy("winter tyres", hits, "en", describer, suspect=True)
    assert not is_decoy("winter", hits, "en", describer, suspect=True)
