import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.base.errors import Failure
from agent.profile import card

CHAIN = [{"id": n + 1, "label": "A", "parent": n or None} for n in range(9)]


def written(**changes):
    topics = [{"id": 1, "label": "Chess"}]
    return json.dumps({"format": card.FORMAT, "version": 1, "topics": topics} | changes)


@pytest.mark.parametrize(
    "content, cause",
    [
        ("", "not a card"),
        ('{"url": "https://a.example/"}', "not a card"),
        (written()[:-9], "Invalid JSON"),
        (written(name="x" * card.MAX_BYTES), "500 kB at most"),
        (written(version=2), "version"),
        (written(topics=[{"id": 1, "label": " "}]), "topics 1 label"),
        (written(topics=[{"id": 1, "label": "A", "parent": 1}]), "after its parent"),
        (written(topics=[{"id": 1, "label": "A"}] * 2), "two topics have the id 1"),
        (written(topics=[{"id": n, "label": "A"} for n in range(1, 302)]), "at most 300"),
        (written(topics=CHAIN), "8 deep"),
        (written(recommendations=[{"url": "javascript:alert(1)"}]), "recommendations 1 url"),
        (written()[:-1] + ', "x": ' + "[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_card_is_refused_with_its_cause(content, cause):
    with pytest.raises(Failure, match=cause):
        card.read(content)


def test_control_characters_are_taken_out():
    assert card.read(written(name="a\x1b[2J\nb")).name == "a [2J b"


values = st.recursive(
    st.none() | st.integers(-1, 3) | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["id", "parent", "label", "terms", "url"]), inner)
    ),
    max_leaves=10,
)


@settings(max_examples=50)
@given(st.sampled_from(["name", "topics", "recommendations"]), values)
def test_any_content_gives_a_tree_or_a_message(field, value):
    with suppress(Failure):
        topics = card.read(written(**{field: value})).topics
        assert {topic.parent for topic in topics} <= {None, *(topic.id for topic in topics)}
