"""The rules that the extension applies in the browser agree with the service's own."""

import json
import random
import re

import pytest

from agent.base import privacy
from agent.base.config import Privacy
from agent.base.privacy import Access, access_of
from agent.features.extension import package, rules
from agent.text.extraction import extract
from agent.text.publication import refusal
from tests.support.chromium import chromium
from tests.support.portals import PORTALS
from tests.support.signed_in import PRIVATE, PUBLISHED, SECRET

LABELS = """a www m my login login2 mail mail-archive mybank worldbank bankrate carbon-dating dating
    pay-day chase x github reddit acme.atlassian wiki diary Bücher"""
ENDINGS = "example com com. net org local home.arpa co.uk"
HOSTS = "nas 10.0.0.1 [::1] [fd00::1] mail.python.org github.com old.reddit.com a.atlassian.net"
SEGMENTS = """a en login Sign-In.php wiki docs r settings billing checkout u saved messages blob
    issues 7 - password_reset reset verify/4f9a8b7c6d5e #/cart #cart ?cart home"""
SETTINGS = [
    Privacy(),
    Privacy(never=("diary.example", "com"), always=("login.example", "nas", "github.com", "::1")),
    Privacy(always=("a.example",), allow_list=True),
]


@pytest.fixture(scope="module")
def tab(playwright):
    files = package.contents("chromium")
    scripts = ["shared/frames/reporter.js", "frames/skeleton.js", "background/rules.js"]
    with chromium(playwright, "direct://", []) as browser:
        for name in scripts:
            source = re.sub(r"(?m)^(import .*|export )", "", files[name].decode())
            browser.pages[0].add_script_tag(content=source)
        yield browser.pages[0]


@pytest.mark.parametrize("settings", SETTINGS)
def test_the_patterns_exclude_what_the_service_excludes(tab, settings):
    chance = random.Random(0)

    def some(words, most, joint):
        return joint.join(chance.choices(words.split(), k=chance.randint(1, most)))

    hosts = [f"{some(LABELS, 2, '.')}.{some(ENDINGS, 1, '')}" for _ in range(1500)]
    urls = [f"https://{host}/{some(SEGMENTS, 4, '/')}" for host in hosts + HOSTS.split() * 60]
    urls = tab.evaluate("urls => urls.map(url => new URL(url).href)", urls)
    script = "([urls, rules]) => urls.map(url => exclusion(url, rules))"
    verdicts = tab.evaluate(script, [urls, json.loads(json.dumps(rules.for_extension(settings)))])
    for url, theirs in zip(urls, verdicts, strict=True):
        ours = privacy.exclusion(url, settings)
        assert theirs == ours or (theirs and "/reset/" in url), url
    assert None in verdicts


def verdicts(tab, url, markup, access=Access.RESTRICTED):
    """The page's skeleton, and the refusals of that and of the whole page."""
    parts = tab.evaluate(
        """([html, signs]) => [skeletonOf(withoutValues(html, LINKED_DATA), signs),
            withoutValues(html, LINKED_DATA).documentElement.outerHTML]""",
        [markup, rules.for_extension(Privacy())["signs"]],
    )
    pages = [extract(part, url) for part in parts]
    return parts[0], *(refusal(p.document, p.signs, access, is_rendered=True) for p in pages)


def test_the_skeleton_of_a_private_page_is_refused_and_holds_none_of_its_text(tab):
    pages = {name: (*page, Access.RESTRICTED) for name, page in PRIVATE.items()}
    for name, (url, markup, headers) in PORTALS.items():
        pages[name] = url, markup, access_of(headers["Cache-Control"], has_cookie=True)
    judged = {name: verdicts(tab, *page) for name, page in pages.items()}
    assert not [name for name, (skeleton, _, _) in judged.items() if SECRET in skeleton]
    assert not [name for name, (_, _, whole) in judged.items() if not whole]
    assert [name for name, (_, early, _) in judged.items() if not early] == []


def test_the_skeleton_of_a_published_page_passes(tab):
    for name, page in PUBLISHED.items():
        _, early, whole = verdicts(tab, *page)
        assert early == whole, name
