"""`import` as the installed command, in good conditions and bad."""

import os
import pty
import resource
import subprocess
import time

import pytest
from huggingface_hub.constants import HF_HOME

from agent.features.importing.entries import Bookmark, HistoryEntry
from tests.support import histories
from tests.support.pages import BAKING, SOFTWARE
from tests.support.product import COMMAND

AT = time.time() - 3600
PAGES = 600
COUNTS = "SELECT (SELECT count(*) FROM experiences), (SELECT count(*) FROM cases)"


@pytest.fixture
def chromium(product, tmp_path):
    """The profile of the one browser that the user has."""
    product.environment["HF_HOME"] = HF_HOME
    user = str(tmp_path / "user")
    product.environment |= dict.fromkeys(("HOME", "APPDATA", "LOCALAPPDATA"), user)
    product.environment["XDG_CONFIG_HOME"] = f"{user}/.config"
    (folder := tmp_path / "user/.config/chromium/Default").mkdir(parents=True)
    histories.chromium_history(
        folder / "History", [HistoryEntry(a.url, a.title, AT) for a in SOFTWARE]
    )
    histories.chromium_bookmarks(folder / "Bookmarks", [Bookmark(BAKING[0].url, "Rye", AT)])
    return folder


@pytest.fixture
def long_history(tmp_path):
    visits = (
        HistoryEntry(f"https://a.example/{n}", f"{SOFTWARE[n % 4].title} {n}", AT - 9000 * n)
        for n in range(PAGES)
    )
    return histories.chromium_history(tmp_path / "History", visits)


def assert_whole(product):
    assert product.sql("PRAGMA integrity_check") == [("ok",)]
    assert product.sql("PRAGMA foreign_key_check") == []
    counts = product.sql("SELECT count(*) FROM experiences UNION SELECT count(*) FROM texts")
    assert len(counts) == 1


def test_browsers_are_read_only_with_the_users_agreement(product, chromium):
    assert "Found Chromium (Default). Add --yes" in product.run("import", status=2).stderr
    assert not product.home.database.exists()
    report = product.json("import")
    assert (report["visits"], report["bookmarks"]) == (len(SOFTWARE), 1)
    assert report["learned"] == len(SOFTWARE) + 1
    assert product.settings.browsers.watch == ()


def test_a_terminal_is_asked_about_each_browser(product, chromium):
    keyboard, terminal = pty.openpty()
    with os.fdopen(keyboard, "w") as keys, os.fdopen(terminal) as stdin:
        print("y\ny", file=keys, flush=True)
        shown = product.run("import", input=None, stdin=stdin).stdout
    assert "Read Chromium (Default)?" in shown
    assert shown.split()[-2:] == ["learned", str(len(SOFTWARE) + 1)]
    assert product.settings.browsers.watch == (str(chromium),)


def test_a_missing_file_is_named_without_its_control_characters(product):
    done = product.run("import", "no\x1b[2Jfile", "--json", status=1)
    assert done.stdout == ""
    assert "no [2Jfile could not be read: No such file" in done.stderr


def test_an_import_that_is_killed_is_resumed_beside_the_service(product, long_history):
    command = [COMMAND, "import", long_history]
    with subprocess.Popen(command, env=product.environment, stderr=subprocess.PIPE) as process:
        next(line for line in process.stderr if line.startswith(b"Learning"))
        process.kill()
    assert_whole(product)
    assert product.sql(COUNTS)[0][1] < PAGES
    product.start("--no-proxy")
    assert product.json("import", long_history)["skipped"] == {"duplicate": PAGES}
    assert product.sql(COUNTS) == [(PAGES, PAGES)]
    assert_whole(product)


def test_a_full_disk_is_explained_and_leaves_a_whole_database(product, long_history):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (700_000, 700_000))

    product.read([BAKING[0].line()])
    problem = product.run("import", long_history, status=1, preexec_fn=fill_disk).stderr
    assert "disk" in problem.splitlines()[-1]
    assert_whole(product)
    product.run("import", long_history)
    assert product.sql(COUNTS) == [(PAGES + 1, PAGES + 1)]
