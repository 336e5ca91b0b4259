"""What the ranking has to beat: no personalisation, the paper's, and an off-the-shelf method."""

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics.pairwise import cosine_similarity

from agent.evaluation.episodes import Episode, EpisodeFile
from agent.text.description import Describer
from agent.text.terms import is_stop_word, stem, words

GIVEN_ORDER = "given order"
WORD_COUNTS = "word counts"
NEIGHBOURS = "3 nearest"

type Scores = NDArray[np.float64]


class References:
    def __init__(self, file: EpisodeFile, describer: Describer) -> None:
        self._pages = file.pages
        self._describer = describer
        self._row_of = {page: row for row, page in enumerate(file.pages)}
        texts = [f"{page.title} {page.text}" for page in file.pages.values()]
        # The extra text keeps the vocabulary from being empty, which scikit-learn refuses.
        self._counts = CountVectorizer(analyzer=_stems).fit_transform([*texts, "page"])

    def scores(self, episode: Episode) -> dict[str, Scores]:
        """Each reference's score for each of the episode's candidates."""
        return {
            GIVEN_ORDER: -np.arange(len(episode.candidates), dtype=np.float64),
            WORD_COUNTS: _by_neighbours(episode, self._word_cosines(episode), 1),
            NEIGHBOURS: _by_neighbours(episode, self._vector_cosines(episode), 3),
        }

    def _word_cosines(self, episode: Episode) -> Scores:
        counts = self._counts[[self._row_of[page] for page in _pages_of(episode)]]
        return np.asarray(cosine_similarity(counts[: len(episode.candidates)], counts))

    def _vector_cosines(self, episode: Episode) -> Scores:
        described = self._describer.describe(self._pages[page] for page in _pages_of(episode))
        vectors = np.stack([description.vector for description in described])
        return np.asarray(cosine_similarity(vectors[: len(episode.candidates)], vectors))


def _pages_of(episode: Episode) -> list[str]:
    return [*episode.candidates, *(reading.page for reading in episode.read)]


def _stems(text: str) -> list[str]:
    return [stem(word, "en") for word in words(text) if not is_stop_word(word)]


def _by_neighbours(episode: Episode, cosines: Scores, k: int) -> Scores:
    """The mean cosine with the k nearest pages read, less that with the k nearest disliked."""
    with_read = cosines[:, len(episode.candidates) :]
    disliked = np.array([reading.rating == -1 for reading in episode.read], dtype=bool)
    scores = np.zeros(len(cosines))
    for sign, side in ((1, ~disliked), (-1, disliked)):
        if side.any():
            scores += sign * np.sort(with_read[:, side])[:, -k:].mean(axis=1)
    return scores
