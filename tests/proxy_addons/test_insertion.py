import codecs
import gzip
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent import page_scripts
from proxy_addons.insertion import LONGEST_HEAD, Inserter
from proxy_addons.markup import LONGEST_TAG

OURS = b"<script>go()</script>"


def through(document, cuts=(), has_charset=True, amend=lambda policy: policy):
    inserter = Inserter(b"<script>go()</script>", amend, has_charset=has_charset)
    edges = [0, *sorted(cut for cut in cuts if cut < len(document)), len(document)]
    chunks = [inserter.feed(document[start:end]) for start, end in pairwise(edges)]
    return b"".join(chunks) + inserter.finish()


def check(marked, **options):
    """`|` marks where the script belongs, however the document is cut."""
    document, expected = marked.replace(b"|", b""), marked.replace(b"|", OURS)
    assert through(document, range(len(document)), **options) == expected
    for cut in range(len(document)):
        assert through(document, [cut], **options) == expected


@pytest.mark.parametrize(
    "marked",
    [
        b'<!doctype html><html><head>|<script>t="<body>"</script></head><body>',
        b'<!DOCTYPE html>|<meta http-equiv="refresh" content="9">',
        codecs.BOM_UTF8 + b"\n<!-- <head> --> <!doctype html>\n<HTML lang=en>\n<HEAD\n>|\n",
        b'<?xml version="1.0"?><!DOCTYPE html PUBLIC "a" "b"><html a=">" b=\'>\'><head c=d/>|x',
        b"<!--><!---><!-- -- > --!><!doctype html>|<header>",
        b"<!--[if IE]><html><![endif]--><![if !IE]><html><![endif]> |<body>",
        b"<!doctype html><html>|<frameset>",
        b"</div><!-- a --><html><head lang=en>|",
        b"|Bare text",
        b"|< not a tag",
        b"<!-- never closed <html><head>",
        b'<html lang="never closed><head>',
        "<html><head>".encode("utf-16"),
        codecs.BOM_UTF16_BE + "<html><head>".encode("utf-16-be"),
        "<html><head>".encode("utf-16-le"),
        b"",
    ],
)
def test_the_script_follows_the_prologue(marked):
    check(marked)


@pytest.mark.parametrize(
    "marked",
    [
        b"<!doctype html><head><!--" + b"-x" * 480 + b"--><meta charset=utf-8>|caff\xc3\xa8",
        b'<head><title>a</title><META HTTP-EQUIV=Content-Type CONTENT="text/html;charset=gbk">|',
        b"<head><title><meta charset=a></title><meta name=charset content=charset>|</head>",
        b'<head><script>t="<body>"</script><style>a{content:"<p>"}</style>|<body>',
        b'<head><script><!--\nwrite("<script></script><p>")//--></script>|<p>',
        b"<head><script><!--></script><noscript><img></noscript>|<template>",
        b'<!doctype html><meta http-equiv="refresh" content="9">|',
        b"<head><link></link><meta name=a></meta><meta charset=gbk>|",
        b"<head>|</html><frameset>",
        b"<head><title>never closed",
        codecs.BOM_UTF8 + b"<head>|<meta charset=gbk>",
    ],
)
def test_without_a_charset_header_it_follows_the_charset_tag_or_ends_the_head(marked):
    check(marked, has_charset=False)


def test_a_charset_tag_in_the_body_is_repeated_only_if_a_browser_would_have_seen_it():
    near = b"<body><!-- <meta charset=a> --><p>Hello<meta charset=gbk>"
    assert through(near, has_charset=False) == b"<meta charset=gbk>" + OURS + near
    far = b"<body>" + b"x" * 1024 + b"<meta charset=gbk>"
    assert through(far, has_charset=False) == OURS + far


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"content='a &#39;b&#39;'", b"content=\"a 'b'; ours\""),
        (b'CONTENT = "a&amp;b" content=c', b'CONTENT = "a&amp;b; ours" content=c'),
        (b"content=a", b'content="a; ours"'),
        (b'content="caff\xe8"', b'content="caff\xe8"'),
    ],
)
def test_a_policy_in_the_head_is_amended_and_a_quoted_one_is_not(before, after):
    tag = b"<meta %b http-equiv=Content-Security-Policy>"
    decoys = b"<script>'%b'</script><!--%b--></head>" % (tag % before, tag % before)
    document = b"<head>" + decoys + tag % before + b"<p>" + tag % before
    expected = b"<head>" + OURS + decoys + tag % after + b"<p>" + tag % before
    for cut in range(len(document)):
        assert through(document, [cut], amend=lambda policy: f"{policy}; ours") == expected


@pytest.mark.parametrize(
    "before",
    [
        b"<link></link>",
        b"</template><template><p>Text<template></head></template><body>%(inert)b</template>",
    ],
)
def test_a_stray_end_tag_or_a_template_does_not_hide_a_policy(before):
    tag = b'<meta http-equiv="Content-Security-Policy" content="%b">'
    before %= {b"inert": tag % b"b"}
    output = through(b"<head>" + before + tag % b"a", amend=str.upper)
    assert output == b"<head>" + OURS + before + tag % b"A"


def test_the_head_is_passed_on_without_waiting_for_the_body():
    inserter = Inserter(b"<script>go()</script>", str, has_charset=False)
    assert inserter.feed(b"<head><link href=a.css>") == b"<head><link href=a.css>"
    assert inserter.feed(b"<body><h1>Wait") == OURS + b"<body><h1>Wait"


@pytest.mark.parametrize("opening", [b"<html a='", b"<head><link a='", b"<!--", b"<head><script>"])
def test_little_is_ever_held_back(opening):
    inserter = Inserter(b"<script>go()</script>", str, has_charset=False)
    chunks = [opening, *[b"x" * 10_000] * (LONGEST_HEAD // 9000)]
    output = []
    for chunk in chunks:
        output.append(inserter.feed(chunk))
        assert len(inserter.held) <= LONGEST_TAG
    assert b"".join(output).replace(OURS, b"") == b"".join(chunks)


PIECES = [
    *b"< > / ! - -- --> <!-- <!doctype <? = ' \" <html <head <body </head> <p> x".split(),
    *b"<script> </script> </script <title> </title> <style> </style> <link <meta".split(),
    *b"<template> </template>".split(),
    *[b" ", b"\n", b"\xe8", b"\x00", codecs.BOM_UTF8],
]


@given(
    st.lists(st.sampled_from(PIECES), max_size=30).map(b"".join),
    st.lists(st.integers(0, 120)),
    st.booleans(),
)
def test_any_markup_in_any_chunks_gains_the_script_at_most_and_in_one_place(
    document, cuts, has_charset
):
    whole = through(document, has_charset=has_charset)
    assert whole.replace(OURS, b"", 1) == document
    assert through(document, cuts, has_charset) == whole


def test_the_real_script_holds_nothing_that_a_parser_or_a_charset_scan_reacts_to():
    assert not [
        word for word in (b"<!--", b"</script", b"<meta") if word in page_scripts.SCRIPT.lower()
    ]


def test_every_real_page_but_those_in_utf_16_gets_the_script(shared):
    for file in sorted(shared.glob("pages/*/*.html*")):
        document = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
        for has_charset in (True, False):
            output = through(document, range(0, len(document), 1400), has_charset)
            assert output.count(OURS) == ("UTF-16" not in file.name), file.name
            assert output.replace(OURS, b"") == document, file.name
