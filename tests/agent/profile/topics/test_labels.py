import numpy as np
import pytest

from agent.base import config
from agent.profile.topics.labels import UNNAMED, Namer, Part, Sample, describing_terms
from agent.text.description import Describer
from agent.text.document import Document
from profile_store.topics import Opening
from tests.support.titles import BIRDS, DJANGO, MAMMALS, POSTGRES


@pytest.fixture
def words_only(tmp_path):
    return Describer(config.Profile(model=str(tmp_path)))


def part(describer, titles, text="", **details):
    described = describer.describe([Document(title=title, text=text) for title in titles])
    pages = [Opening(title, text, **details) for title in titles]
    return Part(pages, np.stack([each.vector for each in described]))


def names(describer, titles, parts=(), said=(), rest=None, **details):
    whole = part(describer, titles, **details)
    parts = [part(describer, each) for each in parts]
    rest = rest and part(describer, rest).vectors
    namer = Namer(describer, lambda term: 1)
    sample = Sample(whole.pages, whole.vectors, parts, rest, said)
    return [name.text for name in namer.true_names(sample)]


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
        (["JSON types", "Parsing JSON", "A json file"], "JSON"),
    ],
)
def test_labels_are_written_as_people_write(words_only, titles, expected):
    assert names(words_only, titles)[0] == expected


def test_pages_without_words_have_no_name(words_only):
    pages = part(words_only, ["", "2024", "the"])
    namer, sample = Namer(words_only, lambda term: 1), Sample(pages.pages, pages.vectors)
    assert namer.true_names(sample) == []
    assert [name.text for name in namer.likeliest_names(sample)] == [UNNAMED]


def test_a_sites_name_is_no_label(words_only):
    titles = ["Plum trees - Fruitpedia", "Plum jam - Fruitpedia", "Damson - Fruitpedia"]
    assert names(words_only, titles, url="https://fruitpedia.example/") == ["Plum"]


def test_a_folder_names_the_topic_of_its_pages(describer):
    found = names(describer, ["Rye loaf", "Spelt loaf"], folder=("Food", "My bread"))
    assert found[:2] == ["My bread", "Food"]


def test_a_subject_names_pages_that_share_no_word(describer):
    assert names(describer, BIRDS) == ["Birds"]


def test_a_phrase_from_a_box_on_every_page_is_no_name(describer):
    assert names(describer, MAMMALS, text="Conservation status: least concern") == ["Mammals"]


def test_a_specific_topic_keeps_its_own_name(describer):
    assert names(describer, DJANGO)[0] == "Django"


def test_a_parent_is_named_by_what_covers_all_its_children(describer):
    assert names(describer, MAMMALS + BIRDS[:3], parts=[MAMMALS, BIRDS[:3]]) == ["Animals"]
    both = DJANGO + POSTGRES[:3]
    assert names(describer, both, parts=[DJANGO, POSTGRES[:3]]) == ["Computing"]


def test_a_word_that_some_pages_say_only_in_passing_is_no_name(describer):
    titles = ["Kestrel nests", "The kestrel", "Kestrel chicks", "Heron", "Barn owl", "Puffin"]
    assert names(describer, titles, text="Unlike a kestrel, this bird is large.") == ["Birds"]


@pytest.mark.parametrize(
    "word, titles",
    [
        ("George", ["George Washington", "George Orwell", "George Harrison"]),
        ("Volcanic", ["Volcanic ash", "Volcanic glass", "Volcanic winter"]),
    ],
)
def test_a_lone_first_name_or_adjective_is_no_name(describer, word, titles):
    assert word not in names(describer, titles)


def test_a_first_name_that_stands_alone_is_a_name(describer):
    assert "Julia" in names(describer, ["Arrays in Julia", "Why Julia is fast", "Julia macros"])


def test_the_half_of_a_subjects_name_that_has_no_pages_is_dropped(describer):
    comets = ["Comet Encke", "Halley's Comet", "Comet NEOWISE"]
    assert names(describer, comets) == ["Comets"]
    assert names(describer, [*comets, "Asteroid belt"]) == ["Comets and asteroids"]


def test_a_child_repeats_neither_its_parent_nor_the_sites_boilerplate(describer):
    assert names(describer, DJANGO[::2], said=["Django"], rest=DJANGO[1::2]) == []
    assert names(describer, BIRDS[::2], said=["Birds"], rest=BIRDS[1::2]) == []


def test_nothing_names_pages_on_different_subjects(describer):
    assert names(describer, [BIRDS[0], DJANGO[0], "Council tax bands", "Plum jam"]) == []


def test_pages_in_a_language_that_the_model_lacks_keep_their_own_words(describer):
    german = [f"Der Hund ist nicht aus {name}" for name in ["Ulm", "Bonn", "Kiel", "Jena"]]
    assert names(describer, german) == ["Hund"]
    assert names(describer, [f"도서관 {word}" for word in ["역사", "시간", "안내"]]) == ["도서관"]


def test_terms_leave_out_what_only_one_page_says():
    pages = [Opening("Rye bread", "A secret recipe."), Opening("Rye bread", "Long proofing.")]
    assert describing_terms(pages, lambda term: 1) == ["Rye bread"]
