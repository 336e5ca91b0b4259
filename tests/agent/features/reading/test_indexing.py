"""The index of addresses and notes, across an upgrade, a kill and a `forget`."""

import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from sqlalchemy import create_engine

from agent.base.observation import Observation
from agent.core.agent import Agent
from agent.features.data import forget
from agent.features.reading import history, indexing
from profile_store import versions
from tests.support.product import eventually

PAGE_COUNT = 250
KILLED_UPGRADE = """
import os, signal, sys
from pathlib import Path
from sqlalchemy import Engine, event
from profile_store.database import Store

@event.listens_for(Engine, "after_cursor_execute")
def kill(connection, cursor, statement, *_):
    if "INSERT INTO unindexed" in statement:
        os.kill(os.getpid(), signal.SIGKILL)

Store(Path(sys.argv[1]))
"""


@pytest.fixture
def released(home):
    """A home whose database is as release 0.1.0 wrote it."""
    engine = create_engine(
        "sqlite://", creator=lambda: sqlite3.connect(home.database, isolation_level=None)
    )
    with engine.connect() as db:
        versions.migrate(db, "0002")
        for id in range(1, PAGE_COUNT + 1):
            key = f"a.example/kedgeree{id}"
            db.exec_driver_sql(
                "INSERT INTO experiences VALUES"
                " (?, ?, ?, 'a.example', 'Rice', '', 100, 1, 0, '', '', '', 0, 0, NULL, 0, '')",
                (id, key, f"https://{key}"),
            )
            db.exec_driver_sql(
                "INSERT INTO texts (rowid, title, text, emphasis) VALUES (?, 'Rice', ?, ?)",
                (id, "Feed the sourdough starter.", "shortlist"),
            )
    engine.dispose()
    return home


def count(agent, query):
    found = history.search(agent, query, limit=1000)
    return len(found["results"]), found["unindexed"]


@pytest.mark.parametrize("is_killed", [False, True])
def test_search_answers_while_an_upgraded_profile_is_indexed(released, describer, is_killed):
    if is_killed:
        upgrade = subprocess.run([sys.executable, "-c", KILLED_UPGRADE, released.database])
        assert upgrade.returncode == -signal.SIGKILL
    agent = Agent(released, describer=describer)
    with closing(agent.store):
        assert count(agent, "sourdough") == (PAGE_COUNT, PAGE_COUNT)
        indexing.index_waiting(agent, limit=100)
        assert count(agent, "shortlist") == (100, PAGE_COUNT - 100)
        indexing.index_waiting(agent)
        assert count(agent, "shortlist") == (PAGE_COUNT, 0)
        with agent.store.reading() as db:
            documented = "SELECT title FROM texts WHERE texts MATCH 'sourdough' ORDER BY rank"
            assert len(db.exec_driver_sql(documented).all()) == PAGE_COUNT


def test_the_service_indexes_by_itself(released, product):
    with product.start("--no-proxy").api() as api:
        eventually(lambda: not api.get("/api/history?q=rice").json()["unindexed"])
        [first, *_] = api.get("/api/history?q=kedgeree17").json()["results"]
    assert first["url"] == "https://a.example/kedgeree17"


def test_a_forgotten_page_leaves_no_word_in_the_index(agent):
    secret = Observation(
        "https://a.example/zyxwomb", 100, "A", "callQuvzork()", "jubjubq", folder=("Vorpalx",)
    )
    agent.learner.record([secret, Observation("https://b.example/", 100, "Other")])
    words = ("zyxwomb", "quvzork", "jubjubq", "vorpalx")
    assert all(count(agent, word) == (1, 0) for word in words)
    forget.forget(agent, url=secret.url)
    files = agent.home.database.parent.glob("profile.db*")
    left = b"".join(file.read_bytes() for file in files).lower()
    assert not [word for word in words if word[1:].encode() in left]
