import csv
import io
import json
import math
import random
import time

import pytest

from agent.base.errors import Failure
from agent.base.observation import Observation
from agent.core import feedback, sites
from agent.core.agent import Agent
from agent.features.data import export, forget
from agent.features.data.restore import restore
from agent.features.importing import imports
from agent.features.topics import editing
from agent.profile.experience_manager import LONGEST_TEXT
from agent.text.document import Document
from profile_store import habits, queries, sources, topics
from profile_store.queries import State
from profile_store.records import DAY
from tests.support.pages import ASTRONOMY, BAKING, SOFTWARE, TRAVEL
from tests.support.product import make_home

NOW = time.time()


def exported(agent):
    return b"".join(export.as_jsonl(agent.store))


def take(agent, file):
    tally = restore(agent, file, lambda *_: None)
    agent.learner.study()
    return tally


def labels(agent):
    query = "SELECT url, label FROM v_experiences JOIN v_topics ON topic_id = id"
    with agent.store.reading() as db:
        return dict(db.exec_driver_sql(query).all())


@pytest.fixture
def other(tmp_path, web, describer):
    other = Agent(make_home(tmp_path / "other", web), describer=describer)
    yield other
    other.store.close()


@pytest.fixture
def file(agent, tmp_path):
    """An export of a profile with every kind of edit."""
    agent.learner.learn(page.observation(NOW - DAY) for page in (*SOFTWARE, *BAKING, TRAVEL[1]))
    feedback.rate(agent, Document(TRAVEL[0].url, TRAVEL[0].title), -1)
    feedback.link_followed(agent, Document("https://a.example/", "A link"), [1])
    sites.set_rule(agent.store, "block", ["spam.example"])
    forget.forget(agent, url=TRAVEL[1].url)
    with agent.learner.changing() as (db, profile):
        query = "SELECT topic_id FROM v_experiences WHERE url = ?"
        bread = db.exec_driver_sql(query, (BAKING[0].url,)).scalar()
        profile.hierarchy.update(bread, label="Loaves", named_by_user=True, pinned=True)
        habits.set_quiet_hours(db, habits.QuietHours(bread, 9, 17))
        search = sources.add(db, title="sourdough", topic_id=bread, evolves=True)
        for text, state in (("sourdough", State.FIXED), ("rye", State.VETOED)):
            queries.put(db, search.id, text, state, typed=True)
        sources.add(db, title="A feed", url="https://a.example/feed")
    (file := tmp_path / "profile.jsonl").write_bytes(exported(agent))
    return file


def test_a_restored_profile_is_the_same_profile(agent, other, file):
    assert take(other, file).learned == len(SOFTWARE) + len(BAKING) + 1
    assert exported(other) == file.read_bytes()
    assert labels(other) == labels(agent)
    kinds = {json.loads(line).get("type") for line in file.read_bytes().splitlines()}
    assert kinds >= {"topic", "page", "site_rule", "feed", "followed_link", "forgotten"}


def test_a_merge_joins_both_keeps_edits_and_can_be_repeated(other, file):
    other.learner.learn(page.observation(NOW - 3 * DAY) for page in (*ASTRONOMY, *BAKING[:2]))
    sites.set_rule(other.store, "lower", ["spam.example"])
    tally = take(other, file)
    assert (tally.learned, tally.skipped) == (len(SOFTWARE) + 2, {"duplicate": 2})
    merged = labels(other)
    assert {merged[page.url] for page in BAKING} == {"Loaves"}
    assert merged.keys() == {page.url for page in (*SOFTWARE, *BAKING, *ASTRONOMY)}
    assert sites.rules(other.store) == {"spam.example": "lower"}
    once = exported(other)
    assert take(other, file).learned == 0
    assert exported(other) == once


def test_importing_ones_own_export_changes_nothing(agent, file):
    take(agent, file)
    assert exported(agent) == file.read_bytes()


def test_an_export_does_not_bring_back_what_was_forgotten_since(agent, file):
    forget.forget(agent, site=SOFTWARE[0].site)
    assert take(agent, file).skipped["forgotten"] == 1
    assert SOFTWARE[0].url.encode() not in exported(agent)


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda data: data[: data.rindex(b'{"type":"page"')], "cut short"),
        (lambda data: data.replace(b'"rating":-1', b'"rating":7'), r"line \d+: page.rating"),
        (lambda data: data.replace(b'"version":2', b'"version":3'), "newer version"),
        (lambda data: data.replace(b'"id":1,"parent_id":null', b'"id":1,"parent_id":1'), "one an"),
    ],
)
def test_a_spoilt_export_is_refused_whole(other, file, spoil, said):
    empty = exported(other)
    file.write_bytes(spoil(file.read_bytes()))
    with pytest.raises(Failure, match=said):
        take(other, file)
    assert exported(other) == empty


@pytest.mark.parametrize(
    ("save", "said"),
    [
        (lambda data: b"# My profile\n" + data, "line 1: Invalid JSON"),
        (lambda data: data.decode().encode("utf-16"), "not UTF-8"),
    ],
)
def test_an_altered_export_is_not_taken_for_a_pages_file(other, file, save, said):
    file.write_bytes(save(file.read_bytes()))
    plan = imports.make_plan([file], lambda *_: None)
    with pytest.raises(Failure, match=said):
        imports.record(other, plan, lambda *_: None)


@pytest.mark.parametrize(
    "save", [lambda data: data.replace(b"\n", b"\r"), lambda data: b"\n" + data]
)
def test_line_ends_and_a_blank_first_line_make_no_difference(other, file, save):
    whole = file.read_bytes()
    file.write_bytes(save(whole))
    take(other, file)
    assert exported(other) == whole


def test_a_merge_numbers_new_topics_from_our_own_last(other, file):
    other.learner.learn(page.observation(NOW - DAY) for page in ASTRONOMY)
    lines = [json.loads(line) for line in file.read_bytes().splitlines()]
    for line in lines:
        for name in {"id", "parent_id", "topic_id"} & line.keys():
            line[name] = line[name] and line[name] + 2**23
    file.write_text("\n".join(map(json.dumps, lines)))
    take(other, file)
    assert "Loaves" in labels(other).values()
    with other.store.reading() as db:
        assert topics.last_id(db) < 100


def test_no_cell_of_the_csv_is_a_formula(agent):
    titles = ["=1+1", "+1", "-1", "@SUM(A1)", "a;=1", 'Plain, "quoted"']
    agent.learner.record(
        Observation(f"https://a.example/{n}", NOW, t) for n, t in enumerate(titles)
    )
    text = b"".join(export.as_csv(agent.store)).decode("utf-8-sig")
    cells = [row["title"] for row in csv.DictReader(io.StringIO(text))]
    assert cells == ["'=1+1", "'+1", "'-1", "'@SUM(A1)", "a;'=1", 'Plain, "quoted"']


def test_an_export_brings_no_control_characters_and_only_feeds_on_the_web(other, file):
    feed = b'{"type":"feed","url":"file:///a","title":"A file","trusted":true}\n{"type":"end"}'
    spoilt = file.read_bytes().replace(b"A feed", rb"A\u001b[2J").replace(b"A link", rb"A\u0000b")
    file.write_bytes(spoilt.replace(b'{"type":"end"}', feed))
    take(other, file)
    lines = map(json.loads, exported(other).splitlines())
    titles = [line["title"] for line in lines if line.get("type") in ("feed", "followed_link")]
    assert titles == ["A [2J", "A b"]


def test_an_export_with_any_field_spoilt_is_refused_whole_or_can_be_exported_again(other, file):
    chance, whole, refusals = random.Random(1), file.read_bytes().splitlines(), 0
    for _ in range(40):
        lines, before = list(map(json.loads, whole)), exported(other)
        line = chance.choice(lines)
        line[chance.choice(list(line))] = chance.choice([None, 1, 2**63, math.nan, "", "\0", []])
        file.write_text("\n".join(map(json.dumps, lines)))
        try:
            take(other, file)
        except Failure:
            refusals += 1
            assert exported(other) == before
    assert 0 < refusals < 40
    assert BAKING[0].url.encode() in exported(other)


def topic_holding(agent, page):
    with agent.store.reading() as db:
        query = "SELECT topic_id FROM v_experiences WHERE url = ?"
        return db.exec_driver_sql(query, (page.url,)).scalar()


def gather(agent, pages):
    """Learns pages, and leaves them in one topic that the user has not edited."""
    agent.learner.learn(page.observation(NOW - DAY) for page in pages)
    with agent.learner.changing() as (_, profile):
        topic_id = profile.hierarchy.add_topic(None)
        profile.hierarchy.assign(dict.fromkeys(profile.cases.ids.tolist(), topic_id))
    return topic_id


def test_an_edit_to_a_small_topic_is_not_applied_to_a_larger_one_that_holds_it(other, file):
    gather(other, (*BAKING, *ASTRONOMY, *TRAVEL))
    take(other, file)
    loaves = {url for url, label in labels(other).items() if label == "Loaves"}
    assert loaves == {page.url for page in BAKING}


def test_a_merge_takes_no_page_from_a_topic_that_was_edited_only_here(other, file):
    ours = gather(other, BAKING[:1])
    editing.rename(other.learner, ours, "Not for me")
    editing.weigh(other.learner, ours, "muted")
    take(other, file)
    assert topic_holding(other, BAKING[0]) == ours
    assert labels(other)[BAKING[1].url] == "Loaves"


def test_no_page_can_make_an_export_too_large_to_restore(agent, other, tmp_path):
    for number in range(6):
        text = f"{number}" + '{"' * (LONGEST_TEXT // 2)
        agent.learner.record([Observation("https://a.example/", number * DAY, "", text, text)])
    (file := tmp_path / "profile.jsonl").write_bytes(exported(agent))
    assert restore(other, file, lambda *_: None).learned == 1
