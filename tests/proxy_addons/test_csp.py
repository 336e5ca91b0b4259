import base64
import hashlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proxy_addons import csp

FRAME = "https://agent.invalid/frame"
HASH = f"'sha256-{base64.b64encode(hashlib.sha256(b'go()').digest()).decode()}'"


def amended(text):
    return csp.amended(text, b"go()", FRAME)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", ""),
        ("img-src *; frame-ancestors 'none'", "img-src *; frame-ancestors 'none'"),
        ("script-src 'UNSAFE-INLINE'", "script-src 'UNSAFE-INLINE'"),
        ("script-src 'unsafe-inline' 'nonce-{{a}}'", "script-src 'unsafe-inline' 'nonce-{{a}}'"),
        ("script-src 'self';", "script-src 'self'; script-src-elem 'self' {h}"),
        ("default-src 'none'", "default-src 'none'; script-src-elem {h}; frame-src {f}"),
        ("script-src", "script-src; script-src-elem {h}"),
        (
            "script-src 'unsafe-inline' 'nonce-a'",
            "script-src 'unsafe-inline' 'nonce-a'; script-src-elem 'unsafe-inline' 'nonce-a' {h}",
        ),
        ("Script-Src-Elem a; script-src-elem b", "script-src-elem a {h}; script-src-elem b"),
        ("child-src a; frame-srcs b", "child-src a; frame-srcs b; frame-src a {f}"),
        ("frame-src a, frame-src b", "frame-src a {f}, frame-src b {f}"),
    ],
)
def test_amending(before, after):
    assert amended(before) == after.replace("{h}", HASH).replace("{f}", FRAME)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("default-src 'none'", True),
        ("sandbox ALLOW-SCRIPTS allow-same-origin", True),
        ("sandbox allow-scripts", False),
        ("img-src *, Sandbox", False),
        ("script-src ‘self’", False),
    ],
)
def test_which_policies_can_admit_us(text, expected):
    assert csp.can_admit(text) is expected


def in_effect(text, *names):
    directives = [part.split() for part in text.split(";") if part.split()]
    found = (words[1:] for name in names for words in directives if words[0].lower() == name)
    sources = next(found, None)
    return sources if sources is None else set(sources) - {"'none'"}


NAMES = "default-src script-src SCRIPT-SRC-ELEM script-src-attr frame-src child-src style-src"
SOURCES = "'none' 'self' 'unsafe-inline' 'strict-dynamic' 'nonce-a' 'sha256-a=' * a.example \\1"
directives = st.tuples(
    st.sampled_from(["", " ", "\t"]),
    st.sampled_from(NAMES.split()),
    st.lists(st.sampled_from(SOURCES.split()), max_size=4),
).map(lambda parts: parts[0] + " ".join([parts[1], *parts[2]]))


@given(st.lists(directives | st.just(""), max_size=6).map(";".join))
def test_a_policy_gains_our_two_sources_at_most_and_only_once(before):
    after = amended(before)
    assert amended(after) == after
    for name in ("script-src-attr", "script-src", "child-src", "style-src", "default-src"):
        assert in_effect(after, name) == in_effect(before, name)

    scripts = "script-src-elem", "script-src", "default-src"
    old, new = in_effect(before, *scripts), in_effect(after, *scripts)
    overrides = {"'strict-dynamic'", "'nonce-a'", "'sha256-a='"}
    is_open = old is None or ("'unsafe-inline'" in old and not old & overrides)
    assert new == (old if is_open else old | {HASH})

    frames = "frame-src", "child-src", "default-src"
    old, new = in_effect(before, *frames), in_effect(after, *frames)
    assert new == (None if old is None else old | {FRAME})
