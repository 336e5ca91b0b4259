import sqlite3
import time
from contextlib import closing

import pytest

from agent import config
from agent.errors import Failure
from agent.service.browsing import private_windows
from profile_store import experiences
from tests.support import pages

ARTICLE = pages.SOFTWARE[0]
HOUR = 3600


def visit(profile, url, at):
    """Add to a Firefox history, making it if need be."""
    profile.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(profile / "places.sqlite")) as db, db:
        db.execute(
            "CREATE TABLE IF NOT EXISTS moz_places(id INTEGER PRIMARY KEY, url, title, hidden)"
        )
        db.execute("CREATE TABLE IF NOT EXISTS moz_historyvisits(place_id, visit_date, visit_type)")
        place = db.execute("INSERT INTO moz_places(url) VALUES (?)", [url]).lastrowid
        db.execute("INSERT INTO moz_historyvisits VALUES (?, ?, 1)", [place, int(at * 1e6)])


def learned_after(agent, seconds):
    later = time.time() + seconds
    agent.now = lambda: later
    private_windows.confirm(agent)
    with agent.store.reading() as db:
        return experiences.count(db)


@pytest.fixture
def profile(agent, tmp_path):
    folder = tmp_path / "everyday"
    visit(folder, "https://other.example/", time.time())
    config.change(agent.home, {"privacy.confirm_with": [str(folder)]})
    return folder


def test_without_the_setting_no_history_is_needed(agent):
    private_windows.submit(agent, ARTICLE.observation())
    assert learned_after(agent, 0) == 1


def test_a_view_waits_for_its_visit_and_is_written_nowhere_meanwhile(agent, profile):
    private_windows.submit(agent, ARTICLE.observation())
    assert learned_after(agent, 1) == 0
    written = b"".join(path.read_bytes() for path in agent.home.path.iterdir() if path.is_file())
    assert ARTICLE.site.encode() not in written
    visit(profile, f"{ARTICLE.url}?utm_source=feed#top", time.time())
    assert learned_after(agent, 20) == 1


def test_a_view_that_no_history_shows_is_given_up(agent, profile):
    private_windows.submit(agent, ARTICLE.observation())
    assert learned_after(agent, 100) == 0
    visit(profile, ARTICLE.url, time.time())
    assert learned_after(agent, 200) == 0
    assert agent.part(private_windows.Unconfirmed).pages == 1


@pytest.mark.parametrize(("hours_ago", "learned"), [(8, 1), (30, 0)])
def test_only_a_recent_visit_confirms(agent, profile, hours_ago, learned):
    visit(profile, ARTICLE.url, time.time() - hours_ago * HOUR)
    private_windows.submit(agent, ARTICLE.observation())
    assert learned_after(agent, 100) == learned


def test_an_unreadable_history_confirms_nothing_and_is_reported(agent, profile):
    (profile / "places.sqlite").write_bytes(b"SQLite format 3\0" + b"\xff" * 4096)
    private_windows.submit(agent, ARTICLE.observation())
    with pytest.raises(Failure, match=r"places\.sqlite"):
        learned_after(agent, 100)
    assert learned_after(agent, 200) == 0


def test_stopping_takes_a_last_look(agent, profile, run_async):
    private_windows.submit(agent, ARTICLE.observation())
    assert learned_after(agent, 1) == 0
    visit(profile, ARTICLE.url, time.time())
    run_async(agent.part(private_windows.Unconfirmed).aclose())
    assert learned_after(agent, 2) == 1


def test_our_firefox_needs_confirming_only_for_views_from_while_it_was_open(agent):
    checkpoints = agent.home.path / "browser/firefox/sessionCheckpoints.json"
    visit(checkpoints.parent, "https://other.example/", time.time())
    checkpoints.write_text('{"profile-after-change":true}')
    private_windows.submit(agent, pages.ALL[0].observation())
    checkpoints.write_text('{"profile-after-change":true,"profile-before-change":true}')
    private_windows.submit(agent, pages.ALL[1].observation(time.time() - 30))
    assert learned_after(agent, 100) == 0
    private_windows.submit(agent, pages.ALL[2].observation(time.time() + 30))
    assert learned_after(agent, 100) == 1
