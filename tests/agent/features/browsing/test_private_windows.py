import os
import time
from contextlib import closing
from pathlib import Path
from sqlite3 import connect

import pytest

from agent.base import config
from agent.base.errors import Failure
from agent.features.data import forget
from agent.features.importing.entries import HistoryEntry
from profile_store import experiences
from tests.support import histories, pages
from tests.support.application import app_of

ARTICLE = pages.SOFTWARE[0]
HOUR = 3600
FIREFOX = "Mozilla/5.0 (X11; Linux x86_64; rv:153.0) Gecko/20100101 Firefox/153.0"
CHROMIUM = "Mozilla/5.0 (X11) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/156.0 Safari/537.36"
SAFARI = "Mozilla/5.0 (Macintosh) AppleWebKit/605.1.15 Version/26.0 Safari/605.1.15"


def firefox_profile(folder):
    folder.mkdir(parents=True)
    histories.firefox_history(folder / "places.sqlite", [])
    return folder


def visit(profile, url, at):
    with closing(connect(profile / "places.sqlite")) as db, db:
        histories.add_firefox_visit(db, HistoryEntry(url, "", at))


def view(agent, user_agent=FIREFOX):
    seen = ARTICLE.observation()
    learn = lambda: agent.learner.learn([seen])  # noqa: E731
    app_of(agent).browsing.unconfirmed.unless_private(seen.url, seen.at, learn, user_agent)


def learned_after(agent, seconds):
    later = time.time() + seconds
    agent.now = lambda: later
    app_of(agent).browsing.unconfirmed.settle()
    with agent.store.reading() as db:
        return experiences.count(db)


@pytest.fixture
def profile(agent):
    return firefox_profile(Path.home() / ".mozilla/firefox/abcd.default")


@pytest.mark.parametrize(("user_agent", "learned"), [(CHROMIUM, 1), (FIREFOX, 0), ("Secret/1", 0)])
def test_only_a_family_with_no_history_counts_unconfirmed(agent, profile, user_agent, learned):
    view(agent, user_agent)
    assert learned_after(agent, 100) == learned


def test_the_check_can_be_switched_off(agent, profile):
    config.change(agent.home, {"privacy.check_history": False})
    view(agent)
    assert learned_after(agent, 0) == 1


def test_a_view_waits_for_its_visit_and_is_written_nowhere_meanwhile(agent, profile):
    view(agent)
    assert learned_after(agent, 1) == 0
    written = b"".join(path.read_bytes() for path in agent.home.path.iterdir() if path.is_file())
    assert ARTICLE.site.encode() not in written
    visit(profile, f"{ARTICLE.url}?utm_source=feed#top", time.time())
    assert learned_after(agent, 20) == 1


@pytest.mark.parametrize(
    ("user_agent", "file", "write"),
    [
        (CHROMIUM, ".config/BraveSoftware/Brave-Browser/Work/History", histories.chromium_history),
        (SAFARI, "Library/Safari/History.db", histories.safari_history),
    ],
)
@pytest.mark.parametrize(("url", "learned"), [(ARTICLE.url, 1), ("https://other.example/", 0)])
def test_every_family_confirms(agent, user_agent, file, write, url, learned):
    (Path.home() / file).parent.mkdir(parents=True)
    write(Path.home() / file, [HistoryEntry(url, "", time.time())])
    view(agent, user_agent)
    assert learned_after(agent, 100) == learned


def test_chosen_histories_are_the_only_ones_that_count(agent, profile, tmp_path):
    chosen = firefox_profile(tmp_path / "portable")
    config.change(agent.home, {"privacy.confirm_with": [str(chosen)]})
    visit(profile, ARTICLE.url, time.time())
    view(agent)
    view(agent, CHROMIUM)
    assert learned_after(agent, 1) == 0
    visit(chosen, ARTICLE.url, time.time())
    assert learned_after(agent, 2) == 1


def test_a_view_that_no_history_shows_is_given_up(agent, profile):
    view(agent)
    assert learned_after(agent, 100) == 0
    visit(profile, ARTICLE.url, time.time())
    assert learned_after(agent, 200) == 0
    assert app_of(agent).browsing.unconfirmed.pages == 1


@pytest.mark.parametrize(("hours_ago", "learned"), [(8, 1), (13, 0), (30, 0)])
def test_only_a_recent_visit_confirms(agent, profile, hours_ago, learned):
    visit(profile, ARTICLE.url, time.time() - hours_ago * HOUR)
    view(agent)
    assert learned_after(agent, 100) == learned


@pytest.mark.parametrize("content", [b"SQLite format 3\0" + b"\xff" * 4096, b"Not a database"])
def test_an_unreadable_history_confirms_nothing_and_is_reported(agent, profile, content):
    (profile / "places.sqlite").write_bytes(content)
    view(agent)
    with pytest.raises(Failure, match=r"places\.sqlite.*restore it"):
        learned_after(agent, 100)
    assert learned_after(agent, 200) == 0
    assert "cannot be read" in app_of(agent).browsing.unconfirmed.problem_for(FIREFOX)
    assert app_of(agent).browsing.unconfirmed.problem_for(CHROMIUM) is None


def test_a_folder_that_may_not_be_entered_is_not_taken_for_no_history(agent, monkeypatch):
    (folder := Path.home() / "Library/Safari").mkdir(parents=True)
    scandir = os.scandir

    def as_macos_does(path):  # File modes would not stop the superuser.
        if Path(path) == folder:
            raise PermissionError
        return scandir(path)

    monkeypatch.setattr(os, "scandir", as_macos_does)
    view(agent, SAFARI)
    with pytest.raises(Failure, match="history of Safari cannot be read"):
        learned_after(agent, 100)
    assert learned_after(agent, 200) == 0


def test_stopping_takes_a_last_look(agent, profile, run_async):
    view(agent)
    assert learned_after(agent, 1) == 0
    visit(profile, ARTICLE.url, time.time())
    run_async(app_of(agent).browsing.unconfirmed.aclose())
    assert learned_after(agent, 2) == 1


def test_a_waiting_view_is_dropped_when_its_site_is_forgotten(agent, profile):
    view(agent)
    forget.forget(agent, site=ARTICLE.site)
    assert app_of(agent).browsing.unconfirmed.pages == 0
