"""Queries that name a site, such as "github", "python docs" or "bbc.co.uk"."""

from collections.abc import Sequence

from agent.base.addresses import path_of, site_of
from agent.base.domains import domain_of
from agent.features.search.merging import FIRST_PAGE, Candidate
from agent.text.terms import words

SHORTEST_NAME = 2
ADDRESS_WORDS = ("http", "https", "www")


def named_share(url: str, query: str) -> float:
    """How much of the query is the site's name, if whole words of the query spell that name.

    >>> [named_share("https://home-depot.com/", q) for q in ("Home Depot", "depot", "homedepots")]
    [1.0, 0.0, 0.0]
    """
    name, typed = _name(url), _typed(query)
    is_spelt = any(
        "".join(typed[start:end]) == name
        for start, word in enumerate(typed)
        if name.startswith(word)
        for end in range(start + 1, min(start + len(name), len(typed)) + 1)
    )
    return len(name) / len("".join(typed)) if is_spelt and len(name) >= SHORTEST_NAME else 0.0


def is_home_page(url: str) -> bool:
    return not path_of(url).strip("/") and "?" not in url


def named_result(candidates: Sequence[Candidate], query: str) -> int | None:
    """The index of the result whose address the query most nearly is, if there is one.

    Anyone can register a query as a domain, so the engines must have put the site near the top.
    """
    general = sum(each.is_general for each in candidates)
    trusted = candidates[: min(general or FIRST_PAGE, FIRST_PAGE)]
    found = (index for index, each in enumerate(trusted) if _is_named(each.hit.url, query, index))
    first = next(found, None)
    if first is None:
        return None
    site = site_of(trusted[first].hit.url)
    homes = (
        i for i in found if site_of(trusted[i].hit.url) == site and is_home_page(trusted[i].hit.url)
    )
    return first if is_home_page(trusted[first].hit.url) else next(homes, first)


def on_same_site(candidates: Sequence[Candidate], index: int) -> list[int]:
    site = site_of(candidates[index].hit.url)
    return [other for other, each in enumerate(candidates) if site_of(each.hit.url) == site]


def _is_named(url: str, query: str, place: int) -> bool:
    typed, share = _typed(query), named_share(url, query)
    if typed and place == 0 and is_home_page(url) and _name(url).startswith("".join(typed)):
        return True  # "django" is djangoproject.com, if the engines say so too.
    address = "".join(words(site_of(url) + path_of(url)))
    is_spelt = all(word in address for word in typed) and 2 * len("".join(typed)) >= len(address)
    return share == 1 or (share > 0 and is_spelt)


def _name(url: str) -> str:
    return domain_of(url).partition(".")[0].replace("-", "")


def _typed(query: str) -> list[str]:
    return [word for word in words(query) if word not in ADDRESS_WORDS]
