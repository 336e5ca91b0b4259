"""Recognises what a site shows in place of a page while it answers 200: walls, checks, errors."""

import re

from agent.text.terms import words

LONGEST_WALL = 400  # Words. A longer text is about such things.
LONGEST_NOTICE = 80  # Words. In a text this short, one telling phrase is enough.
CONSENT_SIGNS = 3

_TITLE_PARTS = re.compile(r"\s+[-–—|·•»]+\s+|: ")
_TITLE = re.compile(
    r"before you (continue|proceed|read on)( to .{1,30})?|bevor (sie|du) .{0,30}(weiter|fort)\w+"
    r"|avant (de continuer|d.accéder à .{1,30})|antes de (continuar|ir a .{1,30})"
    r"|(your )?(privacy|cookie|consent) (choices|settings|preferences|consent|gate|wall)"
    r"|we (value|care about|respect) your privacy"
    r"|just a moment|one moment,? please|one more step|please wait|attention required"
    r"|(security|browser|bot|robot) (check|verification)|checking your browser.*|captcha"
    r"|(human|age) verification|verify your age|are you (a )?(robot|human|(over )?(18|21)\b.*)"
    r"|pardon our interruption|access (to this page has been )?denied|request (blocked|rejected)"
    r"|too many requests|((error )?404\W*)?(page )?not found(\W*404)?|(error )?40[34]( error)?"
    r"|seite nicht gefunden|page (introuvable|non trouvée)|página no encontrada"
    r"|(down for|under|scheduled) maintenance|(service|site) (temporarily )?unavailable"
    r"|(unsupported|outdated) browser|javascript (is )?(required|disabled|not available)"
    r"|redirecting|subscribe to (read|continue)( reading)?",
    re.IGNORECASE,
)
_NOTICE = re.compile(
    r"(verify|verifying|confirm|prove|make sure)( that)? you( a|.)re (not )?(a )?(human|robot|bot)"
    r"|checking (your browser|if the site connection)|unusual traffic from your"
    r"|(please|you need to|you must) (enable|turn on|activate) (javascript|js|cookies)"
    r"|enable javascript and cookies|(disable|turn off) (your|any) ad.?block"
    r"|(not |un)available (in|to visitors (in|from))"
    r" (your (country|region|location)|(most )?europe)"
    r"|you must be (at least |over )?(18|21|of legal)|this domain (name )?(is|may be) for sale"
    r"|page (that )?you( a|.| we)re looking for (does ?n.t|can ?n?.t|could ?n.t|\w+ not)",
    re.IGNORECASE,
)
# A wall speaks for the site. A page that explains cookies does not say "we use" them.
_OUR_COOKIES = re.compile(
    r"\b(we|our|wir|unsere?|nous|nos|nosotros|nuestros|utilizamos|usamos|noi|nostri|utilizziamo"
    r"|wij|onze|vi|this (web)?site uses)\b[^.]{0,150}\b(cookie|tracking)",
    re.IGNORECASE,
)
_CONSENT = [
    re.compile(each, re.IGNORECASE)
    for each in (
        r"consent|einwillig|zustimm|toestemming|consens|samtyck",
        r"accept|agree|akzeptier|einverstanden|acept|accett|aceit|akkoord",
        r"reject|decline|withdraw|ablehn|widerruf|refus|retirer|rechaz|rifiut|weiger",
        r"partner|partenaire|socios|parceiros|vendors|third.part|drittanbieter",
        r"advertis|\bads\b|werbung|anzeigen|publici|pubblicit|advertentie",
        r"personal|personnal|personenbezogen",
    )
]


def is_interstitial(title: str, heading: str, text: str) -> bool:
    """Whether the text stands in the way of the page that was asked for.

    >>> is_interstitial("Just a moment...", "", "Checking the connection.")
    True
    >>> is_interstitial("Oat cookies", "", "We bake our cookies for ten minutes.")
    False
    """
    length = len(words(text[: 20 * LONGEST_WALL]))
    if length > LONGEST_WALL:
        return False
    names = (_TITLE_PARTS.split(title)[0], heading)
    if length <= 2 * LONGEST_NOTICE and any(_TITLE.fullmatch(it.strip(" .…!?")) for it in names):
        return True
    if length <= LONGEST_NOTICE and _NOTICE.search(text):
        return True
    # A short page with a cookie banner has other things to say as well.
    about = [
        paragraph
        for paragraph in text.split("\n\n")
        if "cookie" in paragraph.lower() or any(sign.search(paragraph) for sign in _CONSENT)
    ]
    return (
        bool(_OUR_COOKIES.search(text))
        and sum(bool(sign.search(text)) for sign in _CONSENT) >= CONSENT_SIGNS
        and sum(map(len, about)) > 0.6 * len(text)
    )
