import pytest

from agent.core.link_safety import may_change_state


@pytest.mark.parametrize(
    "path",
    [
        "/logout", "/users/sign_out", "/LogOut.aspx", "/log%6fut", "/user-logout", "/LOGOUT",
        "/posts/7/delete", "/deleteaccount", "/remove_item/3", "/email/unsubscribe/abc",
        "/index.php?action=delete&id=3", "/?logout", "/?do=sign-out", "/vote?id=1&how=up",
        "/shop?add-to-cart=5", "/go?_wpnonce=abc", "/x?csrf_token=1", "/?action=deletePost",
        "/unsubscribe-from-all-emails", "/delete-my-account", "/w/index.php?action=edit",
    ],
)  # fmt: skip
def test_an_address_that_acts(path):
    assert may_change_state(f"https://a.example{path}")


@pytest.mark.parametrize(
    "text", ["Sign out", "Log off »", "Delete this post", "Click here to unsubscribe", "Abmelden"]
)
def test_a_text_that_acts(text):
    assert may_change_state("https://a.example/x/7", text)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("/how-to-delete-a-git-branch", "How to delete a branch in Git"),
        ("/editorial/bread", "Editorial"),
        ("/flagship", "Flagship telescopes"),
        ("/search?q=likely", "Likely causes of a dense loaf"),
        ("/news/voters", "Voters go to the polls"),
        ("/buying-guide", "Buying guide"),
        ("/wiki/Signal", "Signal"),
    ],
)
def test_an_article_does_not(path, text):
    assert not may_change_state(f"https://delete.example{path}", text)
