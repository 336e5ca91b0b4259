"""Recognising a bot check, which a gateway may put before any engine and send with any status."""

import re

import httpx

OPENING = 100_000  # bytes

# Markup and set phrases, since a page of results in a new layout may mention "captcha" too.
_SIGNS = re.compile(
    rb"""(?:id|class|name|src|action)=["']?[^"'<>]{0,200}?
        (?:captcha|turnstile|altcha|anubis|challenge-(?:form|platform)|cf-chl|/retry/enablejs)
    | <title>[^<]{0,80}?(?:just\ a\ moment|attention\ required|verifying|ddos-guard|not\ a\ bot)
    | <title>\s*captcha\s*<
    | verify\ (?:that\ )?you\ are\ (?:a\ )?human | checking\ your\ browser""",
    re.IGNORECASE | re.VERBOSE,
)


def is_challenge(response: httpx.Response) -> bool:
    """Only for a response in which no results were found."""
    if response.headers.get("cf-mitigated") == "challenge":
        return True
    page = response.content[:OPENING].lstrip().lower()
    # An engine's own 403 is a plain notice. One that runs a script is testing the client.
    is_test = response.status_code == httpx.codes.FORBIDDEN and b"<script" in page
    return not page.startswith((b"{", b"[")) and (is_test or bool(_SIGNS.search(page)))
