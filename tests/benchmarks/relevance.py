"""Ranking quality against its floors and targets: on every episode, and on those held out."""

import time
from statistics import fmean

from agent.base import config
from agent.evaluation import measures, references, report
from agent.profile.judging.relevance import DEFAULT_THRESHOLD
from agent.text import model
from tests.benchmarks import headlines, variations
from tests.benchmarks.harness import Row
from tests.benchmarks.variations import LANGUAGES

ENGLISH = config.Profile(languages=("en",))
MULTILINGUAL = config.Profile(languages=("de", "es", "zh"))

# The floor and the target of each group's measure.
LIMITS = {
    ("search-20", "MAP"): (0.85, 0.91),
    ("search-20", "F1"): (0.70, 0.80),
    ("search-60", "MAP"): (0.85, 0.91),
    ("search-60", "F1"): (0.70, 0.80),
    ("search-600", "MAP"): (0.83, 0.91),
    ("search-600", "F1"): (0.67, 0.78),
    ("drift", "MAP"): (0.86, 0.91),
    ("drift", "F1"): (0.67, 0.78),
    ("stranger", "top ten kept"): (0.92, 0.98),
    ("links", "MAP"): (0.68, 0.78),
    ("links", "F1"): (0.56, 0.65),
    ("topics", "topic F1"): (0.76, 0.88),
    ("goats", "MAP"): (0.88, 0.93),
    ("bands", "MAP"): (0.44, 0.55),
    ("bands", "F1"): (0.35, None),
    ("languages", "MAP"): (0.36, 0.80),
    ("languages", "F1"): (0.35, None),
}


def figures(results):
    """Our figure for each group and measure, with the three languages as one more group."""
    found = {
        (row.group, row.measure): row.figures[report.OURS] for row in report.summarise(results)
    }
    for measure in ("MAP", "F1"):
        if each := [found[name, measure] for name in LANGUAGES if (name, measure) in found]:
            found["languages", measure] = fmean(each)
    return found


def run(bench):
    files = variations.load(bench.shared)
    model.download(ENGLISH)
    start = time.process_time()
    results = report.run([files[name] for name in variations.FILES], ENGLISH)
    yield Row("Evaluating the five files", time.process_time() - start, "s of CPU", floor=300)
    yield from _rows(results, LIMITS)

    yield from _everyday_rows(files["everyday"])
    yield from _rated_rows([headlines.rated_headlines(files), headlines.rated_papers(bench.shared)])

    if model.is_ready(MULTILINGUAL):
        results = report.run([files["languages"]], MULTILINGUAL)
        yield from _rows(results, {("languages", "MAP"): (0.66, 0.80)}, ", multilingual model")

    varied = [
        variations.varied(files),
        variations.longer_queries(files),
        variations.rival_senses(files),
        variations.bilingual(files),
    ]
    varied += [variations.short_lists(files, varied[0]), variations.reading_depths(files)]
    varied.append(headlines.read_headlines(files))
    for file in varied:
        file.episodes[:] = filter(variations.is_held_out, file.episodes)
    for (group, measure), figure in figures(report.run(varied, ENGLISH)).items():
        yield Row(f"{group}, held out", figure, measure)


def _rated_rows(files):
    """The order against three nearest neighbours, and the share shown against the share liked."""
    for file in files:
        file.episodes[:] = filter(variations.is_held_out, file.episodes)
    results = report.run(files, ENGLISH)
    for row in report.summarise(results):
        nearest = row.figures[references.NEIGHBOURS]
        yield Row(
            f"{row.group}, held out",
            row.figures[report.OURS],
            row.measure,
            against=f"{nearest:.3f} for 3 nearest",
        )
    ratios = []
    for answer in (each.answer for each in results):
        if liked := fmean(each.rating > 0 for each in answer.episode.read if each.rating):
            ratios.append(measures.shown(answer, DEFAULT_THRESHOLD).mean() / liked)
    within = fmean(0.5 <= ratio <= 2 for ratio in ratios)
    yield Row("Share shown within a factor of two of the share liked", within, "of episodes")


def _everyday_rows(file):
    file.searches[:] = filter(variations.is_held_out, file.searches)
    for row in report.summarise_searches(report.run_searches([file], ENGLISH)):
        engine = row.figures[report.GIVEN_ORDER]
        floor, target = {
            "nDCG": (engine + 0.02, engine + 0.07),
            "best results lost": (0.03, 0.01),
            "first result folded": (0.08, 0.02),
        }[row.measure]
        for method in (report.OURS, report.NO_PROFILE):
            yield Row(
                f"Everyday, {row.group}, held out, {method}",
                row.figures[method],
                row.measure,
                against=f"{engine:.3f} for the engine",
                floor=floor,
                target=target,
                higher_is_better=row.measure == "nDCG",
            )


def _rows(results, limits, note=""):
    whole = figures(results)
    held_out = figures([each for each in results if variations.is_held_out(each.answer.episode)])
    for (group, measure), (floor, target) in limits.items():
        yield Row(
            f"{group}{note}",
            whole[group, measure],
            measure,
            against=f"{held_out[group, measure]:.3f} held out",
            floor=floor,
            target=target,
            higher_is_better=True,
        )
