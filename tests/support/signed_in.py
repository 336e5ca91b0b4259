"""Made-up pages that need a sign-in: private ones, and published ones that look much the same."""

import json
from html import escape

from tests.support.pages import ASTRONOMY, BAKING, SOFTWARE, TRAVEL

SIGN_OUT = '<nav><a href="/">Home</a> <a href="/session/end">Sign out</a></nav>'
SIGN_IN = '<nav><a href="/">Home</a> <a href="/session/new">Sign in</a></nav>'
SECRET = "marzipan"  # In the text of every private page.
NOTE = f"Only Ines knows about the {SECRET} matter, which was settled on Tuesday after a long talk."
LONG_NOTE = f"{NOTE} " + " ".join(each.text for each in TRAVEL)


def page(title, text, head="", before=SIGN_OUT, body=""):
    return (
        f'<!doctype html><html lang="en"><head><title>{escape(title)}</title>{head}</head>'
        f"<body {body}>{before}<main><h1>{escape(title)}</h1><p>{text}</p></main></body></html>"
    )


def tags(url, title, description="", site=""):
    fields = {"url": url, "title": title, "description": description, "site_name": site}
    shared = (f'<meta property="og:{k}" content="{escape(v)}">' for k, v in fields.items() if v)
    return f'<link rel="canonical" href="{url}">{"".join(shared)}'


def json_ld(kind):
    return f'<script type="application/ld+json">{json.dumps({"@type": kind})}</script>'


def tagged(url, title, extra="", head="", text=LONG_NOTE, site="", **options):
    """A page whose tags are all its own, as a public page's would be."""
    options["before"] = options.get("before", SIGN_OUT) + extra
    return url, page(title, text, tags(url, title, text[:90], site) + head, **options)


def site_tags(host):
    slogan = "Everything your company needs, gathered neatly in one friendly place"
    return tags(f"https://{host}/", "Acme Cloud", slogan, "Acme Cloud") + json_ld("Organization")


def repository(is_public):
    return f'<meta name="octolytics-dimension-repository_public" content="{is_public}">'.lower()


PRIVATE = {
    "payslip": (
        "https://people.example/d/77",
        page("March", f"{NOTE} DE89 3704 0044 0532 0130 00"),
    ),
    "lab result": ("https://clinic.example/r/5", page("Ferritin and iron", LONG_NOTE)),
    "wiki": ("https://handbook.example/wiki/Redundancies", page("Planned redundancies", LONG_NOTE)),
    "wiki with no sign-out": ("https://kb.example/docs/oncall", page("Rota", LONG_NOTE, before="")),
    "wiki that links to a sign-in": (
        "https://team.example/p/vpn",
        page("The VPN", f'{LONG_NOTE} <a href="https://vpn.example/">Log in</a>', before=""),
    ),
    "one-time secret": ("https://once.example/s/k2", page("Shown once", NOTE, before="")),
    "dating, with the site's tags": (
        "https://hearts.example/with/tom",
        page("Tom from Leeds", LONG_NOTE, site_tags("hearts.example")),
    ),
    "the site's tags and no sign-out": (
        "https://crm.example/people/9",
        page("Ines Duarte", LONG_NOTE, site_tags("crm.example"), before=""),
    ),
    "dashboard": (
        "https://desk.example/",
        page("Hello Ines", LONG_NOTE, site_tags("desk.example")),
    ),
    "one script for all pages": (
        "https://portal.example/index.php?view=4",
        page("Case notes", LONG_NOTE, '<link rel="canonical" href="/index.php">'),
    ),
    "German": (
        "https://kasse.example/bescheid/3",
        page("Ihr Bescheid", LONG_NOTE, json_ld("WebPage"), before="<button>Abmelden</button>"),
    ),
    "orders": tagged("https://store.example/purchases", "Your orders", head=json_ld("Product")),
    "statement": tagged(
        "https://power.example/b/2", "March", text=f"{NOTE} GB82WEST12345698765432"
    ),
    "GitHub": tagged(
        "https://github.com/acme/infra/blob/main/.env", ".env", head=repository(False)
    ),
    "GitHub, unmarked": tagged("https://github.com/acme/plans", "acme/plans: The next year"),
    "GitLab": tagged("https://gitlab.com/acme/ops/-/issues/4", "Rotate the keys"),
    "a company's GitLab": tagged("https://src.example/acme/ops", "Acme / Ops", site="GitLab"),
    "an unknown code host": tagged("https://forge.example/acme/ops/pulls/4", "Rotate the keys"),
    "a labelled repository": tagged(
        "https://hub.example/acme/ops", "acme/ops", '<span class="label">Private</span>'
    ),
    "Facebook": tagged("https://www.facebook.com/ines/posts/12", "Ines Duarte wrote"),
    "Instagram": tagged("https://www.instagram.com/p/Cx1/", "Ines on Instagram"),
    "a protected account": tagged(
        "https://x.com/ines/status/12", "Ines on X", '<svg aria-label="Protected account"></svg>'
    ),
    "a private subreddit": tagged(
        "https://old.reddit.com/r/us/comments/1/a/", "Our news", '<p data-subreddit-type="private">'
    ),
    "a post for followers": tagged(
        "https://toots.example/@ines/12",
        "Ines wrote",
        '<a href="/@ines/12"><svg><title>Followers only</title></svg> 2h</a>',
    ),
    "a post for friends": tagged(
        "https://pals.example/post/12",
        "Ines wrote",
        "<small>Shared with your friends</small>",
        json_ld("SocialMediaPosting"),
    ),
    "a forum's private message": tagged(
        "https://talk.example/t/hello/12", "Hello there", body='class="archetype-private_message"'
    ),
    "Perplexity": tagged("https://www.perplexity.ai/thread/rash", "Is this rash serious"),
    "an unknown assistant": tagged(
        "https://helper.example/c/6f1c9a2e-44b7-4d0a-9c3e-8b5f7a1d2e90", "Is this rash serious"
    ),
    "an assistant by its markup": tagged(
        "https://muse.example/talk/rash", "About a rash", '<p data-message-author-role="user">'
    ),
    "an unknown network": tagged("https://chirp.example/@ines/1204", "Ines wrote"),
    "a log-in form held in reserve": (
        "https://tasks.example/list/3",
        page("This week", LONG_NOTE, before="<div hidden><button>Log in</button></div>"),
    ),
    "a ticket": tagged("https://acme.atlassian.net/browse/HR-4", "Complaint about a manager"),
}

_STORY = SOFTWARE[0]
PUBLISHED = {
    "canonical link": (
        "https://paper.example/plans",
        page(_STORY.title, _STORY.text, '<link rel="canonical" href="/plans">'),
    ),
    "Open Graph": (
        "https://daily.example/plans",
        page(_STORY.title, _STORY.text, f'<meta property="og:title" content="{_STORY.title}">'),
    ),
    "JSON-LD": ("https://post.example/plans", page("Plans", _STORY.text, json_ld("NewsArticle"))),
    "not signed in": ("https://board.example/t/1", page("Rye", BAKING[0].text, before=SIGN_IN)),
    "a forum with a link to private messages": tagged(
        "https://bakers.example/t/rye/2",
        "Rye",
        "<a href=/pm>Private message</a>",
        text=BAKING[1].text,
    ),
    "a public repository": tagged(
        "https://github.com/acme/billing/pull/1",
        "Round up",
        head=repository(True),
        text=_STORY.text,
    ),
    "a public post": tagged("https://x.com/nasa/status/12", "NASA on X", text=ASTRONOMY[0].text),
}
