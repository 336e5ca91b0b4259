import gzip
import json
from collections import Counter

import pytest

from agent.base.config import Privacy
from agent.base.privacy import Access, access_of, exclusion
from agent.text.document import Document
from agent.text.extraction import extract
from agent.text.publication import Refusal, refusal
from tests.support import signed_in
from tests.support.pages import BAKING
from tests.support.portals import PORTALS
from tests.support.signed_in import PRIVATE, PUBLISHED, page, tags

URL = "https://site.example/rye"
TEXT = BAKING[0].text
BOX = "<form><input name=user><input type=password><button>Log in</button></form>"


def verdict(url, markup, access=Access.RESTRICTED, **options):
    parsed = extract(markup, url)
    return refusal(parsed.document, parsed.signs, access, **options)


@pytest.mark.parametrize("is_rendered", [False, True])
@pytest.mark.parametrize("name", PRIVATE)
def test_private_pages_are_refused_unless_their_site_is_allowed(name, is_rendered):
    assert verdict(*PRIVATE[name], is_rendered=is_rendered).startswith("signed-in page")
    assert verdict(*PRIVATE[name], is_rendered=is_rendered, is_allowed=True) is None


@pytest.mark.parametrize("is_rendered", [False, True])
@pytest.mark.parametrize("name", PORTALS)
def test_private_pages_of_common_frameworks_are_refused(name, is_rendered):
    url, markup, headers = PORTALS[name]
    access = access_of(headers["Cache-Control"], has_cookie=True)
    assert verdict(url, markup, access, is_rendered=is_rendered).startswith("signed-in page")


@pytest.mark.parametrize("name", PUBLISHED)
def test_published_pages_are_kept_whatever_their_headers(name):
    assert verdict(*PUBLISHED[name]) is None


def test_without_the_headers_only_a_page_that_shows_a_sign_in_must_prove_itself():
    assert verdict(URL, page("Rye", TEXT), Access.OPEN) is None
    assert verdict(URL, page("Rye", TEXT, before=""), Access.UNKNOWN) is None
    assert verdict(URL, page("Rye", TEXT), Access.UNKNOWN) is Refusal.UNPUBLISHED


def test_a_route_cannot_use_the_tags_of_an_earlier_one():
    stale = page("Rye and wheat", TEXT, tags("https://site.example/earlier", "Rye and wheat"))
    assert verdict(URL, stale, is_rendered=True) is Refusal.UNPUBLISHED
    assert verdict("https://site.example/earlier", stale, is_rendered=True) is None


def test_a_restricted_pdf_is_kept_only_if_it_is_a_publication():
    payslip, paper = Document(URL, "March", "Net pay"), Document(URL, "Rye", "doi:10.1000/182")
    assert refusal(payslip, None, Access.RESTRICTED) is Refusal.UNPUBLISHED
    assert refusal(payslip, None, Access.UNKNOWN) is refusal(paper, None, Access.RESTRICTED) is None


@pytest.mark.parametrize(
    "offer",
    [BOX, f"<aside>{BOX}</aside>", f"<div hidden>{BOX}</div>", f"<dialog>{BOX}</dialog>",
     "<div style='display: none'><input type=password></div>",
     "<div class=login-modal><input type=password><input autocomplete=cc-number></div>",
     "<header><input type=password></header>"],
)  # fmt: skip
def test_a_page_may_offer_signing_in(offer):
    assert verdict(URL, page("Login fails on Sundays", TEXT, before=offer), Access.OPEN) is None


@pytest.mark.parametrize(
    "markup",
    [page("Acme", "Good to see you.", before=BOX), page("Sign in | Acme", TEXT * 5, before=BOX),
     page("Anmelden", TEXT, before=f"<aside>{BOX}</aside>"),
     page("Acme", TEXT, before="<input type=password>")],
)  # fmt: skip
def test_a_sign_in_page_is_refused_even_on_an_allowed_site(markup):
    assert verdict(URL, markup, Access.OPEN, is_allowed=True) is Refusal.SIGN_IN


def test_the_set_of_private_pages_does_not_lean_on_the_address_rules():
    assert not [url for url, _ in PRIVATE.values() if exclusion(url, Privacy())]
    assert all(
        signed_in.SECRET in extract(html, url).document.text for url, html in PRIVATE.values()
    )


def test_real_public_pages_are_kept_though_they_come_with_a_cookie_and_private(shared):
    pages, kept = Counter(), Counter()
    for file in (shared / "extraction").glob("*.jsonl.gz"):
        for each in map(json.loads, gzip.decompress(file.read_bytes()).splitlines()):
            url = each["url"] or URL
            pages[each["kind"]] += 1
            kept[each["kind"]] += not (exclusion(url, Privacy()) or verdict(url, each["html"]))
    assert kept.total() / pages.total() > 0.93
    assert kept["forum"] / pages["forum"] > 0.97


@pytest.mark.parametrize(
    "details",
    ["<table><tr><td>Date of birth<td>3 May 1980</table>", "<dl><dt>PIN:<dd>4921</dl>"],
)
def test_personal_details_are_found_across_cells_and_lines(details):
    markup = f"<title>Overview</title><a href=/logout>Sign out</a>{details}"
    assert verdict(URL, markup) is Refusal.PERSONAL
