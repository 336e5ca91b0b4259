import pytest

from agent.features.browsing.result_pages import FILE, layout_for, load

BING = "https://www.bing.com/search?q=a"


def test_users_change_single_keys_and_name_their_own_hosts(agent):
    assert layout_for(agent.home, "https://searx.example/search?q=a") is None
    (agent.home.path / FILE).write_text(
        '[bing]\nsnippet = ".new\xa0p"\n[searxng]\nhosts = ["Searx.example"]\n[google]\nhosts = []'
    )
    assert (layout_for(agent.home, BING).snippet, layout_for(agent.home, BING).title) == (
        ".new p",
        "h2",
    )
    assert layout_for(agent.home, "https://searx.example/search?q=a").list == "#urls"
    assert layout_for(agent.home, "https://www.google.com/search?q=a") is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[bing", "not valid TOML"),
        ('[bing]\ntitel = "h3"', "bing.titel"),
        ('[bing]\ntitle = "h2 >> ["', "bing.title is not a CSS selector"),
        ('[bing]\ntitle = ""', "bing.title is not a CSS selector"),
        ('[mine]\nhosts = ["a.example"]', "mine.list"),
        ('[bing]\nhosts = "a.example"', "bing.hosts"),
        ('title = "h3"', "title"),
    ],
)
def test_a_wrong_file_is_explained_and_left_out(agent, text, cause):
    (agent.home.path / FILE).write_text(text)
    problem = load(agent.home)[1]
    assert FILE in problem
    assert cause in problem
    assert layout_for(agent.home, BING).title == "h2"
