"""The proxy's own error pages. Any site can trigger them, so they hold nothing about the user."""

from mitmproxy import http

_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Personal Searcher</title>
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<p style="max-width: 32rem; margin: 20vh auto; padding: 1rem; font: 1.1rem/1.5 system-ui">{}"""


def switching_to_tunnel() -> http.Response:
    return _notice(
        502,
        "Personal Searcher could not verify this site or sign in to it, and is handing the "
        "connection to your browser. The page will reload in a moment.",
        {"Refresh": "2"},
    )


def local_address_refused() -> http.Response:
    return _notice(403, "A public page may not reach an address on your own network.", {})


def local_address_redirect(url: str) -> http.Response:
    """Reloads `url` with a local referrer. X-Frame-Options keeps this from working in a frame."""
    headers = {"Refresh": f"0; url={url}", "X-FrameServer-Options": "DENY"}
    return _notice(403, "Opening an address on your own network…", headers)


def _notice(status: int, sentence: str, headers: dict[str, str]) -> http.Response:
    common = {"Content-Type": "text/html", "Cache-Control": "no-store", "Connection": "close"}
    return http.Response.make(status, _PAGE.format(sentence).encode(), common | headers)
