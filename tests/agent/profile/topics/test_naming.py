import random

import pytest

from agent.features.data.forget import forget
from tests.support.titles import BIRDS, DJANGO, MAMMALS, PLANTS, POSTGRES, read, tree_of, url_of

EVERYTHING = BIRDS + MAMMALS + PLANTS + DJANGO + POSTGRES


@pytest.mark.parametrize("batch", [1, len(EVERYTHING)])
def test_unrelated_interests_stay_apart_under_true_names(agent, batch):
    titles = random.Random(1).sample(EVERYTHING, len(EVERYTHING))
    for start in range(0, len(titles), batch):
        read(agent, titles[start : start + batch])
    tree = tree_of(agent)
    assert {path[0] for path in tree} == {"Animals", "Plants", "Computing"}
    assert tree["Animals",] <= {*BIRDS, *MAMMALS}
    assert tree["Computing", "Django"] == set(DJANGO)
    assert tree["Computing", "PostgreSQL"] == set(POSTGRES)
    assert len({path[-1] for path in tree}) == len(tree)


def test_fetching_the_text_of_titles_regroups_them(agent):
    chapters = [f"Django release {number}" for number in range(1, 7)]
    read(agent, DJANGO + BIRDS + chapters)
    assert any(pages >= {*DJANGO, *chapters} for pages in tree_of(agent).values())
    text = "A jazz record by the guitarist Reinhardt: swing, blues and improvisation in Paris. "
    read(agent, chapters, dict.fromkeys(chapters, text * 5))
    tops = [pages for path, pages in tree_of(agent).items() if len(path) == 1]
    assert set(DJANGO) in tops
    assert set(chapters) in tops


def test_forgetting_a_page_renames_no_other_topic(agent):
    read(agent, EVERYTHING)
    with agent.learner.changing() as (_, profile):
        tree = profile.hierarchy
        ids = {topic.label: id for id, topic in tree.topics.items()}
        tree.update(ids["PostgreSQL"], label="Query plans")  # In its pages, but not the best.
        tree.update(ids["Plants"], label="Gorilla")  # From a page that has since moved.
    forget(agent, url=url_of("Mountain gorilla"))
    with agent.learner.reading() as profile:
        labels = {topic.label: id for id, topic in profile.hierarchy.topics.items()}
    ids["Query plans"] = ids.pop("PostgreSQL")
    assert labels == ids
