"""A process that is killed while it exports or forgets leaves no copy behind."""

import os
import signal
import subprocess
import sys

import pytest

from tests.agent.features.data.test_forget import SECRETS, traces
from tests.support.pages import BAKING

KILL = "import os, signal; kill = lambda *_, **__: os.kill(os.getpid(), signal.SIGKILL)"
HALFWAY = """
from agent.features.data import export
whole = export.as_jsonl
def halfway(store):
    yield from list(whole(store)) * 20
    kill()
export.as_jsonl = halfway
"""
BEFORE_SCRUBBING = """
from profile_store import erasure
scrub = erasure.scrub
erasure.scrub = lambda store, **patience: scrub(store, **patience) if patience else kill()
"""


def killed(product, trap, *arguments):
    """Run the command, with a trap that kills it at one point."""
    code = f"{KILL}\n{trap}\nfrom agent.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", code, *arguments], env=product.environment)
    assert done.returncode == -signal.SIGKILL


@pytest.fixture
def folder(product, tmp_path):
    product.read(page.line() for page in (*SECRETS, *BAKING))
    (folder := tmp_path / "exports").mkdir()
    (folder / "profile.jsonl").write_text("the last export")
    return folder


def contents(folder):
    return [path.read_text() for path in folder.iterdir()]


@pytest.mark.skipif(not hasattr(os, "O_TMPFILE"), reason="needs files without names")
def test_a_killed_export_leaves_nothing(product, folder):
    killed(product, HALFWAY, "export", folder / "profile.jsonl")
    assert contents(folder) == ["the last export"]


def test_where_a_draft_needs_a_name_the_next_command_deletes_it(product, folder):
    killed(product, f"vars(os).pop('O_TMPFILE', 0){HALFWAY}", "export", folder / "profile.jsonl")
    assert len(contents(folder)) == 2
    product.run("profile")
    assert contents(folder) == ["the last export"]
    assert list(product.home.path.glob("draft-*")) == []


@pytest.mark.parametrize("scope", [["--site", "clinicnotes.example"], ["--everything", "--yes"]])
def test_a_forget_that_is_killed_before_scrubbing_leaves_no_bytes(agent, product, scope):
    """The agent's open connection keeps the log alive, as a running service would."""
    for page in (*SECRETS, *BAKING):
        agent.learner.learn([page.observation()])
    with agent.store.exclusive() as db:
        db.exec_driver_sql("VACUUM INTO ?", (f"{agent.home.database}.0001.backup",))
    assert "profile.db-wal" in traces(agent)
    killed(product, BEFORE_SCRUBBING, "forget", *scope)
    assert traces(agent) == []
