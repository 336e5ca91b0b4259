import gzip
import statistics

import pytest

from agent.text.extraction import extract
from tests.benchmarks.extraction_pages import f1, typed_pages
from tests.support.pages import BAKING

URL = "https://a.example/item?id=7"
QUESTION = "My bicycle creaks on every climb, though the chain is new. Where should I look first?"
REPLIES = [
    *(
        f"Mine did that for {n} weeks. It was the seat post in the end, which wanted some grease."
        for n in range(2, 22)
    ),
    "pedal threads",
    "check the bottom bracket too, the cups work loose after a wet winter and then they tick",
]
POSTS = {
    "comments": "<div class='thing comment'><p class=by><a href=/u/{n}>u{n}</a></p>"
    "<div class=md><p>{text}</p></div><a href=/r/{n}>reply</a></div>",
    "answers": "<div class=answer><div class=votes>{n}</div><div class=prose><p>{text}</div></div>",
    "rows": "<table class=row><tr><td><img src=s.gif><td><div><a href=/u/{n}>u{n}</a></div><br>"
    "<div class=comment><div class=commtext>{text}</div></div></table>",
    "articles": "<article class=message><aside>Joined 20{n}</aside>"
    "<div class=w>{text}</div></article>",
    "unnamed": "<div class=x1><div class=x2><a href=/u/{n}>u{n}</a></div>"
    "<div class=x3>{text}</div></div>",
    "elements": "<x-comment><div><a href=/u/{n}>u{n}</a></div><div><p>{text}</p></div></x-comment>",
}


def site(content, head=""):
    menu = "".join(f"<li class=tab><a href=/{n}>Section {n}</a>" for n in range(30))
    return (
        f"<title>Creaking bicycle</title>{head}<nav><ul>{menu}</ul></nav>"
        f"<div id=page>{content}</div>"
        "<div class=sidebar><p>Sign up to our newsletter.</p></div><footer>Imprint</footer>"
    )


def posts(kind, texts):
    return "".join(POSTS[kind].format(n=n, text=text) for n, text in enumerate(texts))


@pytest.mark.parametrize("count", [3, len(REPLIES)])
@pytest.mark.parametrize("kind", POSTS)
def test_every_post_of_a_thread_is_kept(kind, count):
    opening = f"<h1>Creaking bicycle</h1><div class=opening><p>{QUESTION}</p></div>"
    page = extract(site(f"{opening}<div>{posts(kind, REPLIES[-count:])}</div>"), URL)
    assert [each for each in (QUESTION, *REPLIES[-count:]) if each not in page.document.text] == []
    assert not any(each in page.document.text for each in ("Section", "Imprint", "newsletter"))
    assert not page.is_link_list


def test_a_quoted_post_is_kept_once():
    quoting = f"<blockquote>{REPLIES[0]}</blockquote>{REPLIES[1]}"
    text = extract(site(posts("articles", [REPLIES[0], quoting])), URL).document.text
    assert (text.count(REPLIES[0]), text.count(REPLIES[1])) == (1, 1)


@pytest.mark.parametrize(("kind", "has_comments"), [("NewsArticle", False), ("QAPage", True)])
def test_comments_are_kept_where_the_discussion_is_the_content(kind, has_comments):
    story = "".join(f"<p>Part {n}. {BAKING[0].text}</p>" for n in range(8))
    head = f'<script type=application/ld+json>{{"@type": "{kind}"}}</script>'
    markup = site(f"<article>{story}</article>{posts('comments', REPLIES)}", head)
    text = extract(markup, URL).document.text
    assert "Part 7" in text
    assert (REPLIES[0] in text) == has_comments


def test_a_list_of_teasers_is_told_from_an_article_with_links_after_it():
    teasers = "".join(
        f"<div class=card><h2><a href=/{n}>Council votes on bridge number {n} tonight</a></h2>"
        f"<p>The plan for crossing {n} has divided the town for more than a decade now.</p></div>"
        for n in range(12)
    )
    story = "".join(f"<p>Part {n}. {BAKING[0].text}</p>" for n in range(8))
    assert extract(site(teasers), "https://a.example/local").is_link_list
    assert not extract(site(f"<article>{story}</article>{teasers}"), URL).is_link_list


def test_real_front_pages_are_told_from_pages_with_many_links(shared):
    for file in (shared / "pages" / "link-heavy").iterdir():
        is_front = "front" in file.name or "news" in file.name
        page = extract(
            gzip.decompress(file.read_bytes()), "https://a.example/" + "a" * (not is_front)
        )
        assert page.is_link_list == (is_front or "index" in file.name), file.name


def test_the_weights_fit_the_features(shared):
    """A change to the features without a new fit would scramble the model's choices."""
    pages = [page for page in typed_pages(shared) if not page.is_held_out][::8]
    scores = [f1(extract(page.html, page.url).document.text, page.text) for page in pages]
    assert statistics.mean(scores) > 0.8
