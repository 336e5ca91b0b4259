import gzip
import json
import random
import time
from xml.etree import ElementTree

import numpy as np
import pytest

from agent.base.errors import Failure
from agent.evaluation import episodes, measures, report
from agent.evaluation.replay import Answer
from agent.profile.judging.relevance import Judgement, Ranking
from agent.text.json_lines import LONGEST_LINE
from profile_store.records import DAY
from tests.benchmarks.relevance import ENGLISH, LIMITS, figures
from tests.support import engines
from tests.support.pages import AGENTS_RESULTS, BAKING, SOFTWARE

READ = SOFTWARE + BAKING
PAGES = [
    *({"id": a.url, "url": a.url, "title": a.title, "text": a.text} for a in READ),
    *(
        {"id": url, "url": url, "title": title, "text": text}
        for _, url, title, text in AGENTS_RESULTS
    ),
]
SEARCH = {
    "type": "episode",
    "id": "s",
    "group": "[red]agents",
    "task": "search",
    "query": "agents",
    "read": [{"page": each.url, "days_ago": 9 - number} for number, each in enumerate(READ)],
    "candidates": [url for _, url, _, _ in AGENTS_RESULTS],
    "relevant": [url for sense, url, _, _ in AGENTS_RESULTS if sense == "software"],
}
TOPICS = {
    "type": "episode",
    "id": "t",
    "task": "topics",
    "read": SEARCH["read"],
    "topics": [[each.url for each in subject] for subject in (SOFTWARE, BAKING)],
}


def write(path, *lines):
    lines = [*({"type": "page", **page} for page in PAGES), *lines]
    path.write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    return path


def test_the_command_reports_answers_and_draws(product, tmp_path):
    unlabelled = {key: value for key, value in SEARCH.items() if key != "relevant"}
    file = write(tmp_path / "episodes.jsonl", SEARCH, TOPICS, unlabelled)
    answers, figure = tmp_path / "answers.jsonl", tmp_path / "figure.svg"
    printed = product.run("evaluate", file, "--answers", answers, "--figure", figure).stdout

    assert printed.splitlines()[1].split()[:5] == ["[red]agents", "1", "MAP", "1.000", "0.347"]
    search, topics, blind = map(json.loads, answers.read_text().splitlines())
    assert sorted(search["shown"]) == sorted(SEARCH["relevant"])
    assert blind == search
    assert sorted(map(sorted, topics["topics"])) == sorted(map(sorted, TOPICS["topics"]))
    assert len(ElementTree.parse(figure).findall("{*}polyline")) == 2
    assert not product.home.database.exists()


def test_a_wrong_output_is_refused_before_any_work(product, tmp_path):
    file = write(tmp_path / "episodes.jsonl", SEARCH)
    before = file.read_text()
    assert "holds the episodes" in product.run("evaluate", file, "--answers", file, status=2).stderr
    assert file.read_text() == before
    refused = product.run("evaluate", file, "--figure", tmp_path / "absent" / "a.svg", status=1)
    assert refused.stderr.startswith("Error: Cannot write") and not refused.stdout


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ([1], "object"),
        ({"type": "reader"}, "reader"),
        (SEARCH | {"task": "sing"}, "task: Input should be"),
        (SEARCH | {"candidates": ["lost"]}, "no page 'lost'"),
        (SEARCH | {"read": [{"page": "p", "days_ago": -1}]}, "read.0.days_ago"),
        ({"type": "page", **PAGES[0]}, "already a page"),
    ],
)
def test_a_malformed_line_is_named(tmp_path, line, problem):
    with pytest.raises(Failure, match=f"line {len(PAGES) + 1}: .*{problem}"):
        episodes.load(write(tmp_path / "episodes.jsonl", line))


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("a.jsonl", b"", "no episodes"),
        ("a.jsonl", b"\n{broken", "line 2: Invalid JSON"),
        ("a.jsonl", b"[" * 100_000, "line 1: Invalid JSON"),
        ("a.jsonl", gzip.compress(b"\n{}"), "line 2: Unable to extract tag"),
        ("a.gz", gzip.compress(b"\n" * 99)[:-9], "is damaged"),
        ("a.gz", gzip.compress(b" " * LONGEST_LINE), "a line may hold"),
    ],
    ids=range(6),
)
def test_an_unreadable_file_is_explained(tmp_path, name, content, problem):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(Failure, match=problem):
        episodes.load(tmp_path / name)


def test_the_measures():
    def answer(relevances=(), topics=(), **labels):
        pages = [str(number) for number in range(len(relevances))]
        episode = episodes.Episode(**SEARCH | {"candidates": pages} | labels)
        return Answer(episode, Ranking(list(map(Judgement, relevances)), True), topics)

    assert measures.average_precision(np.array([0, 1, 0, 1], bool)) == (1 / 2 + 2 / 4) / 2
    assert measures.pooled_f1([answer([0.9, 0.6, 0.1], relevant=["0", "2"])], 0.5) == 0.5
    assert measures.first_page_kept(answer([0.1] + [0.6] * 9 + [0.9] * 2), 0.5) == 0.8
    grouped = Answer(
        episodes.Episode(**TOPICS | {"topics": [["a", "b", "c"], ["d"]]}), None, [["a"], ["d"]]
    )
    assert measures.topic_f1(grouped) == (3 * 0.5 + 1 * 1) / 4


def test_import_then_search_gives_the_order_of_evaluate(product, web, tmp_path):
    engines.play(web, duckduckgo=[result[1:] for result in AGENTS_RESULTS])
    pages = tmp_path / "pages.jsonl"
    lines = (each.line(time.time() - (9 - number) * DAY) for number, each in enumerate(READ))
    pages.write_text("\n".join(map(json.dumps, lines)))
    product.run("import", pages)
    found = json.loads(product.run("search", "agents", "--json").stdout)

    [result] = report.run([episodes.load(write(tmp_path / "episodes.jsonl", SEARCH))], ENGLISH)
    answer = result.answer.as_json()
    assert [each["url"] for each in found["results"]] == answer["shown"]
    assert [each["url"] for each in found["results"] + found["hidden"]] == answer["order"]


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        # One list that is left unfolded moves a sample's F1 by .05, so two groups are taken whole.
        ("search", {"search-20": None, "drift": None, "stranger": 10}),
        ("links", {"links": 5}),
        ("ratings", {"goats": 6}),
        ("languages", {"deu_Latn": 2, "spa_Latn": 2, "zho_Hans": 2}),
    ],
)
def test_a_seeded_subset_meets_the_floors(shared, describer, name, counts):
    file = episodes.load(shared / "relevance" / f"{name}.jsonl.gz")
    chance = random.Random(0)
    groups = {group: [each for each in file.episodes if each.group == group] for group in counts}
    file.episodes[:] = [
        episode
        for group, whole in groups.items()
        for episode in chance.sample(whole, counts[group] or len(whole))
    ]
    found = figures(report.run([file], ENGLISH))
    checked = {measure: found[measure] for measure in found.keys() & LIMITS}
    assert checked
    assert {measure: f for measure, f in checked.items() if f < LIMITS[measure][0]} == {}
