import configparser
import plistlib
import re
import sys

import pytest

from agent.base.home import Home
from agent.features.setup import login


@pytest.fixture
def home(tmp_path, monkeypatch):
    for variable in ("HOME", "XDG_CONFIG_HOME", "APPDATA"):
        monkeypatch.setenv(variable, str(tmp_path))
    return Home(tmp_path / 'my "$100%" \\ `homé`')


def entry_on(platform, home, monkeypatch):
    monkeypatch.setattr(sys, "platform", platform)
    login.enable(home)
    text = login.entry().read_text()
    assert [login.disable(), login.disable()] == [True, False]
    return text


def test_the_desktop_entry_keeps_an_awkward_path_whole(home, monkeypatch):
    entry = configparser.ConfigParser(interpolation=None)
    entry.read_string(entry_on("linux", home, monkeypatch))
    line = entry["Desktop Entry"]["Exec"].replace("\\\\", "\\").replace("%%", "%")
    quoted = re.findall(r'"((?:\\.|[^"\\$`])*)"', line)
    assert [re.sub(r"\\(.)", r"\1", each) for each in quoted] == [
        *("env", f"PERSONAL_SEARCHER_HOME={home.path}"),
        *(sys.executable, "-P", "-m", "agent", "run"),
    ]


def test_the_launch_agent_runs_at_load(home, monkeypatch):
    job = plistlib.loads(entry_on("darwin", home, monkeypatch).encode())
    assert job["RunAtLoad"]
    assert job["ProgramArguments"][1:3] == [f"PERSONAL_SEARCHER_HOME={home.path}", sys.executable]


def test_the_batch_file_expands_no_variable(home, monkeypatch):
    assert "$100%%" in entry_on("win32", home, monkeypatch)
