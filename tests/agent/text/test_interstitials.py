import pytest

from agent.text.extraction import extract
from tests.support.pages import BAKING


def text_of(title, body):
    return extract(
        f"<title>{title}</title><main>{body}</main>", "https://a.example/a"
    ).document.text


BANNER = (
    "<p>We and our partners use cookies to show personalised ads. Accept them all, or reject"
    " those that are not needed.</p>"
)


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("The Courier", BANNER),
        ("Kurier", "<p>Wir und unsere Partner nutzen Cookies für Werbung. Bitte zustimmen.</p>"),
        ("Before you continue to Clips", "<p>Choose how this service works for you.</p>"),
        ("Just a moment...", "<p>This takes a few seconds.</p>"),
        ("a.example", "<h1>a.example</h1><p>Verifying you are human. This may take a while.</p>"),
        ("Wines", "<h1>Age verification</h1><p>Enter your year of birth.</p>"),
        ("Page not found | The Courier", "<p>Try the search box.</p>"),
        ("The Courier", "<p>Sorry, this site is not available in your region.</p>"),
    ],
    ids=range(8),
)
def test_a_wall_has_no_text(title, body):
    assert text_of(title, body) == ""


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("Bread", f"<p>{BAKING[0].text}</p>{BANNER}"),
        ("Page not found", f"<p>{BAKING[0].text * 10}</p>"),
        ("Why a page is not found", "<p>Its address has changed.</p>"),
        ("Consent banners", "<p>Sites ask you to accept cookies for their partners' ads.</p>"),
    ],
    ids=range(4),
)
def test_a_page_that_mentions_such_things_keeps_its_text(title, body):
    assert text_of(title, body)
