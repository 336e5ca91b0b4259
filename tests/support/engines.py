"""The engines as the played web has them: synthetic answers in each one's documented form."""

from html import escape
from urllib.parse import quote

from tests.support.pages import AGENTS_RESULTS
from tests.support.web import Reply

AGENTS = [result[1:] for result in AGENTS_RESULTS]

ADDRESSES = {
    "arxiv": "https://export.arxiv.org/api/query",
    "bing": "https://www.bing.com/search",
    "brave": "https://api.search.brave.com/res/v1/web/search",
    "duckduckgo": "https://html.duckduckgo.com/html/",
    "github": "https://api.github.com/search/repositories",
    "hackernews": "https://hn.algolia.com/api/v1/search",
    "kagi": "https://kagi.com/api/v1/search",
    "keenable": "https://api.keenable.ai/v1/search/public",
    "marginalia": "https://api2.marginalia-search.com/search",
    "mwmbl": "https://api.mwmbl.org/api/v1/search/",
    "searxng": "https://searx.example/search",
    "stackexchange": "https://api.stackexchange.com/2.3/search/advanced",
    "wikipedia": "https://en.wikipedia.org/w/api.php",
    "yahoo": "https://search.yahoo.com/search",
}


def answer(name, results):
    """The engine's reply with these results, each an (address, title, snippet)."""

    def objects(url="url", title="title", snippet="description", text=str):
        return [{url: u, title: text(t), snippet: text(s)} for u, t, s in results]

    def markup(template, link=str):
        return "".join(template.format(*map(escape, (link(u), t, s))) for u, t, s in results)

    match name:
        case "arxiv":
            entry = '<entry><link rel="alternate" href="{}"/><title>{}</title><summary>{}</summary></entry>'  # noqa: E501
            return Reply(f'<feed xmlns="http://www.w3.org/2005/Atom">{markup(entry)}</feed>')
        case "bing":
            items = markup('<li class="b_algo"><h2><a href="{}">{}</a></h2><p>{}</p></li>')
            return Reply(f'<ol id="b_results">{items or "<li class=b_no></li>"}</ol>')
        case "duckduckgo":
            items = markup(
                '<div class="web-result"><a class="result__a" href="{}">{}</a>'
                '<a class="result__snippet">{}</a></div>',
                lambda url: f"//duckduckgo.com/l/?uddg={quote(url, safe='')}&rut=1f",
            )
            return Reply(f'<div id="links">{items or "<span class=no-results></span>"}</div>')
        case "yahoo":
            items = markup(
                '<div class="algo-sr"><div class="compTitle"><a href="{}"><h3>{}</h3></a></div>'
                '<div class="compText"><p>{}</p></div></div>',
                lambda url: f"https://r.search.yahoo.com/_ylt=A/RU={quote(url, safe='')}/RK=2/RS=x",
            )
            return Reply(f'<div id="web">{items}</div>')
    mwmbl = objects(snippet="extract", text=lambda text: [{"value": text, "is_bold": False}])
    return Reply.json(
        {
            "brave": {"type": "search", "web": {"results": objects(text=escape)}},
            "github": {"items": objects("html_url", "full_name")},
            "hackernews": {"hits": objects(snippet="story_text")},
            "kagi": {"data": {"search": objects(snippet="snippet", text=escape)}},
            "keenable": {"results": objects()},
            "marginalia": {"results": objects()},
            "mwmbl": mwmbl,
            "searxng": {"results": objects(snippet="content")},
            "stackexchange": {"items": objects("link", text=escape)},
            "wikipedia": {
                "batchcomplete": "",
                "query": {"search": [{"title": t, "snippet": escape(s)} for _, t, s in results]},
            },
        }[name]
    )


def play(web, **engines):
    """Have each named engine give a list of results, or a reply. The defaults find nothing."""
    defaults = {name: [] for name in ("duckduckgo", "keenable", "mwmbl", "wikipedia")}
    for name, reply in (defaults | engines).items():
        web[ADDRESSES[name]] = answer(name, reply) if isinstance(reply, list) else reply
