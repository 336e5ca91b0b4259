"""Joins the engines' ranks, the match with the query and the profile into one relevance.

A result is folded, which means a relevance under 0.5, because it is about something else, is junk,
or was rejected. Every other result lies between 0.5 and 1, by how good an answer it is.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from agent.features.search.engines.contract import Kind
from agent.features.search.merging import FIRST_PAGE
from agent.features.search.ranking.meaning import Meaning, Sense
from agent.features.search.ranking.named_sites import named_result, on_same_site
from agent.features.search.ranking.shortlist import Shortlist
from agent.features.search.ranking.use import Use
from agent.profile.judging.model import Model
from agent.profile.judging.relevance import (
    CERTAIN,
    DEFAULT_THRESHOLD,
    Judgement,
    Ranking,
    explained,
)
from agent.profile.similarity import Scores, logistic

JUNK = 0.1  # The quality below which a small index's result is folded.
LATER_PAGE_COST = 0.1  # In log odds. It only has to keep an engine's later results in order.
KEPT_PLACES = (3, 7, 7)  # The engines' first results sink no lower, unless they are folded.
CLOSE = 0.35  # A page that is this like a result is a reason for it, whatever the other results.

# The sense counts this many times as much as quality where the reading surely decides. It falls off
# by this power of that chance, so that an ordinary search is left alone.
SENSE_WEIGHT, SENSE_POWER = 40, 3


class Reason(StrEnum):
    """What, apart from the pages read, raised or folded a result."""

    NAMED = "named site"
    OPENED = "opened"
    USUAL_SITE = "usual site"
    REJECTED = "rejected"
    OTHER_SENSE = "other sense"
    JUNK = "weak match"


@dataclass(frozen=True)
class SearchRanking(Ranking):
    sense: Sense = Sense.UNKNOWN
    reasons: Sequence[Reason | None] = ()
    embedded: Sequence[int] = ()

    def shown(self, threshold: float = DEFAULT_THRESHOLD) -> set[int]:
        """Where the profile has no say, raising the threshold folds nothing more."""
        if not self.personalised:
            threshold = min(threshold, DEFAULT_THRESHOLD)
        named = {index for index, reason in enumerate(self.reasons) if reason is Reason.NAMED}
        return super().shown(threshold) | (named if threshold < 1 else set())


def rank(listed: Shortlist, use: Use, model: Model, is_one_topic: bool = False) -> SearchRanking:
    """Ranks the whole merged list, which `use` describes. What missed the shortlist comes last."""
    count, use = len(use.opened), use.of(listed.indexes)
    named = named_result(listed.candidates, listed.query)
    meaning = listed.meaning(model)
    if meaning and is_one_topic:  # The user has chosen the sense.
        meaning = replace(meaning, familiar=1.0, ambiguous=1.0, is_stray=False)
    elif meaning and named is not None and use.is_usual[named]:  # The usual site is meant.
        meaning = replace(meaning, ambiguous=0.0)
    sense = meaning.sense if meaning else Sense.UNKNOWN
    meaning = meaning if sense.is_among_results else None

    quality = _quality_odds(listed, use, model, is_familiar=meaning is not None)
    merits = _merits(listed, quality, meaning)
    doubts = _doubts(listed, use, quality, meaning, sense, named)
    worst = np.min([*doubts.values()], axis=0)
    relevances = np.where(worst < DEFAULT_THRESHOLD, worst, _passing(merits))
    applies = {reason: doubt < DEFAULT_THRESHOLD for reason, doubt in doubts.items()}
    applies |= {Reason.OPENED: use.opened > 0, Reason.USUAL_SITE: use.is_usual}
    reasons = [next((r for r in applies if applies[r][i]), None) for i in range(len(quality))]
    is_personal = meaning is not None or Reason.REJECTED in reasons or Reason.OPENED in reasons
    if named is not None and reasons[named] is not Reason.REJECTED:
        is_first = reasons[named] is not Reason.OTHER_SENSE
        relevances[named] = _passing((1 + float(merits.max())) / 2 if is_first else 0.0)
        reasons[named] = Reason.NAMED

    is_spared = sense is Sense.MISSING
    judgements = [Judgement(DEFAULT_THRESHOLD if is_spared else 0)] * count
    all_reasons: list[Reason | None] = [None if is_spared else Reason.JUNK] * count
    for index, judged, reason in zip(
        listed.indexes, _explained(listed, meaning, relevances), reasons, strict=True
    ):
        judgements[index] = replace(judged, unwanted=reason is Reason.REJECTED)
        all_reasons[index] = reason
    return SearchRanking(judgements, is_personal, sense, all_reasons, listed.indexes)


def _quality_odds(listed: Shortlist, use: Use, model: Model, is_familiar: bool) -> Scores:
    ranks = np.array([each.ranks.get(Kind.GENERAL, np.nan) for each in listed.candidates])
    is_general = ~np.isnan(ranks)
    general, others = (
        model[name].log_odds(listed.signals)
        for name in ("general", "beside_general" if is_general.any() else "without_general")
    )
    odds = np.where(is_general, general, others)
    engines = {name for each in listed.candidates for name in each.engines}
    if is_general.all() and len(engines) <= 1 and not is_familiar:
        odds = -np.sort(-odds)  # With no second opinion, the engine knows best.
    # A small index's result rises only if it is good, or reading Wikipedia would lift all its junk.
    odds += use.site_lifts * np.where(is_general, 1, logistic(odds))
    # The curves were fitted on first pages, so an engine's later results keep its own order.
    is_first, is_later = ranks < FIRST_PAGE, ranks >= FIRST_PAGE
    worst = odds[is_first].min() if is_first.any() else 0
    odds[is_later] = worst - LATER_PAGE_COST * np.log(2 + np.arange(is_later.sum()))
    return np.asarray(odds + use.opened_lifts)


def _merits(listed: Shortlist, quality: Scores, meaning: Meaning | None) -> Scores:
    """From 0 to 1, the order of the results that are not folded."""
    odds = quality
    if meaning:
        say = SENSE_WEIGHT * meaning.decisive**SENSE_POWER
        odds = (quality + say * meaning.sense_odds) / (1 + say)
    merits = logistic(odds)
    for index, place in enumerate(KEPT_PLACES):
        if len(merits) > place and listed.candidates[index].is_general:
            merits[index] = max(merits[index], np.sort(np.delete(merits, index))[-place])
    return merits


def _doubts(
    listed: Shortlist,
    use: Use,
    quality: Scores,
    meaning: Meaning | None,
    sense: Sense,
    named: int | None,
) -> dict[Reason, Scores]:
    """For each cause to fold, a score for each result that is under 0.5 where it applies."""
    sure = np.ones(len(quality))
    in_sense: Scores = sure
    if meaning and sense is Sense.CHOSEN:
        # The sense is among the results, so the best of them passes.
        in_sense = meaning.in_sense / min(1, float(meaning.in_sense.max()) / DEFAULT_THRESHOLD)
        if named is not None and in_sense[named] >= DEFAULT_THRESHOLD:
            in_sense[on_same_site(listed.candidates, named)] = 1
    is_vouched_for = [each.is_general or sense is Sense.MISSING for each in listed.candidates]
    soundness = np.where(is_vouched_for, 1, DEFAULT_THRESHOLD * logistic(quality) / JUNK)
    return {
        Reason.REJECTED: listed.comparison.approval() if listed.comparison else sure,
        Reason.OTHER_SENSE: np.where(use.opened, 1, in_sense),
        Reason.JUNK: np.where(use.opened, 1, soundness),
    }


def _passing(merit: Scores | float) -> Scores:
    return np.asarray(DEFAULT_THRESHOLD + (CERTAIN - DEFAULT_THRESHOLD) * merit)


def _explained(listed: Shortlist, meaning: Meaning | None, relevances: Scores) -> list[Judgement]:
    """A page is a reason for a result only if it bears on the search and the result is like it."""
    if not (meaning and (comparison := listed.comparison)):
        return [Judgement(float(each)) for each in relevances]
    is_like = (comparison.likeness >= CLOSE) | (meaning.in_sense[:, None] >= 0.5)
    bears = meaning.bearing >= min(0.5, float(meaning.bearing.max()))
    support = comparison.support(meaning.bearing) * is_like * bears
    support[relevances <= DEFAULT_THRESHOLD] = 0
    return [
        explained(float(relevance), row, comparison.evidence)
        for relevance, row in zip(relevances, support, strict=True)
    ]
