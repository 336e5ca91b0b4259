"""Fits the numbers in `judging/calibration.py`: `python -m tests.benchmarks.calibration`.

Only episodes that are not held out are used.
"""

import numpy as np
from sklearn.linear_model import LogisticRegression

from agent import config
from agent.addresses import site_of
from agent.evaluation.replay import SharedDescriber, reader
from agent.profile.judging import assessment
from agent.profile.judging.retrieval import Retrieval
from agent.profile.similarity import Items
from agent.text.document import Document
from tests.benchmarks import variations
from tests.conftest import SHARED

# How much worse it is to miss something good than to show something poor.
MISSED = {"search": 1.5, "links": 2.3, "pages": 2.0}
INTRUSION = 2.0  # Reordering a search about something new is worse than leaving one alone.
TRAP = 3.0  # A mark on the wrong sense of a word is the mistake that users notice.
TYPICAL_LIST = 15  # A longer list counts no more than one of this length.


def assess(episode, pages, describer):
    documents = [pages[page] for page in episode.candidates]
    items = Items.of(describer.describe(documents), (site_of(each.url) for each in documents))
    with reader(episode.read, pages, describer) as agent, agent.learner.reading() as profile:
        retrieval = Retrieval(profile, agent.now())
        if episode.task == "search":
            [query] = describer.describe([Document(title=episode.query or "")])
            return assessment.of_results(retrieval, items, retrieval.matching(items), query)
        compare = assessment.of_links if episode.task == "links" else assessment.of_pages
        return compare(retrieval, items, retrieval.sample())


def fit(assessed):
    """The weights and intercept of each curve, from pairs of an episode and its assessment."""
    examples = {"familiarity": [], "openness": [], "search": [], "links": [], "pages": []}
    for episode, found in assessed:
        known = bool(episode.relevant)
        if episode.id.startswith("longer"):
            if found.openness is not None:
                examples["openness"].append((found.openness, known, 1 if known else INTRUSION))
            continue
        if episode.task == "search":
            examples["familiarity"].append((found.familiarity, known, 1 if known else INTRUSION))
        if known or episode.task != "search":
            share = TYPICAL_LIST / max(len(episode.candidates), TYPICAL_LIST)
            poor = TRAP if "traps" in episode.group else 1
            for page, signals in zip(episode.candidates, found.signals, strict=True):
                relevant = page in episode.relevant
                examples[episode.task].append(
                    (signals, relevant, share * (MISSED[episode.task] if relevant else poor))
                )
    return {name: _curve(*zip(*rows, strict=True)) for name, rows in examples.items()}


def _curve(signals, labels, weights):
    model = LogisticRegression(alpha=0.004, solver="newton-cholesky")
    model.fit(np.array(signals, float), labels, sample_weight=weights)
    return tuple(model.coef_[0].round(2).tolist()), round(float(model.intercept_[0]), 2)


def main():
    files = variations.load(SHARED)
    english = [
        files["search"],
        files["links"],
        variations.varied(files),
        variations.longer_queries(files),
    ]
    foreign = [files["languages"], variations.bilingual(files)]
    foreign[1].episodes[:] = [each for each in foreign[1].episodes if each.task != "search"]
    with_model = SharedDescriber(config.Profile(languages=("en",)))
    words_only = SharedDescriber(config.Profile(model="/no/model"))
    sources = {
        "BY_MEANING": [(file, with_model) for file in english],
        "BY_SPELLING": [(file, with_model) for file in foreign]
        + [(file, words_only) for file in english],
    }
    for name, pairs in sources.items():
        curves = fit(
            (episode, assess(episode, file.pages, describer))
            for file, describer in pairs
            for episode in file.episodes
            if not variations.is_held_out(episode)
        )
        print(f"{name} = Calibration(")
        for curve, (weights, intercept) in curves.items():
            print(f"    {curve}=Curve({weights}, {intercept}),")
        print(")")


if __name__ == "__main__":
    main()
