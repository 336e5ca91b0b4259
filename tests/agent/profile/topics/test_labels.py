import pytest

from agent.profile.topics.labels import UNNAMED, choose_label, describing_terms, label_key
from agent.profile.topics.subjects import SUBJECTS
from profile_store.topics import Opening


def label(titles, taken=(), near=None, **details):
    def closeness(phrases):
        return [(near or {}).get(each, 0 if each in SUBJECTS else 0.5) for each in phrases]

    pages = [Opening(title, "", **details) for title in titles]
    return choose_label(pages, lambda term: 1, closeness, set(map(label_key, taken)))


@pytest.mark.parametrize(
    "titles, expected",
    [
        (["Sourdough baking at home", "My sourdough baking diary"], "Sourdough baking"),
        (["A software agent", "Why software agents fail", "One software agent"], "Software agents"),
        (["Tuning PostgreSQL", "PostgreSQL at scale"], "PostgreSQL"),
        (["The iPhone is here", "Repair an iPhone"], "iPhone"),
        (["图书馆的历史", "上海图书馆", "图书馆开放时间"], "图书馆"),
        (["भारत यात्रा", "आधुनिक भारत"], "भारत"),
        (["Owl calls", "Owl nests", "Hawk flight", "Hawk eggs"], "Owl & Hawk"),
        (["A first page"], "A first page"),
        (["", "2024", "the"], UNNAMED),
    ],
)
def test_labels_are_written_as_people_write(titles, expected):
    assert label(titles) == expected


def test_a_sites_name_is_no_label():
    titles = ["Plum trees - Fruitpedia", "Plum jam - Fruitpedia", "Damson - Fruitpedia"]
    assert label(titles, url="https://fruitpedia.example/") == "Plum"


def test_a_folder_names_the_topic_of_its_pages():
    titles = ["Rye loaf", "Spelt loaf"]
    assert label(titles, folder=("Food", "My bread")) == "My bread"
    assert label(titles, folder=("Food", "My bread"), taken=["my breads"]) == "Food"


def test_two_topics_do_not_get_one_label():
    titles = ["Chess and openings", "Openings of chess"]
    assert label(titles, taken=["Chess"]) == "Chess & openings"


def test_a_broad_subject_replaces_poor_words_only_in_english():
    english = [f"Born in the town of {name}" for name in ["Aa", "Bb", "Cc", "Dd", "Ee", "Ff"]]
    assert label(english, near={"Biographies": 0.6}) == "Biographies"
    german = [f"Der Mann ist nicht aus {name}" for name in ["Aa", "Bb", "Cc", "Dd", "Ee", "Ff"]]
    assert label(german, near={"Biographies": 0.6}) == "Mann"
    korean = [f"도서관 {word}" for word in ["역사", "시간", "안내", "위치", "소식", "행사"]]
    assert label(korean, near={"Biographies": 0.6}) == "도서관"


def test_terms_leave_out_what_only_one_page_says():
    pages = [Opening("Rye bread", "A secret recipe."), Opening("Rye bread", "Long proofing.")]
    assert describing_terms(pages, lambda term: 1) == ["Rye bread"]


def test_a_label_does_not_say_one_thing_twice():
    titles = ["Africa: lakes", "Africa: maps", "African art", "African food", "Lakes"]
    assert label(titles, ["Africa"], {"Africa": 0.9, "African": 0.8}) == "Africa & lakes"
