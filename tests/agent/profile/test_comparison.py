from agent.profile.card import CardTopic
from agent.profile.comparison import shared_topics
from agent.profile.ontology.mapping import Ontology
from agent.text.document import Document
from tests.support.subjects import Reader
from tests.support.titles import BIRDS, DJANGO, read


def matches(reader, theirs):
    """`theirs` lists their topics' subjects, with the first as the parent of the rest."""
    vectors = {}
    for id, subject in enumerate(theirs, start=1):
        total = sum(reader.vector(subject) for _ in range(10))
        vectors[id] = total / (total @ total) ** 0.5
    topics = {id: CardTopic(id=id, parent=None if id == 1 else 1, label="Theirs") for id in vectors}
    return {theirs[m.theirs - 1]: m.mine for m in shared_topics(reader.tree, topics, vectors)}


def test_each_interest_is_matched_at_the_level_where_both_agree():
    reader = Reader()
    reader.browse(["food/bread", "chess"], each=8)
    theirs = ["food", "food/bread", "birds"]
    assert matches(reader, theirs) == {"food/bread": reader.topic("food/bread")}

    reader.browse(["food/cheese"], each=8)
    assert matches(reader, theirs) == {
        "food": reader.topic("food/bread", "food/cheese"),
        "food/bread": reader.topic("food/bread"),
    }


def test_a_muted_topic_is_no_shared_interest():
    reader = Reader()
    reader.browse(["chess"], each=4)
    reader.tree.update(reader.topic("chess"), muted=True)
    assert matches(reader, ["chess"]) == {}


def test_unlike_topics_match_through_the_subject_that_both_are_on(agent, describer):
    read(agent, DJANGO + BIRDS)
    theirs = {1: "Laravel, Blade, Eloquent, PHP framework", 2: "Knitting socks", 3: "Sharks"}
    topics = {id: CardTopic(id=id, parent=None, label=label) for id, label in theirs.items()}
    vectors = {id: describer.describe([Document(title=theirs[id])])[0].vector for id in theirs}
    with agent.learner.reading() as profile:
        tree = profile.hierarchy
        assert shared_topics(tree, topics, vectors) == []
        (match,) = shared_topics(tree, topics, vectors, Ontology.of(describer))
    assert (match.theirs, tree.topics[match.mine].label) == (1, "Django")
    assert match.subject.name == "Web development"
