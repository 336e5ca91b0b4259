import json

import pytest

from agent.base import browser_profiles
from agent.base.errors import Failure
from agent.features.importing.entries import HistoryEntry
from agent.features.importing.import_plan import ImportPlan
from tests.support import histories

VISITS = [
    HistoryEntry(f"https://a.example/{number}", "A", 1_700_000_000 + number) for number in (1, 2)
]


@pytest.fixture
def place(tmp_path, monkeypatch):
    """Puts a file in a user's folder of the test's own."""
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("XDG_CONFIG_HOME", "APPDATA", "LOCALAPPDATA"):
        monkeypatch.delenv(name, raising=False)

    def place(name, content=""):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
        return path

    return place


@pytest.mark.parametrize(
    ("file", "label"),
    [
        (".config/google-chrome-beta/Profile 2/History", "Chrome (Profile 2)"),
        (".config/opera/Bookmarks", "Opera"),
        ("snap/chromium/common/chromium/Default/History", "Chromium (Default)"),
        (".var/app/com.vivaldi.Vivaldi/config/vivaldi/Default/History", "Vivaldi (Default)"),
        ("AppData/Local/Microsoft/Edge/User Data/Default/AccountBookmarks", "Edge (Default)"),
        (".config/mozilla/firefox/x.new/places.sqlite", "Firefox (x.new)"),
        ("Library/Application Support/Firefox/Profiles/y/places.sqlite", "Firefox (y)"),
        (".librewolf/z/places.sqlite", "LibreWolf (z)"),
        ("Library/Safari/History.db", "Safari"),
    ],
)
def test_finds_a_profile_where_its_browser_keeps_it(place, file, label):
    path = place(file)
    assert [(each.label, each.folder) for each in browser_profiles.installed()] == [
        (label, path.parent)
    ]


def test_names_profiles_as_their_browsers_do_and_skips_guests(place):
    names = {"profile": {"info_cache": {"Default": {"name": "Work"}, "Gone": {"name": "Old"}}}}
    place(".config/chromium/Local State", json.dumps(names))
    place(".config/chromium/Default/History")
    place(".config/chromium/Guest Profile/History")
    elsewhere = place("100% mine/places.sqlite").parent
    place(".mozilla/firefox/profiles.ini", f"[Profile0]\nName=Far\nIsRelative=0\nPath={elsewhere}")
    place(".zen/profiles.ini", "no section")
    assert [each.label for each in browser_profiles.installed()] == [
        "Chromium (Work)",
        "Firefox (Far)",
    ]


def test_encrypted_bookmarks_and_a_damaged_file_are_named_and_the_rest_is_read(place):
    good = histories.chromium_history(place("one/History"), VISITS).parent
    place("one/EncryptedBookmarks2")
    bad = place("two/Bookmarks", '{"roots": ').parent
    plan = ImportPlan()
    plan.add_profiles([bad, good])
    assert plan.entries == VISITS
    assert ["encrypted" in plan.notes[0], "damaged" in plan.notes[1]] == [True, True]
    with pytest.raises(Failure, match="damaged"):
        ImportPlan().add_profiles([bad])
