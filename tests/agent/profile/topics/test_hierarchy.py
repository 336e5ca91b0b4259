from dataclasses import replace

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.profile.cases import CaseBase, pack
from agent.profile.ontology.mapping import Ontology
from agent.profile.topics.classifiers import best_topics
from agent.profile.topics.hierarchy import Hierarchy
from agent.profile.topics.topic_extractor import MAX_DEPTH, topic_limit
from profile_store.records import Case
from tests.support.subjects import Reader, no_terms

SUBJECTS = ["food/bread", "food/cheese", "space/stars", "space/rockets", "chess"]


def case_of(reader, id):
    topic_id = int(reader.cases.topic_ids[reader.cases.rows([id])[0]])
    return Case(
        id=id, site="", read_at=0, interest=0.8, rating=0, successes=0, failures=0,
        topic_id=topic_id if topic_id > 0 else None,
        vector=pack(reader.cases.vectors([id])[0]),
    )  # fmt: skip


def test_topics_run_from_general_to_specific():
    reader = Reader()
    reader.browse(SUBJECTS, each=15)
    food = reader.topic("food/bread", "food/cheese")
    assert reader.tree.ancestors(reader.topic("food/bread")) == [food]
    assert reader.topic("food/cheese") in reader.tree.descendants(food)
    assert reader.tree.ancestors(reader.topic("chess")) == []
    assert len(reader.tree.children(None)) == 3


def test_few_pages_form_no_long_chain():
    reader = Reader()
    for level in range(1, 7):
        reader.read(*["/".join("abcdef"[:level])] * 4)
    assert max(len(reader.tree.lineage(id)) for id in reader.tree.topics) == 2


def test_each_topic_has_a_classifier():
    reader = Reader()
    reader.browse(SUBJECTS, each=10)
    vectors = np.stack([reader.vector("space/stars"), reader.vector("knitting")])
    assert best_topics(vectors, reader.tree.classifiers) == [
        reader.topic("space/stars"),
        None,
    ]
    space = reader.topic("space/stars", "space/rockets")
    assert best_topics(vectors, {space: reader.tree.classifiers[space]}) == [
        space,
        None,
    ]
    assert best_topics(vectors, {}) == [None, None]


def test_a_topic_keeps_its_id_while_it_grows_and_splits():
    reader = Reader()
    reader.browse(["food/bread", "chess"], each=5)
    bread, chess = reader.topic("food/bread"), reader.topic("chess")
    reader.browse(SUBJECTS, each=30)
    assert reader.topic("chess") == chess
    assert "food/bread" in reader.subjects_in(bread)
    assert reader.topic("food/cheese")


def test_the_first_page_has_a_topic_but_later_one_offs_do_not():
    reader = Reader()
    reader.read("chess")
    assert reader.topic("chess")
    reader.browse(["chess"], each=4)
    one_offs = [reader.read(f"one-off {number}")[0] for number in range(10)]
    assert list(reader.tree.topics) == [reader.topic("chess")]
    assert reader.tree.pages_in([None]).tolist() == one_offs


def test_two_pages_found_a_topic_without_waiting_for_a_review():
    reader = Reader()
    for _ in range(4):
        reader.read(*SUBJECTS * 50)
    before = dict(reader.tree.topics)
    reader.read("birds/owls")
    assert reader.tree.topics == before
    reader.read("birds/owls")
    assert reader.tree.topics.keys() - before.keys() == {reader.topic("birds/owls")}


def test_a_full_tree_makes_room_for_a_new_interest():
    reader = Reader()
    for _ in range(4):
        reader.read(*[f"subject {number}" for number in range(50)] * 5)
    for number in range(20):
        reader.read(*[f"new/{number}/a/b"] * 3)
        assert len(reader.tree.topics) <= 60
    assert reader.topic("new/19/a/b")


def test_disliked_pages_found_nothing_and_leave_their_topic():
    reader = Reader()
    liked = reader.read(*["chess"] * 5)
    reader.read(*["gossip"] * 5, "chess", rating=-1)
    changed = replace(case_of(reader, liked[0]), rating=-1)
    reader.cases.add([changed])
    reader.tree.place([changed], {}, Ontology())
    later = reader.read(*["chess"] * 5)
    (chess,) = reader.tree.topics
    assert reader.tree.members(chess).tolist() == liked[1:] + later


def test_a_folder_brings_akin_pages_together_but_not_strangers():
    def topics_with(folder, subjects):
        reader = Reader()
        reader.read(*["chess"] * 4)
        reader.read(*subjects, folder=folder)
        return len(reader.tree.topics) - 1

    akin = [f"food/{number}/a/b" for number in range(2)]
    assert (topics_with((), akin), topics_with(("Food",), akin)) == (0, 1)
    assert topics_with(("To read",), [f"one-off {number}" for number in range(12)]) == 0


def test_cases_that_come_with_topics_keep_them():
    reader = Reader()
    reader.browse([*SUBJECTS], each=8)
    reader.read("one-off")
    cases = CaseBase(no_terms)
    rebuilt = Hierarchy(reader.tree.topics.values(), cases)
    for ids in np.array_split(reader.cases.ids[::-1], 4):
        batch = [case_of(reader, int(id)) for id in ids]
        cases.add(batch)
        rebuilt.place(batch, {}, Ontology())
    assert rebuilt.topics == reader.tree.topics
    assert rebuilt.take_changes().placements == {}


@settings(max_examples=25)
@given(
    st.lists(st.lists(st.text("abc", min_size=1, max_size=4), min_size=1, max_size=30), max_size=10)
)
def test_the_tree_stays_sound_and_its_changes_are_complete(batches):
    reader, stored, gone = Reader(), {}, set()
    tree = reader.tree
    for batch in batches:
        reader.read(*("/".join(subject) for subject in batch))
        changes = tree.take_changes()
        stored |= changes.placements
        assert gone.isdisjoint(tree.topics)
        gone |= changes.topics - tree.topics.keys()
        assert len(tree.topics) <= topic_limit(tree)
        assert all(len(tree.lineage(id)) <= MAX_DEPTH for id in tree.topics)
        held = {int(page): id for id in tree.topics for page in tree.pages_in([id])}
        assert held == {page: id for page, id in stored.items() if id}
