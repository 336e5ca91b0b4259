"""Runs episode files, and sums each group up beside the references."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from agent.base import config
from agent.base.progress import Progress, no_progress
from agent.evaluation import everyday, measures
from agent.evaluation.episodes import EpisodeFile
from agent.evaluation.everyday import SearchAnswer
from agent.evaluation.references import GIVEN_ORDER, References, Scores
from agent.evaluation.replay import Answer, SharedDescriber, replay
from agent.profile.judging.relevance import DEFAULT_THRESHOLD

OURS = "ours"
NO_PROFILE = "no profile"


@dataclass(frozen=True)
class EpisodeResult:
    answer: Answer
    references: dict[str, Scores]
    """Nothing where no candidate is labelled relevant."""


@dataclass(frozen=True)
class Row:
    group: str
    episodes: int
    measure: str
    figures: dict[str, float]
    """By method."""


def run(
    files: Sequence[EpisodeFile],
    settings: config.Profile,
    progress: Progress = no_progress,
) -> list[EpisodeResult]:
    total = sum(len(file.episodes) for file in files)
    describer = SharedDescriber(settings)
    results: list[EpisodeResult] = []
    for file in files:
        references = References(file, describer)
        for episode in file.episodes:
            progress("Episodes", len(results), total)
            answer = replay(episode, file.pages, describer)
            labelled = measures.labels(answer).any()
            results.append(EpisodeResult(answer, references.scores(episode) if labelled else {}))
    return results


def run_searches(
    files: Sequence[EpisodeFile], settings: config.Profile, progress: Progress = no_progress
) -> list[tuple[SearchAnswer, SearchAnswer]]:
    """Each everyday search's answer with the profile, and without it."""
    total, describer = sum(len(file.searches) for file in files), SharedDescriber(settings)
    answers = []
    for file in files:
        for pair in everyday.replay(file, describer):
            answers.append(pair)
            progress("Searches", len(answers), total)
    return answers


def summarise_searches(answers: Sequence[tuple[SearchAnswer, SearchAnswer]]) -> list[Row]:
    rows = []
    for group in dict.fromkeys(ours.search.group for ours, _ in answers):
        ours, plain = zip(*(pair for pair in answers if pair[0].search.group == group), strict=True)
        given = [everyday.engines_answer(each.search) for each in ours]
        methods = {OURS: ours, NO_PROFILE: plain, GIVEN_ORDER: given}
        found = {method: everyday.figures(each) for method, each in methods.items()}
        rows += [
            Row(group, len(ours), measure, {method: found[method][measure] for method in found})
            for measure in found[OURS]
        ]
    return rows


def summarise(results: Sequence[EpisodeResult]) -> list[Row]:
    """The figures of each group that has labels."""
    groups: dict[str, list[EpisodeResult]] = {}
    for result in results:
        groups.setdefault(result.answer.episode.group, []).append(result)
    rows = []
    for group, members in groups.items():
        answers = [member.answer for member in members]
        if ranked := [member for member in members if member.references]:
            rows.append(Row(group, len(ranked), "MAP", _mean_average_precisions(ranked)))
            rows.append(Row(group, len(ranked), "F1", _f1s(ranked)))
        if strangers := [answer for answer in answers if _is_stranger(answer)]:
            kept = fmean(measures.first_page_kept(each, DEFAULT_THRESHOLD) for each in strangers)
            rows.append(Row(group, len(strangers), "top ten kept", {OURS: kept, GIVEN_ORDER: 1}))
        if grouped := [answer for answer in answers if any(answer.episode.topics or ())]:
            found = fmean(map(measures.topic_f1, grouped))
            rows.append(Row(group, len(grouped), "topic F1", {OURS: found}))
    return rows


def _is_stranger(answer: Answer) -> bool:
    episode = answer.episode
    return episode.task == "search" and episode.relevant == [] and bool(episode.candidates)


def _mean_average_precisions(results: Sequence[EpisodeResult]) -> dict[str, float]:
    precisions: dict[str, list[float]] = {}
    for result in results:
        orders = {OURS: np.array(result.answer.ranking.order)} | {
            name: np.argsort(-scores, kind="stable") for name, scores in result.references.items()
        }
        labels = measures.labels(result.answer)
        for name, order in orders.items():
            precisions.setdefault(name, []).append(measures.average_precision(labels[order]))
    return {name: fmean(values) for name, values in precisions.items()}


def _f1s(results: Sequence[EpisodeResult]) -> dict[str, float]:
    answers = [result.answer for result in results]
    truth = np.concatenate([measures.labels(answer) for answer in answers])
    return {OURS: measures.pooled_f1(answers, DEFAULT_THRESHOLD)} | {
        name: measures.best_f1(truth, np.concatenate([each.references[name] for each in results]))
        for name in results[0].references
    }
