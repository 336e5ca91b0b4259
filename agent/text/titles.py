"""Cleaning and deriving page titles, which the profile uses as evidence of a subject."""

import re
from urllib.parse import unquote

from agent.base.addresses import path_of, site_of

_SEPARATOR = re.compile(r"\s[-–—|·•»/]\s|\s::\s")


def without_site_name(title: str, url: str) -> str:
    """The title less a last part that names its site, which would make a site's pages alike.

    >>> without_site_name("Plum - Wikipedia", "https://en.wikipedia.org/wiki/Plum")
    'Plum'
    >>> without_site_name("Plum - a history", "https://fruit.example/plum")
    'Plum - a history'
    """
    separators = list(_SEPARATOR.finditer(title))
    if not separators or not (last := separators[-1]).start():
        return title
    ending = re.findall(r"\w+", title[last.end() :].lower())
    forms = ("".join(ending), "".join(word[0] for word in ending))
    labels = site_of(url).replace("-", "").split(".")[:-1]
    names_site = any(len(label) > 2 and label in form for label in labels for form in forms)
    is_signature = "|" in last[0] and len(ending) <= 4 and last.start() > len(forms[0])
    return title[: last.start()] if names_site or is_signature else title


def from_address(url: str) -> str:
    """A stand-in for a page that has neither title nor text.

    >>> from_address("https://books.example/File-System-Forensics/032.html")
    'File System Forensics'
    """
    path = re.sub(r"\.\w{2,5}$", "", unquote(path_of(url)))
    return " ".join(re.findall(r"[^\W\d_]{3,}", path)) or site_of(url)
