"""What a page's markup shows about who it is for. `publication.py` decides from these facts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from lxml.html import HtmlElement

LONGEST_LABEL = 100
LONGEST_TAG = 2000
MOST_HEADINGS = 3
MOST_TYPES = 1000

_SIGN_OUT = re.compile(
    r"(sign|log)[ -]?(me )?(out|off)( ?[(\[].*|( of)? (?-i:[A-Z])\w+( (?-i:[A-Z])\w+)?| \S+@\S+)?"
    r"|abmelden|ausloggen|(se )?déconne(xion|cter)|cerrar sesión|sair"
    r"|terminar sessão|esci|disconnetti|uitloggen|afmelden|logga ut|log ud|wyloguj( się)?|выйти"
    r"|выход|çıkış( yap)?|ログアウト|退出(登录)?|登出|로그아웃",
    re.IGNORECASE,
)
_SIGN_OUT_ADDRESS = re.compile(r"[/=](sign|log)[-_]?(out|off)(\.\w+)?([/?&#]|$)", re.IGNORECASE)
SIGN_IN_WORDS = (
    r"(sign|log)[ -]?(in|on)|anmelden|einloggen|(se )?conne(xion|cter)|iniciar sesión|entrar|accedi"
    r"|inloggen|logga in|zaloguj( się)?|войти|вход|giriş( yap)?|ログイン|登录|로그인"
)
_SIGN_IN = re.compile(rf"({SIGN_IN_WORDS})( ?(/|or|\|) ?(sign ?up|register|join))?", re.IGNORECASE)

_THING = (
    "(repo(sitory)?|project|gist|snippet|group|community|forum|channel|account|profile|post|mention"
    "|message|conversation|chat|thread|topic|note|document|page|board|list|playlist|video|album"
    "|workspace|space|issue|story)"
)
_CIRCLE = (
    r"(your |my |their |\S+[’']s |approved |close |group |team )?"
    "(friends|followers|connections|members|you|me|team|staff|employees|people you \\w+)"
)
_SMALL_AUDIENCE = re.compile(
    rf"(private|internal|confidential|secret|unlisted)( {_THING}| archive| template)?"
    rf"|(protected|locked) (account|profile|posts|tweets)|direct message|close friends|only me"
    rf"|(for )?(internal use|{_CIRCLE})[ -]only|(only visible|visible only|visible) to {_CIRCLE}.*"
    rf"|only {_CIRCLE} can (see|view|read).*|shared with:? (only )?{_CIRCLE}( only)?"
    rf"|(this|these) {_THING}s? (is|are) (private|protected|confidential).*"
    rf"|(visibility|audience|privacy): (private|{_CIRCLE})"
    r"|(private|internal) - the (project|group).*"
    r"|privat|privée?|privad[oa]|vertraulich|confidentiel|非公開|私有",
    re.IGNORECASE,
)
_PUBLIC_AUDIENCE = re.compile(
    rf"(shared with:? )?public( {_THING}| archive| template)?|public - the (project|group).*"
    r"|visible to (anyone|everyone).*",
    re.IGNORECASE,
)
# The same, as sites tell their own scripts: <meta name="...repository_public" content="false">.
_AUDIENCE_SETTING = re.compile(r"(.*[-_:.])?(visibility|audience|privacy|subreddit-?type)")
_AUDIENCE_SWITCH = re.compile(r"(?:.*[-_:.])?(?:is)?(public|private)")
_SMALL_SETTINGS = ("private", "internal", "direct", "friends", "followers", "members", "secret")
_USER_TAGS = ("user-login", "ajs-remote-user")  # Empty for a guest.
_SIGNED_IN_BODY = re.compile(r"(^|\s)(is-|user-)?(logged|signed)[-_]?in(\s|$)")
_PRIVATE_BODY = re.compile(r"private[-_](message|topic|page|post)|\bstatus-(private|draft)\b")

# A word such as "Private" in these is a choice, a place or a subject, and not about this page.
_NOT_A_LABEL = (
    "a", "button", "label", "select", "nav", "footer", "code", "pre", "td", "th", "dd", "script",
    "style", "template", "dialog",
)  # fmt: skip
_BESIDE_TAGS = ("nav", "aside", "header", "footer")
_BESIDE = re.compile(
    r"side-?bar|header|footer|masthead|navbar|top-?bar|widget|banner|complementary", re.IGNORECASE
)
_HIDDEN = re.compile(
    r"hidden|\bhide\b|d-none|modal|popup|popover|dropdown|drawer|off-?canvas|collapse|dialog|menu",
    re.IGNORECASE,
)
# Such a class hides at every width, unless a later one shows the element again on wide screens.
_HIDING_CLASS = re.compile(
    r"(^|\s)(hidden|hide|d-none|is-hidden)(\s|$)(?!.*\b(sm|md|lg|xl)[-:])|modal"
)
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_TEAM_WIKI = re.compile(r"confluence|dokuwiki|xwiki|bookstack|wiki\.js|outline", re.IGNORECASE)
_SCHEMA_TYPE = re.compile(r'"@type"\s*:\s*\[?\s*"(?:https?://schema\.org/)?(\w+)')

TELLING_TEXT = "|".join(
    [
        *(each.pattern for each in (_SIGN_OUT, _SIGN_IN, _SMALL_AUDIENCE, _PUBLIC_AUDIENCE)),
        *_SMALL_SETTINGS,
        "true|false",
    ]
)
"""The whole texts and values that are signs. The extension masks all others in a skeleton."""
TELLING_PART = _SIGN_OUT_ADDRESS.pattern

type Audience = Literal["public", "private", "unstated"]


@dataclass(frozen=True)
class Signs:
    noindex: bool = False
    card_field: bool = False
    password_field: Literal["none", "beside", "with name", "alone"] = "none"
    """Hidden ones do not count. In the content, a log-in box also asks for a name."""

    offers_sign_in: bool = False
    is_signed_in: bool = False  # It offers signing out, or says so to its own styles.
    audience: Audience = "unstated"
    is_conversation: bool = False  # With an assistant.
    is_team_wiki: bool = False  # Made by software that tags a closed wiki as it does an open one.
    software: str = ""  # All that the page says of the site and the program behind it.

    headings: tuple[str, ...] = ()
    own_addresses: tuple[str, ...] = ()  # The canonical link and `og:url`, as written.
    shared_title: str = ""
    description: str = ""
    schema_types: frozenset[str] = frozenset()


def signs_of(tree: HtmlElement) -> Signs:
    """Needs the tree before scripts and icons are removed from it."""
    meta = {
        (each.get("property") or each.get("name") or "").lower(): each.get("content", "").strip()[
            :LONGEST_TAG
        ]
        for each in tree.iter("meta")
    }
    robots = " ".join(
        each.get("content", "")
        for each in tree.iter("meta")
        if each.get("name", "").lower() == "robots"
    )
    directives = set(re.findall(r"[\w:-]+", robots.lower().replace(": ", ":")))
    canonical = tree.xpath("//link[translate(@rel, 'CANOIL', 'canoil') = 'canonical']/@href")[:1]
    controls = list(tree.iter("a", "button", "form", "input")) + tree.xpath("//*[@role='menuitem']")
    return Signs(
        noindex=bool(directives & {"noindex", "none"}),
        card_field=any(
            "cc-" in field.get("autocomplete", "").lower() and _place(field) == "content"
            for field in tree.iter("input")
        ),
        password_field=_password_field(tree),
        offers_sign_in=any(map(_signs_in, controls)),
        is_signed_in=any(map(_signs_out, controls))
        or any(map(meta.get, _USER_TAGS))
        or bool(_SIGNED_IN_BODY.search(_page_classes(tree))),
        audience=_audience(tree, meta),
        is_conversation=tree.xpath("boolean(//@data-message-author-role)"),
        is_team_wiki="confluence-base-url" in meta
        or any(_TEAM_WIKI.match(meta.get(name, "")) for name in ("generator", "application-name")),
        software=" ".join(meta.get(name, "") for name in ("og:site_name", "generator", "author")),
        headings=tuple(_label(each, 300) for each in islice(tree.iter("h1"), MOST_HEADINGS)),
        own_addresses=tuple(str(each).strip() for each in [*canonical, meta.get("og:url")] if each),
        shared_title=meta.get("og:title") or meta.get("twitter:title", ""),
        description=meta.get("og:description") or meta.get("description", ""),
        schema_types=frozenset(islice(_schema_types(tree), MOST_TYPES)),
    )


def _page_classes(tree: HtmlElement) -> str:
    return " ".join(tree.xpath("/html/@class | //body/@class"))


def _label(element: HtmlElement, longest: int = LONGEST_LABEL) -> str:
    return " ".join("".join(islice(element.itertext(), 20)).split())[:longest]


def _names(control: HtmlElement) -> Iterator[str]:
    if control.tag != "form":
        yield _label(control).strip(" []|»›→")
        yield from (control.get(name, "").strip() for name in ("aria-label", "title", "value"))


def _signs_out(control: HtmlElement) -> bool:
    address = control.get("href") or control.get("action") or ""
    return bool(_SIGN_OUT_ADDRESS.search(address)) or any(map(_SIGN_OUT.fullmatch, _names(control)))


def _signs_in(control: HtmlElement) -> bool:
    """Not in the text, which may point to another site's sign-in, nor in a form held in reserve."""
    if not any(map(_SIGN_IN.fullmatch, _names(control))):
        return False
    return not any(
        each.tag in ("article", "main")
        or _is_hidden(each)
        or _HIDING_CLASS.search(each.get("class", "")[:LONGEST_TAG])
        for each in (control, *control.iterancestors())
        if each.tag not in ("html", "body")
    )


def _is_hidden(element: HtmlElement) -> bool:
    return bool(
        element.tag == "template"
        or (element.tag in ("dialog", "details") and element.get("open") is None)
        or element.get("hidden") is not None
        or element.get("aria-hidden") == "true"
        or _HIDING_STYLE.search(element.get("style", ""))
    )


def _place(field: HtmlElement) -> Literal["hidden", "beside", "content"]:
    """As far as the markup tells. The classes of the body describe the layout, not the field."""
    around = [each for each in (field, *field.iterancestors()) if each.tag not in ("html", "body")]
    names = " ".join(each.get(name, "") for each in around for name in ("class", "id", "role"))
    if _HIDDEN.search(names.replace("overflow-hidden", "")) or any(map(_is_hidden, around)):
        return "hidden"
    is_beside = _BESIDE.search(names) or any(each.tag in _BESIDE_TAGS for each in around)
    return "beside" if is_beside else "content"


def _password_field(tree: HtmlElement) -> Literal["none", "beside", "with name", "alone"]:
    places, has_name = set(), False
    for field in tree.iter("input"):
        kind = field.get("type", "text").strip().lower()
        if kind == "password" or "password" in field.get("autocomplete", "").lower():
            places.add(place := _place(field))
            if place == "content":
                return "with name" if has_name else "alone"
        elif kind != "hidden":
            has_name = kind in ("text", "email", "tel")
    return "beside" if "beside" in places else "none"


def _audience(tree: HtmlElement, meta: dict[str, str]) -> Audience:
    """Where a page names several audiences, the smallest holds."""
    found: set[Audience] = {_setting(name, value) for name, value in meta.items()}
    if _PRIVATE_BODY.search(_page_classes(tree)):
        return "private"
    for element in tree.iterfind("body//*"):
        for name, value in element.items():
            # A bare `data-private` only hides an element from session recorders.
            if name.startswith(("data-", "subreddit")) and name != "data-private":
                found.add(_setting(name, value))
        is_control = element.tag in _NOT_A_LABEL
        # An icon's label counts inside a link too, as on the date of a post.
        if not is_control:
            found.update(_stated(element.get(name)) for name in ("aria-label", "title", "alt"))
        if not is_control and (stated := _stated(element.text)) != "unstated":
            is_whole = _label(element) == " ".join(element.text.split())
            is_apart = not (element.tail or "").strip()
            is_in_control = next(element.iterancestors(*_NOT_A_LABEL), None) is not None
            if element.tag == "title" or (is_whole and is_apart and not is_in_control):
                found.add(stated)
    return "private" if "private" in found else "public" if "public" in found else "unstated"


def _stated(text: str | None) -> Audience:
    if not text or len(text := text.strip(" \t\r\n.·•()[]🔒")) > LONGEST_LABEL:
        return "unstated"
    if _SMALL_AUDIENCE.fullmatch(text):
        return "private"
    return "public" if _PUBLIC_AUDIENCE.fullmatch(text) else "unstated"


def _setting(name: str, value: str) -> Audience:
    if len(value) > LONGEST_LABEL or len(name) > LONGEST_LABEL:
        return "unstated"
    value = value.lower()
    if value in ("true", "false") and (switch := _AUDIENCE_SWITCH.fullmatch(name)):
        if switch[1] == "public":
            return "public" if value == "true" else "private"
        return "private" if value == "true" else "unstated"
    if value in ("public", *_SMALL_SETTINGS) and _AUDIENCE_SETTING.fullmatch(name):
        return "public" if value == "public" else "private"
    return "unstated"


def _schema_types(tree: HtmlElement) -> Iterator[str]:
    """By pattern, since much JSON-LD is not valid JSON."""
    for script in tree.xpath("//script[contains(@type, 'ld+json')]"):
        yield from _SCHEMA_TYPE.findall(script.text or "")
    for address in tree.xpath("//@itemtype"):
        yield str(address).rpartition("/")[2]
