"""JSON that is small in a file and huge or bottomless in memory, at each way in."""

import json
import tracemalloc

import lz4.block
import pytest

from agent.base.errors import Failure
from agent.features.importing import imports
from tests.support.product import eventually

HEADER = '{"format":"personal-searcher","version":1}\n'
PAGE = '{"url": "https://a.example/", "title": "A"}\n'


def take(agent, file):
    return imports.record(agent, imports.make_plan([file], lambda *_: None), lambda *_: None)


@pytest.mark.parametrize("member", ["{}", "[]", '{"a":0}', "1.5"])
def test_a_file_of_countless_values_is_refused_unparsed(agent, tmp_path, member):
    (file := tmp_path / "a.json").write_text(f"[{f'{member},' * 10_000_000}0]")
    tracemalloc.start()
    with pytest.raises(Failure, match="too many JSON values"):
        take(agent, file)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * file.stat().st_size


def test_so_are_a_packed_file_and_single_lines(agent, tmp_path):
    file, many = tmp_path / "file", f"[{'{},' * 4_000_000}0]"
    for content in (b"mozLz40\0" + lz4.block.compress(many.encode()), (HEADER + many).encode()):
        file.write_bytes(content)
        with pytest.raises(Failure, match="too many JSON values"):
            take(agent, file)
    file.write_text(f'{{"url": {many}}}\n{PAGE}')
    report = take(agent, file)
    assert report["learned"] == 1
    assert "line 1: it holds too many JSON values" in report["notes"][0]


@pytest.mark.parametrize("depth", [900, 1400, 100_000])
@pytest.mark.parametrize(
    "shape",
    [
        "%s",
        '[{"href": "https://a.example/", "time": %s}]',
        '{"url": "https://a.example/", "time": %s}',
        '{"url": "https://a.example/", "rating": %s}',
        HEADER + '{"type": "page", "folder": %s}',
        '{"format": "personal-searcher", "version": %s}',
    ],
)
def test_an_upload_of_deep_json_gets_a_reason(ui, shape, depth):
    content = shape % ("[" * depth + "]" * depth)
    first = ui.post("/import/files", files={"file": ("deep.json", content)}).text
    page = first
    if "<h1>Importing" in first:
        page = eventually(lambda: "<h1>Importing" not in (now := ui.get("/import").text) and now)
    assert "deep.json" in page
    assert "The import failed with" not in page


@pytest.mark.parametrize("path", ["/profile/cards", "/profile/cards/seed"])
def test_a_deep_card_is_refused(ui, path):
    card = json.dumps({"format": "personal-searcher-card", "version": 1, "topics": 0})
    answer = ui.post(path, files={"card": ("card", card.replace("0", "[" * 100_000))})
    assert answer.status_code < 500
    assert "nested too deeply" in answer.text


def test_a_wrong_line_of_an_export_is_refused_in_little_memory(agent, tmp_path):
    terms = dict.fromkeys(map(str, range(100_000)), "")
    page = {"type": "page", "visits": [{}] * 100_000, "case": {"terms": terms}}
    (file := tmp_path / "export").write_text(HEADER + json.dumps(page))
    tracemalloc.start()
    with pytest.raises(Failure, match=r"line 2: page\.url: Field required"):
        take(agent, file)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50 * 2**20
