"""The few pages with which the proxy itself answers. Any page can cause one, so they tell nothing
about the user.
"""

from mitmproxy import http

_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Personal Searcher</title>
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<p style="max-width: 32rem; margin: 20vh auto; padding: 1rem; font: 1.1rem/1.5 system-ui">{}"""


def handing_over() -> http.Response:
    return _notice(
        502,
        "Personal Searcher could not verify this site or sign in to it, and is handing the "
        "connection to your browser. The page will reload in a moment.",
        {"Refresh": "2"},
    )


def local_address_refused() -> http.Response:
    return _notice(403, "A public page may not reach an address on your own network.", {})


def local_address_doorstep(url: str) -> http.Response:
    """Goes on to `url` at once as a local page, but only in a tab, never in a frame."""
    headers = {"Refresh": f"0; url={url}", "X-Frame-Options": "DENY"}
    return _notice(403, "Opening an address on your own network…", headers)


def _notice(status: int, sentence: str, headers: dict[str, str]) -> http.Response:
    common = {"Content-Type": "text/html", "Cache-Control": "no-store", "Connection": "close"}
    return http.Response.make(status, _PAGE.format(sentence).encode(), common | headers)
