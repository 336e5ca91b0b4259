"""How good an answer is each result? The signals, from the engines' ranks and from the query."""

from collections.abc import Sequence
from urllib.parse import unquote

import numpy as np

from agent.base.addresses import host_of, path_of
from agent.base.domains import domain_of
from agent.features.search.engines.contract import Kind
from agent.features.search.merging import FIRST_PAGE, Candidate
from agent.features.search.ranking.named_sites import is_home_page, named_share
from agent.profile.judging.model import Signals
from agent.profile.similarity import Scores
from agent.text.encoder import Vector, unit
from agent.text.terms import is_stop_word, stem, words


def reference_weights(candidates: Sequence[Candidate]) -> Scores:
    """How far each result is trusted to show what the query means, by its merged place.

    The general engines are trusted if any has answered, and otherwise the first few of the others.
    """
    general = sum(each.is_general for each in candidates)
    places = np.arange(len(candidates))
    return np.where(places < (general or FIRST_PAGE), 1 / (2 + places), 0)


def word_signals(candidates: Sequence[Candidate], query: str, language: str) -> dict[str, Scores]:
    """Those that need no sentence model."""
    asked = _stems(query, language) or set(words(query)) or {query}
    urls = [each.hit.url for each in candidates]
    paths = [_stems(unquote(path_of(url)), language) for url in urls]
    headings = [
        path | _stems(f"{each.hit.title} {host_of(each.hit.url)}", language)
        for each, path in zip(candidates, paths, strict=True)
    ]
    named = np.array([named_share(url, query) for url in urls])
    _, domains = np.unique([domain_of(url) or url for url in urls], return_inverse=True)
    weights = reference_weights(candidates)
    earlier = [np.count_nonzero(domains[:place] == each) for place, each in enumerate(domains)]
    return {
        "general_rank": 1 / (1 + np.arange(len(candidates))),
        "encyclopedia_rank": _reciprocal_ranks(candidates, Kind.ENCYCLOPEDIA),
        "small_index_rank": _reciprocal_ranks(candidates, Kind.SMALL_INDEX),
        "query_in_heading": np.array([len(asked & each) / len(asked) for each in headings]),
        "path_is_query": np.array([len(asked & each) / max(len(each), 1) for each in paths]),
        "site_named": named,
        "first_site_named": np.full(len(urls), named[0]),
        "home_page": np.array([is_home_page(url) for url in urls], float),
        "no_snippet": np.array([not each.hit.snippet for each in candidates], float),
        "site_elsewhere_in_list": np.bincount(domains, weights)[domains] - weights,
        "site_repeated": np.log1p(earlier),
        "query_length": np.full(len(urls), np.log(len(asked))),
    }


def vector_signals(vectors: Vector, query: Vector, weights: Scores, to_reading: Scores) -> Signals:
    """`weights` are the reference weights, and `to_reading` each result's nearest case's cosine."""
    others = unit(weights @ vectors - weights[:, None] * vectors)
    to_others = np.vecdot(others, vectors)
    alike = vectors @ vectors.T - 2 * np.eye(len(vectors))
    return {
        "to_query": vectors @ query,
        "to_nearest_reference": alike[:, weights > 0].max(axis=1).clip(0),
        "references_agree": to_others @ weights / weights.sum(),
        "to_reading": to_reading.clip(0) ** 2,  # Squared, so that chance matches count little.
    }


def phrase_share(candidates: Sequence[Candidate], query: str) -> float:
    """The share of the results that hold the query word for word, as they would a name.

    Words that no result holds are left out, since they have made no difference.
    """
    texts = [" ".join(words(f"{each.hit.title} {each.hit.snippet}")) for each in candidates]
    held = [word for word in words(query) if any(word.removesuffix("s") in text for text in texts)]
    phrase = " ".join(held).removesuffix("s")
    return sum(phrase in text for text in texts) / len(texts) if len(held) > 1 else 1.0


def _stems(text: str, language: str) -> set[str]:
    return {stem(word, language) for word in words(text) if not is_stop_word(word, language)}


def _reciprocal_ranks(candidates: Sequence[Candidate], kind: Kind) -> Scores:
    return np.array([1 / (1 + each.ranks.get(kind, np.inf)) for each in candidates])
