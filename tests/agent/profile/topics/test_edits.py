import pytest

from agent.base.errors import BadUsage
from agent.profile.topics import edits
from tests.support.subjects import Reader

SUBJECTS = ["food/bread", "food/cheese", "space/stars", "space/rockets", "chess"]


@pytest.fixture
def reader():
    reader = Reader()
    reader.browse(SUBJECTS, each=8)
    return reader


def read_on(reader):
    """Enough for several reviews."""
    reader.browse(SUBJECTS, each=10)


def test_a_moved_topic_stays_and_keeps_learning(reader):
    bread, chess = reader.topic("food/bread"), reader.topic("chess")
    edits.move(reader.tree, bread, chess)
    read_on(reader)
    assert reader.tree.ancestors(bread) == [chess]
    assert reader.subjects_in(bread) == {"food/bread"}
    assert len(reader.tree.members(bread)) == 18


def test_merged_topics_are_not_divided_again(reader):
    stars, chess = reader.topic("space/stars"), reader.topic("chess")
    edits.merge(reader.tree, stars, chess)
    read_on(reader)
    assert stars not in reader.tree.topics
    assert reader.subjects_in(chess) == {"chess", "space/stars"}
    assert reader.tree.children(chess) == []


def test_a_topic_can_be_merged_into_its_own_subtopic(reader):
    bread, cheese = reader.topic("food/bread"), reader.topic("food/cheese")
    edits.merge(reader.tree, reader.topic("food/bread", "food/cheese"), bread)
    assert reader.tree.lineage(cheese) == [cheese, bread]


def test_split_subtopics_are_not_joined_again(reader):
    parts = edits.split(reader.tree, reader.topic("food/bread", "food/cheese"))
    read_on(reader)
    assert sorted(parts) == sorted([reader.topic("food/bread"), reader.topic("food/cheese")])
    assert [reader.tree.ancestors(part) for part in parts] == [[], []]


def test_the_parts_of_a_muted_topic_stay_muted(reader):
    food = reader.topic("food/bread", "food/cheese")
    reader.tree.update(food, muted=True)
    assert [reader.tree.topics[part].muted for part in edits.split(reader.tree, food)] == [True] * 2


def test_splitting_a_leaf_finds_its_two_subjects(reader):
    chess = reader.topic("chess")
    edits.merge(reader.tree, reader.topic("space/stars"), chess)
    (half,) = edits.split(reader.tree, chess)
    assert {chess, half} == {reader.topic("chess"), reader.topic("space/stars")}


def test_a_deleted_topic_is_not_founded_again_by_its_pages(reader):
    edits.delete(reader.tree, reader.topic("space/stars", "space/rockets"))
    reader.browse(["chess", "food/bread"], each=20)
    assert not any("space" in s for id in reader.tree.topics for s in reader.subjects_in(id))
    assert len(reader.tree.pages_in([None])) == 16


def test_a_page_stays_where_the_user_put_it(reader):
    chess, page = reader.topic("chess"), int(reader.tree.members(reader.topic("food/bread"))[0])
    edits.place_pages(reader.tree, [page], chess)
    read_on(reader)
    assert page in reader.tree.members(chess)


@pytest.mark.parametrize("decision", ["pinned", "muted", "named_by_user"])
def test_a_small_edited_topic_outlives_reviews(reader, decision):
    pages = reader.tree.members(reader.topic("chess"))[:2].tolist()
    small = reader.tree.add_topic(None, **{decision: True})
    reader.tree.assign(dict.fromkeys(pages, small))
    read_on(reader)
    assert set(pages) <= set(reader.tree.members(small))


def test_impossible_edits_are_refused(reader):
    tree, food = reader.tree, reader.topic("food/bread", "food/cheese")
    with pytest.raises(BadUsage, match="own subtopics"):
        edits.move(tree, food, reader.topic("food/bread"))
    with pytest.raises(BadUsage, match="with itself"):
        edits.merge(tree, food, food)
    with pytest.raises(BadUsage, match="80 characters"):
        edits.rename(tree, food, "x" * 81)
    deep = None
    for _ in range(edits.MAX_LEVELS - 1):
        deep = tree.add_topic(deep)
    with pytest.raises(BadUsage, match="8 deep"):
        edits.move(tree, food, deep)
    lone = Reader()
    lone.read("chess")
    with pytest.raises(BadUsage, match="two different pages"):
        edits.split(lone.tree, lone.topic("chess"))
