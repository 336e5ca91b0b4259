"""Which hosts are left encrypted, and which addresses are never learned from."""

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path

from agent.addresses import host_of, is_private_host, normal_host, path_of, within_any
from agent.config import Privacy

# No list can name every bank, so each label of a host is also tried against these.
_SENSITIVE_LABEL = re.compile(
    r"(.*-)?("
    r"(?!(world|bur|data|gen|drug|food|bio|seed|south|river)bank|bank(sy|rate|rupt))"
    r"(.*(bank|banking|banca|banco|banque|creditunion|sparkasse)"
    r"|(bank|banco|banque|sparkasse).*)"
    r"|barclays|bbva|hsbc|nordea|paypal|raiffeisen|santander|unicredit"  # In many countries.
    r"|pay|payments?|checkout|billing|wallet|(web|e)?mail\d*|owa|inbox|chat"
    r"|log[io]n\d*|sign-?in|o?auth\d*|sso|idp|adfs|(my)?accounts?|secure\d*|passwords?|vault"
    r"|mychart.*|myhealth.*|patients?(portal|access)?"
    r")(-.*)?"
)
_NOT_SENSITIVE = ("mail-archive.com", "mail.python.org")
_SENSITIVE_PATH = re.compile(
    r"[/!](log[-_]?(in|on|out|off)|sign[-_]?(in|on|up|out)|wp-(login|admin)|register|o?auth2?"
    r"|authori[sz]e|sso|saml2?|2fa|mfa|(reset|forgot|change)[-_]?password|password[-_]?reset"
    r"|(confirm|verify)[-_]?(email|account)|reset(?=/[^/]+/[^/])"
    r"|password|verify|magic[-_]?link|unsubscribe|check[-_]?outs?|cart|basket"
    r"|payments?|billing|(my[-_]?)?account|inbox|webmail)(\.\w+)?([/;?#]|$)",
    re.IGNORECASE,
)
# Private pages of sites that are otherwise public. Deeper in a path, these words are subjects.
_PERSONAL_PATH = re.compile(
    r"(/\w\w?)?/(messag(es?|ing)|chats?|direct|mail|owa|roundcube|mychart|settings"
    r"|your-(account|orders))(/|$)",
    re.IGNORECASE,
)
# After one of these, those words are subjects: /wiki/Password is an article.
_ARTICLE_PATH = re.compile(r"/(wiki|docs?|tags?|topics?)/")


def may_decrypt(host: str, privacy: Privacy) -> bool:
    return _host_exclusion(normal_host(host), privacy) is None


def exclusion(url: str, privacy: Privacy) -> str | None:
    """Why this address is not learned from, or None if it may be."""
    if not (host := host_of(url)):
        return "not a web address"
    if reason := _host_exclusion(host, privacy):
        return reason
    if within_any(host, privacy.always):
        return None
    path = _ARTICLE_PATH.split(path_of(url), maxsplit=1)[0]
    if _SENSITIVE_PATH.search(path):
        return "sign-in or checkout address"
    return "messages or personal page" if _PERSONAL_PATH.match(path) else None


def _host_exclusion(host: str, privacy: Privacy) -> str | None:
    if within_any(host, privacy.never):
        return "excluded site"
    if within_any(host, privacy.always):
        return None
    if privacy.allow_list:
        return "not on the allow-list"
    if is_private_host(host):
        return "private address"
    return "sensitive site" if _is_sensitive(host) else None


@lru_cache(maxsize=4096)
def _is_sensitive(host: str) -> bool:
    labels = host.split(".")
    if within_any(host, _NOT_SENSITIVE):
        return False
    return any(
        _SENSITIVE_LABEL.fullmatch(label) or ".".join(labels[index:]) in _sensitive_hosts()
        for index, label in enumerate(labels)
    )


@cache
def _sensitive_hosts() -> frozenset[str]:
    kinds = tomllib.loads(Path(__file__).with_name("sensitive_hosts.toml").read_text("utf-8"))
    return frozenset(host for hosts in kinds.values() for host in hosts.split())
