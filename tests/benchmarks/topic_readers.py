"""Readers of five unrelated subjects, drawn from the categories of the `topics` episodes."""

import random
from itertools import combinations

from agent.evaluation import episodes

SUBJECTS_READ = 5

# The episodes do not name their categories, so each is known here by one of its articles.
CATEGORIES = {
    "Butter": "food", "Accra": "Africa", "Renaissance": "history", "Tim Henman": "athletes",
    "Hammurabi": "antiquity", "Asteroid": "astronomy", "Prague": "Europe",
    "David Cameron": "politicians", "Saladin": "historical figures", "Mitochondrion": "biology",
    "Okapi": "mammals", "Isospin": "physics", "Esperanto": "languages",
    "Miami, Florida": "North America", "Autocracy": "government", "Dandelion": "plants",
    "Red Sea": "geography", "Linnet": "birds",
}  # fmt: skip
# One topic may rightly hold these together, so no reader has two from one set.
RELATED = [
    {"Africa", "Europe", "North America", "geography"},
    {"history", "antiquity", "historical figures", "politicians"},
    {"politicians", "government"},
    {"mammals", "birds", "biology"},
    {"plants", "biology"},
    {"plants", "food"},
    {"astronomy", "physics"},
]


def categories(shared):
    """Each category's articles. Two episodes' lists are one category if they share two articles."""
    file = episodes.load(shared / "relevance" / "topics.jsonl.gz")
    merged = []
    for listed in (set(each) for episode in file.episodes for each in episode.topics):
        same = [each for each in merged if len(each & listed) > 1]
        merged = [each for each in merged if each not in same] + [listed.union(*same)]
    found = {}
    for ids in merged:
        pages = [file.pages[id] for id in sorted(ids)]
        found[next(CATEGORIES[p.title] for p in pages if p.title in CATEGORIES)] = pages
    return found


def reading(articles, seed):
    """One reader's articles, in the order read, each with its category."""
    chance = random.Random(seed)
    while True:
        chosen = chance.sample(sorted(articles), SUBJECTS_READ)
        if not any(set(pair) <= each for pair in combinations(chosen, 2) for each in RELATED):
            break
    read = [
        (page, name)
        for name in chosen
        for page in chance.sample(articles[name], chance.randint(15, 39))
    ]
    chance.shuffle(read)
    return dict(read)
