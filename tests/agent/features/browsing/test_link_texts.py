"""Only links that say what they lead to can be marked."""

import pytest

from agent.features.browsing.link_texts import descriptive
from agent.text.document import Document


def link(text, path, language="en"):
    return Document(f"https://site.example{path}", text, language=language)


@pytest.mark.parametrize(
    "named",
    [
        link("Advisory locks", "/p?id=7"),
        link("Otters", "/wiki/Otter"),
        link("Éclair", "/wiki/%C3%89clair"),
        link("JSONEncoder", "/library/json.html#json.JSONEncoder"),
        link("How a search index is compressed on disk", "/7"),
        link("Brot ohne Hefe", "/7", "de"),
        link("图书馆的历史", "/7", "zh"),
    ],
)
def test_a_link_that_names_a_subject(named):
    assert descriptive([named]) == [named]


@pytest.mark.parametrize(
    "label",
    [
        link("jobs", "/jobs"),
        link("Security", "/security.html"),
        link("Index", "/en/5/genindex.html"),
        link("Search", "/en/5/search.html"),
        link("Modules", "/3/py-modindex.html"),
        link("Table 9.1", "/docs/functions.html"),
        link("site.example", "/"),
        link("otters.example", "/from?site=otters.example"),
        link("35 comments", "/item?id=1"),
        link("9 hours ago", "/item?id=1"),
        link("Read more about this", "/blog/otters"),
        link("Über uns", "/team", "de"),
        link("Impressum", "/impressum", "de"),
        link("搜索", "/s", "zh"),
        link("", ""),
    ],
)
def test_a_label(label):
    assert descriptive([label]) == []


def test_a_text_that_is_repeated_for_many_pages_describes_none():
    repeated = [link("Artikel lesen", f"/{number}", "de") for number in range(3)]
    assert descriptive(repeated) == []
    assert descriptive(repeated[:1] * 3) == repeated[:1] * 3
