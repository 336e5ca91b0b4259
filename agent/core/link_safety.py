"""Links that the agent must not follow by itself, because following them does something."""

import re
from urllib.parse import unquote

# An action has a short name, and an article about it a long one: "/delete-my-account" against
# "/how-to-delete-a-git-branch". Each key is the most words that a name may have to match.
_ACTIONS = {
    5: re.compile(
        r"\b((log|sign) ?(out|off)|unsub(scribe)?|opt ?out|delete|remove|destroy|deactivate|revoke"
        r"|add ?to ?(cart|basket|wishlist)|mark (all )?(as )?read"
        r"|abmelden|abbestellen|löschen|d[ée]conne(xion|cter)|supprimer|cerrar sesi[óo]n)"
    ),
    2: re.compile(
        r"\b((log|sign) ?(in|on|up)|subscribe|cancel|activate|confirm|approve|accept|reject|reset"
        r"|purge|trash|del|(up|down|un)?vote|(un)?like|(un)?follow|fave|flag|hide|buy|checkout"
        r"|edit|reply)\b"
    ),
}
# Sites protect the links that act with a secret.
_SECRET = re.compile(r"(^|[&;])(\w*(token|nonce|csrf|sesskey)\w*|auth)=", re.IGNORECASE)
_WORD = re.compile(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+")  # Also in camelCase.
_NOT_A_PAGE = re.compile(
    r"\.(zip|gz|xz|bz2|7z|tar|rar|exe|msi|dmg|deb|rpm|apk|iso|jpe?g|png|gif|webp|svg|mp[34]|mkv"
    r"|webm|mov|ogg|wav|css|js|json|xml|rss|atom)$",
    re.IGNORECASE,
)


def may_change_state(url: str, text: str = "") -> bool:
    """Whether a link might sign out, delete, unsubscribe, vote or buy. When in doubt, say yes."""
    path, query = _path_and_query(url)
    names = [text, *re.split(r"[/.;&=]", f"{path}&{query}")]
    return bool(_SECRET.search(query)) or any(map(_names_an_action, names))


def is_download(url: str) -> bool:
    return bool(_NOT_A_PAGE.search(_path_and_query(url)[0]))


def _names_an_action(name: str) -> bool:
    words = _WORD.findall(name)
    phrase = " ".join(words).lower()
    return any(len(words) <= most and action.search(phrase) for most, action in _ACTIONS.items())


def _path_and_query(url: str) -> tuple[str, str]:
    address, _, query = url.partition("#")[0].partition("?")
    return unquote("".join(address.split("/", 3)[3:])), unquote(query)
