import pytest

from tests.support.titles import read, tree_of


def test_picked_subjects_become_topics_that_reading_fills(ui, agent):
    assert 'name="subject" value="Birds of prey"' in ui.get("/import").text
    picked = {"subject": ["Birds of prey", "Chess", "Animals"]}
    assert "Added 3 new interests" in ui.post("/import/subjects", data=picked).text
    assert "Added 0 new interests" in ui.post("/import/subjects", data=picked).text
    read(agent, ["How the peregrine falcon hunts"])
    tree = tree_of(agent)
    assert tree.keys() == {("Animals",), ("Animals", "Birds of prey"), ("Chess",)}
    assert "How the peregrine falcon hunts" in tree["Animals", "Birds of prey"]


@pytest.mark.parametrize(
    "picked, message", [([], "Pick 1 to 50"), (["Chess", "Quidditch"], "is not in the list")]
)
def test_a_bad_choice_adds_nothing(ui, agent, picked, message):
    assert message in ui.post("/import/subjects", data={"subject": picked}).text
    assert tree_of(agent) == {}
