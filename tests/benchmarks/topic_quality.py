"""How well topics keep unrelated subjects apart, and a sample of their labels for a blind judge.

`python -m tests.benchmarks.topic_quality FILE` writes the sample.
"""

import random
import tempfile
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

import click

from agent.base import config
from agent.base.home import Home
from agent.base.progress import no_progress
from agent.core.agent import Agent
from agent.evaluation import episodes, measures, replay
from agent.evaluation.episodes import Reading
from agent.features.importing import imports
from tests.benchmarks.harness import Row
from tests.benchmarks.topic_readers import categories, reading
from tests.conftest import SHARED

HELD_OUT = range(1000, 1030)  # Thresholds were chosen on the readers with seeds below 24.
LABELS, TITLES = 120, 10


@dataclass(frozen=True)
class Topic:
    label: str
    parent: str | None
    titles: list[str]


def run(bench):
    describer = replay.SharedDescriber(config.Profile(languages=("en",)))
    for kind, readers in _readers(bench.shared, describer).items():
        apart = fmean(not _joins_two(topics, about) for topics, about in readers)
        work = f"Readers with no top topic on two subjects, {kind}"
        yield Row(work, 100 * apart, "%", floor=90, target=100, higher_is_better=True)
    file = episodes.load(bench.shared / "relevance" / "topics.jsonl.gz")
    f1 = fmean(measures.topic_f1(replay.replay(e, file.pages, describer)) for e in file.episodes)
    yield Row(
        "Topics: F1 of the best match", f1, "", floor=0.85, target=0.92, higher_is_better=True
    )


def _readers(shared, describer, seeds=HELD_OUT):
    """Each reader's topics, and the subject of each title."""
    articles, found = categories(shared), {"texts": [], "titles alone": []}
    for read in (reading(articles, seed) for seed in seeds):
        about = {page.title: subject for page, subject in read.items()}
        found["texts"].append((_learned(read, describer), about))
        titles = [replace(page, text="") for page in read]
        found["titles alone"].append((_learned(titles, describer), about))
    return found


def _joins_two(topics, about):
    """A topic holds a subject with a third of its pages, or five that are a quarter of its own."""
    sizes = Counter(about.values())
    for topic in topics:
        counts = Counter(about[title] for title in topic.titles)
        held = [
            s for s, n in counts.items() if 3 * n >= sizes[s] or n >= max(5, counts.total() / 4)
        ]
        if topic.parent is None and len(held) > 1:
            return True
    return False


def _learned(pages, describer):
    by_url = {page.url: page for page in pages}
    with replay.reader([Reading(page=url) for url in by_url], by_url, describer) as agent:
        return _topics_of(agent)


def _topics_of(agent):
    with agent.learner.reading() as profile, agent.store.reading() as db:
        tree = profile.hierarchy
        titles = dict(db.exec_driver_sql("SELECT id, title FROM experiences").all())
        return [
            Topic(
                topic.label,
                topic.parent_id and tree.topics[topic.parent_id].label,
                [titles[page] for page in tree.members(topic.id).tolist()],
            )
            for topic in tree.topics.values()
        ]


def _programmer(shared, describer):
    files = [shared / "everyday" / "programmer" / name for name in ("pages.jsonl.gz", "History")]
    with tempfile.TemporaryDirectory() as folder:
        agent = Agent(Home(Path(folder)), describer=describer)
        with closing(agent.store), closing(agent.worker):
            imports.record(agent, imports.make_plan(files, no_progress, ()), no_progress)
            agent.learner.study()
            return _topics_of(agent)


@click.command(help="Write topics drawn at random: the programmer's, and the held-out readers'.")
@click.argument("file", type=click.File("w", "utf-8"))
@click.option("--shared", type=Path, default=SHARED)
@click.option("--seed", default=HELD_OUT.start, help="The first reader's. Use a new one each time.")
def main(file, shared, seed):
    chance = random.Random(seed)
    describer = replay.SharedDescriber(config.Profile(languages=("en",)))
    readers = _readers(shared, describer, range(seed, seed + len(HELD_OUT))).values()
    others = [topic for kind in readers for topics, _ in kind for topic in topics]
    drawn = _programmer(shared, describer)
    drawn += chance.sample(others, LABELS - len(drawn))
    for number, topic in enumerate(chance.sample(drawn, len(drawn)), start=1):
        file.write(f"{number}. Label: {topic.label}\n   Parent: {topic.parent or '(none)'}\n")
        for title in chance.sample(topic.titles, min(TITLES, len(topic.titles))):
            file.write(f"   - {title}\n")
        file.write("\n")


if __name__ == "__main__":
    main()
