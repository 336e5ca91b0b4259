"""Amending a Content-Security-Policy to admit our script and its frames, and nothing else."""

import base64
import hashlib
import re
from functools import cache

HEADER = "Content-Security-Policy"

# Each directive is followed by its fallbacks, in the order in which browsers try them.
_FOR_SCRIPTS = ("script-src-elem", "script-src", "default-src")
_FOR_FRAMES = ("frame-src", "child-src", "default-src")

_WORD = re.compile(r"[^\t\n\f\r ]+")
_PLAIN = re.compile(r"[\t\n\f\r -~]*")
_OVERRIDES_UNSAFE_INLINE = re.compile(
    r"'(strict-dynamic|(nonce|sha256|sha384|sha512)-[\w+/-]+={0,2})'", re.IGNORECASE | re.ASCII
)


def amended(policies: str, script: bytes, frame: str) -> str:
    """A header's comma-separated policies, each allowing that inline script and that frame.

    >>> amended("img-src *; frame-src 'none'", b"go()", "https://a.example/frame")
    'img-src *; frame-src https://a.example/frame'
    """
    return ",".join(_amended(policy, script, frame) for policy in policies.split(","))


def can_admit(policies: str) -> bool:
    """Whether amending is safe and useful.

    A sandbox cannot be lifted for our script alone, and browsers disagree on how to parse a policy
    with control or non-ASCII characters.
    """
    sandboxes = (_directives(policy).get("sandbox") for policy in policies.lower().split(","))
    return bool(_PLAIN.fullmatch(policies)) and all(
        flags is None or {"allow-scripts", "allow-same-origin"} <= set(flags) for flags in sandboxes
    )


def _amended(policy: str, script: bytes, frame: str) -> str:
    directives = _directives(policy)
    scripts = _sources(directives, _FOR_SCRIPTS)
    # Any hash would switch 'unsafe-inline' off, and the site's own inline scripts with it.
    if scripts is not None and not _allows_inline(scripts):
        policy = _allowing(policy, _FOR_SCRIPTS[0], scripts, hash_source(script))
    if (frames := _sources(directives, _FOR_FRAMES)) is not None:
        policy = _allowing(policy, _FOR_FRAMES[0], frames, frame)
    return policy


def _directives(policy: str) -> dict[str, list[str]]:
    directives: dict[str, list[str]] = {}
    for directive in policy.split(";"):
        if words := _WORD.findall(directive):
            directives.setdefault(words[0].lower(), words[1:])  # Browsers ignore a repetition.
    return directives


def _sources(directives: dict[str, list[str]], names: tuple[str, ...]) -> list[str] | None:
    return next((directives[name] for name in names if name in directives), None)


def _allows_inline(sources: list[str]) -> bool:
    return "'unsafe-inline'" in map(str.lower, sources) and not any(
        map(_OVERRIDES_UNSAFE_INLINE.fullmatch, sources)
    )


def _allowing(policy: str, name: str, sources: list[str], ours: str) -> str:
    """The policy with the directive `name` set to these sources and ours."""
    if ours in sources:
        return policy
    directive = " ".join([name, *(each for each in sources if each.lower() != "'none'"), ours])
    present = re.compile(rf"(^|;)(\s*){name}(?:\s[^;]*)?(?=;|\Z)", re.IGNORECASE)
    policy, found = present.subn(lambda match: match[1] + match[2] + directive, policy, count=1)
    return policy if found else f"{policy.rstrip('; ')}; {directive}"


@cache
def hash_source(script: bytes) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(script).digest()).decode()}'"
