"""Titles without the site's name, which would make all of a site's pages alike."""

import re

from agent.addresses import site_of

_SEPARATOR = re.compile(r"\s[-–—|·•»/]\s|\s::\s")


def without_site_name(title: str, url: str) -> str:
    """The title less a last part that names its site, or that follows a bar.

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
