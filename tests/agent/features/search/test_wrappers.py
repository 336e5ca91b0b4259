from base64 import urlsafe_b64encode
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.base.addresses import is_web
from agent.features.search.wrappers import destination

PAGE = "https://www.google.com/search?q=a"
WRAPPERS = [
    lambda url: f"//duckduckgo.com/l/?uddg={quote(url, safe='')}&rut=ab",
    lambda url: (
        f"https://www.bing.com/ck/a?!&&p=1&u=a1{urlsafe_b64encode(url.encode()).decode().rstrip('=')}"
    ),
    lambda url: f"https://r.search.yahoo.com/_ylt=A/RU={quote(url, safe='')}/RK=2/RS=x",
    lambda url: f"/url?q={quote(url, safe='')}&sa=U",
]


@pytest.mark.parametrize("wrap", WRAPPERS)
@pytest.mark.parametrize(
    "url",
    ["https://a.example/p?id=7", "https://a.example/a%20b+c?next=%2Fx", "https://a.example/é/"],
)
def test_a_wrapper_is_decoded_exactly_once(wrap, url):
    assert destination(wrap(url), PAGE) == url


@pytest.mark.parametrize(
    "url",
    [
        "https://a.example/me?u=bob",
        "https://a.example/guide/",
        "https://a.example/l/?uddg=https%3A%2F%2Fb.example",
        "https://A.example/x/../y?",
    ],
)
def test_any_other_address_is_untouched(url):
    assert destination(url, PAGE) == url


@pytest.mark.parametrize("wrap", [str, *WRAPPERS])
@pytest.mark.parametrize(
    "url",
    ["javascript:alert(1)", "https://duckduckgo.com/y.js?ad=1", "https://www.bing.com/aclick?ld=1"],
)
def test_advertisements_and_scripts_lead_nowhere(wrap, url):
    assert destination(wrap(url), PAGE) is None


@given(
    st.sampled_from(["", "https://www.bing.com/ck/a?u=a1", "//duckduckgo.com/l/?uddg="]), st.text()
)
def test_any_link_gives_a_web_address_or_none(start, rest):
    found = destination(start + rest, PAGE)
    assert found is None or is_web(found)
