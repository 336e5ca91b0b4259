"""What every importer must do, and the right answers for files that real programs wrote."""

import json
import random
from contextlib import suppress
from datetime import datetime
from urllib.parse import parse_qs, urlsplit

import pytest

from agent.base.errors import Failure
from agent.features.importing import registry
from agent.features.importing.entries import Bookmark, HistoryEntry
from agent.features.importing.import_plan import ImportPlan
from tests.support import histories

PAGES = [
    ("https://a.example/caf%C3%A9?x=1&y=2", 'Café & "crème" <b>', 1_700_000_000),
    ("http://b.example/图书馆", "图书馆, 地图; 🗺", 1_600_000_000),
]
WITHOUT_FOLDERS = {"pinboard"}


def name_of(importer):
    return importer.__name__.rpartition(".")[2]


every_importer = pytest.mark.parametrize("importer", registry.IMPORTERS, ids=name_of)


def entries_for(importer, pages=PAGES):
    if importer in registry.HISTORIES:
        return [HistoryEntry(*page) for page in pages]
    folder = () if name_of(importer) in WITHOUT_FOLDERS else ("Food", "Bread")
    return [Bookmark(*page, folder) for page in pages]


def sample(importer, folder, pages=PAGES):
    """Its name says nothing of its kind, and would break a carelessly made `file:` address."""
    return getattr(histories, name_of(importer))(
        folder / "what? #1 100%", entries_for(importer, pages)
    )


def held(path):
    plan = ImportPlan()
    plan.add_file(path)
    return plan


@every_importer
def test_reads_addresses_titles_times_and_folders_exactly(importer, tmp_path):
    plan = held(sample(importer, tmp_path))
    assert plan.entries == entries_for(importer)
    assert plan.notes == []


@every_importer
def test_leaves_the_file_and_its_folder_as_they_were(importer, tmp_path):
    path = sample(importer, tmp_path)
    before = path.read_bytes(), path.stat().st_mtime_ns
    held(path)
    assert (path.read_bytes(), path.stat().st_mtime_ns) == before
    assert list(tmp_path.iterdir()) == [path]


@every_importer
def test_keeps_web_addresses_only(importer, tmp_path):
    others = ["javascript:alert(1)", "file:///etc/hosts", "place:sort=8", "chrome://newtab/"]
    path = sample(importer, tmp_path, [*PAGES, *((url, "No", 1_700_000_000) for url in others)])
    assert held(path).entries == entries_for(importer)


@every_importer
def test_a_mangled_file_is_read_or_refused_in_a_sentence(importer, tmp_path):
    whole = sample(importer, tmp_path).read_bytes()
    chance, path, read = random.Random(1), tmp_path / "mangled", 0
    telling = [place for place, byte in enumerate(whole) if byte]
    for _ in range(60):
        path.write_bytes(mangled(whole, telling, chance))
        with suppress(Failure):
            for entry in held(path).entries:
                assert entry.at is None or 0 < entry.at < 5e9
                assert (entry.url + entry.title).encode()
                read += 1
    assert read


def mangled(whole, places, chance):
    data = bytearray(whole)
    for place in chance.sample(places, chance.randint(1, 3)):
        match chance.randrange(6):
            case 0:
                del data[place:]
            case 1:
                data[place:place] = chance.choice([b'"', b"<![", b"\\ud800", b"9" * 30, b"\r"])
            case _:
                data[place : place + 1] = chance.randbytes(1)
    return data


def test_real_files_give_their_counts_and_times(shared):
    samples = shared / "browsers" / "samples"
    answers = json.loads((samples / "expected.json").read_text())
    assert len(answers) > 40
    for name, answer in answers.items():
        plan = held(samples / name)
        visits = [entry for entry in plan.entries if isinstance(entry, HistoryEntry)]
        assert len(visits) == answer.get("kept_visits", answer.get("visits", 0)), name
        assert len(plan.entries) - len(visits) == answer.get("http_bookmarks", 0), name
        assert len(plan.feed_lists) == ("feeds" in answer), name
        assert plan.unreadable == 0, name
        for check in (answer[key] for key in ("check", "bookmark_check") if key in answer):
            at = datetime.fromisoformat(check["utc"]).timestamp()
            wrapped = parse_qs(urlsplit(check["url"]).query).get("q", [None])[0]
            assert (wrapped or check["url"]) in addresses_at(samples / name, at), name


def addresses_at(path, at):
    """The checked row is sometimes a redirect, so in our copy every visit is made to count."""
    shown = {
        "urls": "UPDATE urls SET hidden = 0; UPDATE visits SET transition = 0x30000000",
        "moz_places": "UPDATE moz_places SET hidden = 0",
        "history_visits": "UPDATE history_visits SET redirect_destination = NULL",
    }
    with registry.opened(path) as source:
        for table in shown.keys() & source.tables.keys():
            source.database.executescript(shown[table])
        return [e.url for e in registry.read(source) if e.at and abs(e.at - at) < 1e-6]


def test_real_reading_times(shared):
    generated = shared / "browsers" / "samples" / "generated"
    chromium = held(generated / "chromium-156" / "History").entries
    assert [round(v.seconds, 1) for v in chromium if v.url.endswith("/long")] == [8.2, 6.0]
    firefox = held(generated / "firefox-153" / "places.sqlite").entries
    long = [entry for entry in firefox if entry.url.endswith("/long")]
    assert (long[0].seconds, long[-1].folder, long[-1].tags) == (9.084, ("Reading",), "alpha, beta")
