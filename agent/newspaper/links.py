"""Links that the agent must not follow by itself, because following them does something."""

import re
from urllib.parse import unquote

_ACTIONS = (
    r"(log|sign)[-_ ]?(out|off|in|on|up)|(un)?subscribe|opt[-_ ]?(out|in)|delete|remove|destroy"
    r"|cancel|revoke|(de)?activate|confirm|approve|accept|reject|reset|purge|trash"
    r"|(up|down|un)?vote|(un)?like|(un)?follow|fave|flag|hide|mark[-_ ]?(as[-_ ]?)?read"
    r"|add[-_ ]?to[-_ ]?(cart|basket|wishlist)|buy|checkout|edit|reply"
    r"|abmelden|abbestellen|löschen|(se )?d[ée]connex?(ion|cter)|supprimer|cerrar[-_ ]sesi[óo]n"
)
# A verb with one more word at most: "/delete-account" acts, "/delete-a-git-branch" is an article.
_IN_PATH = re.compile(rf"[/!]([a-z]+[-_:])?({_ACTIONS})[-_]?([a-z]*|\d+)(\.\w+)?([/;]|$)", re.I)
_IN_QUERY = re.compile(
    rf"(^|[&;=])({_ACTIONS})(?![a-z])|(^|[&;])(\w*(token|nonce|csrf|sesskey)\w*|auth)=", re.I
)
_IN_TEXT = re.compile(rf"\W*((click|tap) (here )?to )?({_ACTIONS})(\W+\w+){{0,3}}\W*", re.I)
_NOT_A_PAGE = re.compile(
    r"\.(zip|gz|xz|bz2|7z|tar|rar|exe|msi|dmg|deb|rpm|apk|iso|jpe?g|png|gif|webp|svg|mp[34]|mkv"
    r"|webm|mov|ogg|wav|css|js|json|xml|rss|atom)$",
    re.I,
)


def acts(url: str, text: str = "") -> bool:
    """Whether a link might sign out, delete, unsubscribe, vote or buy. In doubt, it does."""
    path, query = _path_and_query(url)
    return bool(_IN_PATH.search(path) or _IN_QUERY.search(query) or _IN_TEXT.fullmatch(text))


def is_download(url: str) -> bool:
    return bool(_NOT_A_PAGE.search(_path_and_query(url)[0]))


def _path_and_query(url: str) -> tuple[str, str]:
    address, _, query = url.partition("#")[0].partition("?")
    return unquote("/" + "".join(address.split("/", 3)[3:])), unquote(query)
