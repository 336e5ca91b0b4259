"""Fits every curve of `agent/profile/judging/model.json`: `python -m tests.benchmarks.fitting`.

It first prints the figures of a cross-validation over queries, which are the ones to choose signals
by. The held-out fifth is never used here; `scripts/benchmark relevance` reports on it.
`--only interests` refits just the curves of links and pages, and `--only search` just the others.
"""

import argparse
import json
from collections import Counter, defaultdict
from dataclasses import asdict, dataclass, replace
from statistics import fmean

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from agent.base import config
from agent.base.addresses import site_of
from agent.base.observation import READ
from agent.evaluation import episodes, everyday, measures
from agent.evaluation.episodes import Episode, Reading
from agent.evaluation.replay import Answer, SharedDescriber, results_of
from agent.features.search.ranking import quality
from agent.features.search.ranking.ranker import rank
from agent.features.search.ranking.shortlist import Shortlist, shortlist
from agent.features.search.ranking.use import Use
from agent.profile.cases import CaseBase, pack
from agent.profile.judging import assessment, model
from agent.profile.judging.model import Curve
from agent.profile.judging.relevance import Judgement, Ranking
from agent.profile.judging.retrieval import Retrieval
from agent.profile.profile import Profile
from agent.profile.similarity import Items
from agent.profile.topics.hierarchy import Hierarchy
from profile_store.records import DAY, Case
from tests.benchmarks import headlines, variations
from tests.conftest import SHARED

NOW = 2e9
PENALTY = 0.002

# How much worse it is to miss something good than to show something poor.
MISSED = {"sense": 2.5, "links": 2.3, "pages": 2.3}
INTRUSION = 2.0  # Reordering a search about something new is worse than leaving one alone.
TRAP = 3.0  # A mark on the wrong sense of a word is the mistake that users notice.
TYPICAL_LIST = 15  # A longer list counts no more than one of this length.
EVERYDAY = 3.0  # Most searches are ordinary ones, though most episodes are not.
REAL_PAGES = 3.0  # Likewise for a reader of whole pages, which need not hold the query.

GROUP_WEIGHTS = {"a neutral word added": 0.2, "links": 3, "foreign entries": 3}
# Foreign texts share their curves with English ones that have no model, and are far fewer.
GROUP_WEIGHTS |= dict.fromkeys([*variations.LANGUAGES, "foreign links"], 10)
BROAD = 0.4  # Each reader of broad subjects gives 20 episodes, which are much alike.
NAMES_A_SENSE = ("another sense named", "another sense named, among many", "the usual sense named")

# The signals of each quality curve. Those that gained nothing in cross-validation are left out.
FIRST_PASS = (
    "encyclopedia_rank", "small_index_rank", "query_in_heading", "path_is_query", "site_named",
    "first_site_named", "home_page", "no_snippet", "site_elsewhere_in_list", "query_length",
)  # fmt: skip
BY_VECTORS = ("to_query", "to_nearest_reference", "references_agree", "to_reading")
QUALITY = {
    "general": (
        "general_rank", "encyclopedia_rank", "query_in_heading", "path_is_query", "site_named",
        "first_site_named", "home_page", "site_elsewhere_in_list", "site_repeated", "query_length",
        *BY_VECTORS,
    ),
    "beside_general": (*FIRST_PASS, *BY_VECTORS),
    "without_general": (*FIRST_PASS, *BY_VECTORS),
}  # fmt: skip
OF_LISTS = {
    "familiar": ("pages_read", "cases_hold_query", "nearest_result", "case_length", "profile_size"),
    "present": ("nearest_result", "case_length"),
    "ambiguous": ("results_alike", "query_is_one_term"),
}


@dataclass(frozen=True)
class Example:
    """A search, prepared as the product prepares it."""

    labels: Episode | episodes.EverydaySearch
    candidates: list
    listed: Shortlist
    use: Use
    bears: np.ndarray  # Whether each matching case was read in a sense of the query.

    @property
    def is_everyday(self):
        return isinstance(self.labels, episodes.EverydaySearch)

    @property
    def relevant(self):
        return np.isin(self.labels.candidates, self.labels.relevant)

    @property
    def gains(self):
        known = everyday.grades(self.labels)
        return np.array([(2 ** known.get(each.key, 0) - 1) / 7 for each in self.candidates])


def retrieval_of(read, pages, describer):
    """A profile in memory, without topics, which is many times as quick to make as a stored one."""
    documents = [pages[reading.page] for reading in read]
    described = describer.describe(documents)
    cases = CaseBase(lambda ids: {each: described[each].terms for each in ids})
    cases.add(
        [
            Case(
                id=number,
                site=site_of(documents[number].url),
                read_at=NOW - reading.days_ago * DAY,
                interest=READ,
                rating=reading.rating or 0,
                successes=0,
                failures=0,
                topic_id=None,
                vector=pack(described[number].vector),
            )
            for number, reading in enumerate(read)
        ]
    )
    return Retrieval(Profile(cases, Hierarchy([], cases)), NOW)


def prepared(labels, candidates, retrieval, describer, bearing=(), visits=()):
    """`visits` are pairs of a site and a day."""

    def retrieve(results):
        return retrieval.matching(results), retrieval.objections

    listed = shortlist(candidates, labels.query, describer, retrieve)
    days = Counter(site for site, _ in set(visits))
    site_days = np.array([days[site_of(each.hit.url)] for each in candidates])
    use = Use(site_days, np.zeros(len(candidates)))
    return Example(
        labels, candidates, listed, use, np.isin(listed.comparison.evidence.ids, bearing)
    )


def search_examples(files, describer):
    for file in variations.searches(files):
        for episode in (each for each in file.episodes if not variations.is_held_out(each)):
            bearing = variations.readings_on_query(episode, files)
            retrieval = retrieval_of(episode.read, file.pages, describer)
            visits = [(site_of(file.pages[r.page].url), int(r.days_ago)) for r in episode.read]
            results = results_of(episode, file.pages)
            yield prepared(episode, results, retrieval, describer, bearing, visits)
    file = files["everyday"]
    retrieval = retrieval_of([Reading(page=page) for page in file.profile], file.pages, describer)
    for search in (each for each in file.searches if not variations.is_held_out(each)):
        yield prepared(search, everyday.candidates_of(search), retrieval, describer)
        small = {name: found for name, found in search.engines.items() if name != "big"}
        if any(small.values()):
            alone = search.model_copy(update={"group": "no general engine", "engines": small})
            yield prepared(alone, everyday.candidates_of(alone), retrieval, describer)


def curve(rows):
    """From triples of signals, labels between 0 and 1, and weights, each for some documents."""
    names = list(rows[0][0])
    table = np.vstack(
        [
            np.column_stack(
                np.broadcast_arrays(*map(np.atleast_1d, [*(s[n] for n in names), *rest]))
            )
            for s, *rest in rows
        ]
    )
    signals, labels, weights = table[:, :-2], table[:, -2], table[:, -1]
    scaler = StandardScaler().fit(signals, sample_weight=weights)
    # A graded document is an example for and an example against, each with its share of the weight.
    fitted = LogisticRegression(alpha=PENALTY, solver="newton-cholesky").fit(
        np.tile(scaler.transform(signals), (2, 1)),
        np.repeat([1, 0], len(labels)),
        sample_weight=np.concatenate([weights * labels, weights * (1 - labels)]),
    )
    slopes = fitted.coef_[0] / scaler.scale_
    intercept = float(fitted.intercept_[0] - slopes @ scaler.mean_)
    return Curve(dict(zip(names, slopes.round(3).tolist(), strict=True)), round(intercept, 3))


def fit_quality(examples):
    rows = defaultdict(list)
    for each in (each for each in examples if each.is_everyday and each.gains.any()):
        is_general = np.array([candidate.is_general for candidate in each.candidates])
        by_words = quality.word_signals(each.candidates, each.labels.query, "en")
        rows["first_pass"].append(({n: by_words[n] for n in FIRST_PASS}, each.gains, ~is_general))
        is_general = is_general[each.listed.indexes]
        masks = {"general": is_general, "beside_general": ~is_general}
        for name, mask in (masks if is_general.any() else {"without_general": 1}).items():
            signals = {signal: each.listed.signals[signal] for signal in QUALITY[name]}
            rows[name].append((signals, each.gains[each.listed.indexes], mask))
    return {name: curve(found) for name, found in rows.items()}


def fit_meaning(examples):
    """Each curve in turn, from what the ones before it give."""
    examples = [each for each in examples if each.labels.group != "no general engine"]
    curves, rows = {}, defaultdict(list)
    for each in examples:
        if not each.is_everyday and each.labels.group not in (
            *NAMES_A_SENSE,
            "sense missing",
            "much read, sense missing",
            "one stray page",
        ):
            rows["case"].append((each.listed.comparison.case_signals(), each.bears, _weight(each)))
    curves["case"] = curve(rows["case"])
    compared = [(each, each.listed.comparison) for each in examples]
    bearings = [curves["case"].probability(found.case_signals()) for _, found in compared]

    sense_signals = [c.sense_signals(b) for (_, c), b in zip(compared, bearings, strict=True)]
    for each, signals in zip(examples, sense_signals, strict=True):
        if _is_ambiguous(each):
            weights = np.where(each.relevant, MISSED["sense"], 1) * _share(len(each.candidates))
            rows["sense"].append((signals, each.relevant, weights))
    curves["sense"] = curve(rows["sense"])

    for (each, found), bearing in zip(compared, bearings, strict=True):
        group = each.labels.group
        is_familiar = group != "unfamiliar" if each.is_everyday else each.relevant.any()
        is_missing = "sense missing" in group
        weight = 1 if each.is_everyday else _weight(each)
        examples_of = {}
        if group not in (*NAMES_A_SENSE, "one stray page"):
            # Whole articles lack the query, so without their sense nothing shows it to be familiar.
            if not (is_missing and weight == REAL_PAGES):
                is_read = is_familiar or is_missing
                examples_of["familiar"] = is_read, weight if is_read else INTRUSION
            if is_familiar or is_missing:
                examples_of["present"] = is_familiar, weight
        if is_familiar or group in NAMES_A_SENSE:
            weight = EVERYDAY if each.is_everyday else GROUP_WEIGHTS.get(group, 1)
            examples_of["ambiguous"] = _is_ambiguous(each), weight
        signals = found.list_signals(bearing, each.listed.phrase_share)
        for name, (label, weight) in examples_of.items():
            rows[name].append(({n: signals[n] for n in OF_LISTS[name]}, label, weight))
    return curves | {name: curve(rows[name]) for name in OF_LISTS}


def _is_ambiguous(example):
    is_open = example.labels.group not in (*NAMES_A_SENSE, "one sense only")
    return not example.is_everyday and is_open and example.relevant.any()


def _weight(example):
    return REAL_PAGES if example.labels.id.startswith("articles") else 1


def _share(results):
    return TYPICAL_LIST / max(results, TYPICAL_LIST)


def interest_examples(sources):
    """Each episode of links or pages with its assessment, from pairs of a file and a describer."""
    for file, describer in sources:
        for episode in file.episodes:
            if episode.task == "search" or variations.is_held_out(episode):
                continue
            documents = [file.pages[page] for page in episode.candidates]
            items = Items.of(describer.describe(documents), (site_of(d.url) for d in documents))
            retrieval = retrieval_of(episode.read, file.pages, describer)
            assess = assessment.of_links if episode.task == "links" else assessment.of_pages
            yield episode, assess(items, retrieval.grounds())


def fit_interests(examples):
    rows = defaultdict(list)
    for episode, found in examples:
        relevant = np.isin(episode.candidates, episode.relevant)
        poor = TRAP if "traps" in episode.group else 1
        weights = np.where(relevant, MISSED[episode.task], poor) * _share(len(relevant))
        weights *= BROAD if "broad" in episode.group else GROUP_WEIGHTS.get(episode.group, 1)
        rows[episode.task].append((found.signals, relevant, weights))
    return {name: curve(found) for name, found in rows.items()}


def interest_figures(examples):
    """By group, with curves that were fitted without the episode's fold."""
    answers = defaultdict(list)
    for fold in sorted({variations.fold_of(episode) for episode, _ in examples}):
        curves = fit_interests(each for each in examples if variations.fold_of(each[0]) != fold)
        for episode, found in (each for each in examples if variations.fold_of(each[0]) == fold):
            judgements = list(map(Judgement, found.relevances(curves[episode.task])))
            if set(episode.relevant).intersection(episode.candidates):
                answers[episode.group].append(Answer(episode, Ranking(judgements, True)))
    return {group: _figures_of(found) for group, found in answers.items()}


def cross_validated(examples):
    """Each example with its ranking by curves that were fitted without its query."""
    for fold in sorted({variations.fold_of(each.labels) for each in examples}):
        others = [each for each in examples if variations.fold_of(each.labels) != fold]
        curves = fit_quality(others) | fit_meaning(others)
        for each in (each for each in examples if variations.fold_of(each.labels) == fold):
            yield each, curves


def figures(pairs):
    """By group, from pairs of an example and the curves to rank it with."""
    answers = defaultdict(list)
    for each, curves in pairs:
        use, group = each.use, each.labels.group
        ranking = rank(each.listed, use, curves)
        if not each.is_everyday:
            answers[group].append(Answer(each.labels, ranking))
            continue
        signals = {**each.listed.signals, "to_reading": 0.0}
        plain = rank(replace(each.listed, comparison=None, signals=signals), use, curves)
        answers[group].append(everyday.SearchAnswer.of(each.labels, each.candidates, ranking))
        answers[f"{group}, no profile"].append(
            everyday.SearchAnswer.of(each.labels, each.candidates, plain)
        )
        answers[f"{group}, engine alone"].append(everyday.engines_answer(each.labels))
    return {group: _figures_of(found) for group, found in answers.items()}


def _figures_of(answers):
    if isinstance(answers[0], everyday.SearchAnswer):
        return everyday.figures(answers)
    if not any(answer.episode.relevant for answer in answers):
        return {
            "top ten kept": fmean(measures.first_page_kept(each, 0.5) for each in answers),
            "left alone": fmean(not each.ranking.personalised for each in answers),
        }
    precisions = (measures.average_precision(measures.labels(a)[a.ranking.order]) for a in answers)
    return {"MAP": fmean(precisions), "F1": measures.pooled_f1(answers, 0.5)}


def show(found):
    for group, by_measure in found.items():
        print(f"{group:60}", *(f"{name} {value:.3f}  " for name, value in by_measure.items()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("search", "interests"))
    only = parser.parse_args().only
    files = variations.load(SHARED)
    with_model = SharedDescriber(config.Profile(languages=("en",)))
    words_only = SharedDescriber(config.Profile(model="/no/model"))
    english = [files["links"], variations.varied(files), headlines.read_headlines(files)]
    foreign = [files["languages"], variations.bilingual(files)]
    sources = {
        "by_meaning": (with_model, [(file, with_model) for file in english]),
        "by_spelling": (
            words_only,
            [(file, with_model) for file in foreign] + [(file, words_only) for file in english[:2]],
        ),
    }
    fitted = json.loads(model.FILE.read_bytes())
    for name, (describer, pairs) in sources.items():
        print(f"\n{name}, cross-validated")
        curves = {}
        if only != "interests":
            examples = list(search_examples(files, describer))
            show(figures(cross_validated(examples)))
            curves |= fit_quality(examples) | fit_meaning(examples)
        if only != "search":
            examples = list(interest_examples(pairs))
            show(interest_figures(examples))
            curves |= fit_interests(examples)
        fitted[name] |= {curve: asdict(each) for curve, each in curves.items()}
    model.FILE.write_text(json.dumps(fitted, indent=2) + "\n")


if __name__ == "__main__":
    main()
