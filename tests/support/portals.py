"""Made-up private pages in the markup of common frameworks, each with the headers of its kind."""

from tests.support.signed_in import LONG_NOTE, NOTE, json_ld, page, tags

RAILS = {"Cache-Control": "max-age=0, private, must-revalidate"}
PHP = {"Cache-Control": "no-store, no-cache, must-revalidate", "Pragma": "no-cache"}
LARAVEL = {"Cache-Control": "no-cache, private"}
NO_CACHE = {"Cache-Control": "no-cache"}

BUTTON = "<header><form method=post action=/users/sign_out><button>Leave</button></form></header>"
ICON = "<header><a href=/bye aria-label='Log out Ines'><svg></svg></a></header>"
AVATAR = "<header><button aria-haspopup=menu><img alt=Ines></button></header>"
GUEST = "<header><a href=/signin>Sign in</a></header>"
BOTH_MENUS = f"<div class='nav d-none'><a href=/signin>Log in</a></div>{AVATAR}"


def _with_layout_tags(url, title, headers, before=BUTTON):
    """A layout that puts the requested address into tags that are otherwise the site's."""
    shared = tags(url, "Acme, the friendly way to get things done", "Try it free for thirty days")
    return url, page(f"{title} | Acme", LONG_NOTE, shared, before), headers


def _with_own_tags(url, title, headers, head="", before=BUTTON, text=LONG_NOTE):
    return url, page(title, text, tags(url, title, text[:90]) + head, before), headers


PORTALS = {
    "payslip in a table": _with_own_tags(
        "https://staffdesk.example/docs/2026-03",
        "Earnings, March",
        PHP,
        text=f"{NOTE}<table><tr><td>IBAN<td>NL91\xa0ABNA\xa00417\xa01643\xa000</table>",
    ),
    "lab result in a layout": _with_layout_tags(
        "https://labs.example/reports/81", "Thyroid panel", LARAVEL
    ),
    "lab result with a birth date": _with_own_tags(
        "https://surgery.example/r/81",
        "Thyroid panel",
        PHP,
        before=AVATAR,
        text=f"DOB: 04/11/1984. {LONG_NOTE}",
    ),
    "dating profile": _with_layout_tags("https://sparks.example/m/412", "Tom, 34", RAILS, AVATAR),
    "dating messages": (
        "https://meet.example/t/412",
        page("Tom from Leeds", LONG_NOTE, before=BOTH_MENUS),
        RAILS,
    ),
    "Confluence": _with_own_tags(
        "https://kb.acme.example/display/HR/Salary+bands",
        "Salary bands",
        NO_CACHE,
        '<meta name="ajs-remote-user" content="ines"><meta name="confluence-base-url" content="/">',
        before=AVATAR,
    ),
    "DokuWiki": _with_own_tags(
        "https://notes.acme.example/doku.php?id=hr:leavers",
        "Planned leavers",
        PHP,
        '<meta name="generator" content="DokuWiki">',
    ),
    "intranet news": _with_own_tags(
        "https://intranet.acme.example/2026/03/office-closure/",
        "Closing the Leeds office",
        LARAVEL,
        json_ld("Article"),
    ),
    "Gitea": _with_own_tags(
        "https://code.acme.example/ops/infra/src/branch/main/.env", "infra/.env at main", RAILS
    ),
    "assistant": _with_layout_tags("https://ask.example/s/8812", "Rash on my arm", RAILS, ICON),
    "past orders": _with_own_tags("https://outfit.example/sales/history", "Past orders", PHP),
    "German orders": _with_own_tags("https://laden.example/kunde/4", "Meine Bestellungen", PHP),
    "one-time secret for a guest": (
        "https://burn.example/v/k2",
        page("Your secret message", f"{NOTE} It will be shown only once.", before=GUEST),
        PHP,
    ),
    "invoice for a guest": (
        "https://bills.example/i/k2",
        page("Invoice #2026-114", LONG_NOTE, before=GUEST),
        RAILS,
    ),
    "only a named sign-out": (
        "https://rota.example/week/9",
        page("Who is off sick", LONG_NOTE, before=ICON),
        NO_CACHE,
    ),
}
