import pytest

from agent.features.newspaper import stories
from agent.profile.cases import pack
from agent.text.document import Document
from profile_store.item_descriptions import StoryItem


@pytest.mark.parametrize(
    ("first", "second", "one_site", "is_one_story"),
    [
        (
            "NASA delays the Artemis moon landing",
            "Artemis moon landing delayed by NASA",
            False,
            True,
        ),
        ("NASA delays the Artemis moon landing", "NASA picks a new Mars rover", False, False),
        ("Firefox 140 is released", "Firefox 141 is released", True, False),
        ("This week in the garden", "This week in the garden!", False, True),
        ("央行宣布降息", "球队赢得联赛冠军", False, False),
        ("ธนาคารกลางลดดอกเบี้ย", "ทีมฟุตบอลชนะเลิศ", False, False),
    ],
)
def test_two_items_are_one_story(describer, first, second, one_site, is_one_story):
    vectors = [
        pack(d.vector) for d in describer.describe(Document(title=t) for t in (first, second))
    ]
    one = StoryItem(1, 1, "a.example", first, vectors[0])
    other = StoryItem(2, 2, "a.example" if one_site else "b.example", second, vectors[1])
    expected = 1 if is_one_story else 2
    assert stories.join([other], [one]) == {2: expected}
    assert stories.join([one, other], []) == {1: 1, 2: expected}
