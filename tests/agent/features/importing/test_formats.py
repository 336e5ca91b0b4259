"""What is particular to each kind of file."""

import gzip
import json
import os
import plistlib
import sqlite3
import zipfile
from contextlib import closing

import pytest

from agent.base.errors import Failure
from agent.features.importing import pages_file, registry
from agent.features.importing.entries import BadRow, Bookmark, HistoryEntry
from tests.agent.features.importing.test_contract import held
from tests.support import histories

AT = 1_700_000_000
VISITS = [
    HistoryEntry(f"https://a.example/{number}", "Title", AT + number) for number in range(1, 7)
]
NETSCAPE = "<!DOCTYPE NETSCAPE-Bookmark-file-1>\n"


@pytest.fixture
def file(tmp_path):
    return tmp_path / "file"


@pytest.fixture
def read(file):
    def read(content):
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return held(file)

    return read


@pytest.mark.parametrize("saved_as", ["windows-1251", "utf-8"])
def test_bookmarks_that_name_an_older_encoding(read, saved_as):
    meta = '<META HTTP-EQUIV="Content-Type" CONTENT="text/html; charset=windows-1251">'
    page = f'{NETSCAPE}{meta}<DT><A HREF="https://a.example/">Хлеб</A>'
    assert read(page.encode(saved_as)).entries[0].title == "Хлеб"


@pytest.mark.parametrize("sign", ["&", "&amp;"])
def test_a_bookmarks_address_keeps_fields_that_are_named_like_entities(read, sign):
    url = "https://a.example/?id=1&region=eu&timestamp=2&copy=3"
    [bookmark] = read(
        f'{NETSCAPE}<DT><A HREF="{url.replace("&", sign)}">R&D &#38; Q&amp;A</A>'
    ).entries
    assert (bookmark.url, bookmark.title) == (url, "R&D & Q&A")


def test_a_time_of_day_in_its_own_column_joins_its_date(read):
    apart = read("date,time,url\n3/14/2025,9:05:12 PM,https://a.example/").entries
    assert apart == read("date,url\n2025-03-14 21:05:12,https://a.example/").entries


def test_bookmarks_without_a_date_in_seconds_and_in_milliseconds(read):
    links = ("", 'ADD_DATE="1700000000"', 'ADD_DATE="1700000000000"')
    page = NETSCAPE + "".join(f'<DT><A HREF="https://a.example/" {date}>A</A>' for date in links)
    assert [bookmark.at for bookmark in read(page).entries] == [None, AT, AT]


def test_a_link_after_a_subfolder_is_back_in_the_folder(read):
    page = f"""{NETSCAPE}<DL><p><DT><H3 PERSONAL_TOOLBAR_FOLDER="true">Barre</H3><DL><p>
        <DT><H3>Food</H3><DD>About the folder<DL><p>
            <DT><H3>Bread</H3><DL><p>
                <DT><A HREF="https://a.example/1" TAGS="rye">One</A><DD>A note
            </DL><p>
            <DT><A HREF="https://a.example/2">Two</A>"""
    assert read(page).entries == [
        Bookmark("https://a.example/1", "One", None, ("Food", "Bread"), "A note", "rye"),
        Bookmark("https://a.example/2", "Two", None, ("Food",)),
    ]


def test_a_comment_that_swallows_the_rest_of_a_file_is_reported(read):
    plan = read(NETSCAPE + '<A HREF="https://a.example/">A</A>\n<!-- <A HREF="https://b.example">')
    assert len(plan.entries) == 1
    assert "line 3: a tag is never closed" in plan.notes[0]


def test_pockets_list_of_links(read):
    page = '<html><h1>Unread</h1><ul><li><a href="https://a.example/" time_added="1700000000">A</a>'
    assert read(page).entries == [Bookmark("https://a.example/", "A", AT)]


def test_folders_nested_without_end_are_cut_short(read):
    page = NETSCAPE + "<H3>x</H3><DL>" * 20_000 + '<A HREF="https://a.example/">A</A>'
    assert len(read(page).entries[0].folder) == 32


def test_a_property_list_that_contains_itself(read):
    folder = {"WebBookmarkType": "WebBookmarkTypeList", "Children": []}
    folder["Children"] += [folder, {"URLString": "https://a.example/"}]
    entries = read(plistlib.dumps(folder, fmt=plistlib.FMT_BINARY)).entries
    assert {entry.url for entry in entries} == {"https://a.example/"}


def test_a_visit_that_is_still_in_the_log_of_a_locked_database(file):
    histories.firefox_history(file, VISITS[:1])
    with closing(sqlite3.connect(file)) as browser:
        browser.executescript("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL")
        with browser:
            histories.add_firefox_visit(browser, VISITS[1])
        before = {path: path.read_bytes() for path in file.parent.iterdir()}
        assert held(file).entries == VISITS[:2]
        assert {path: path.read_bytes() for path in file.parent.iterdir()} == before


def test_no_copy_of_a_database_is_left_behind(file, tmp_path_factory, monkeypatch):
    scratch = tmp_path_factory.mktemp("scratch")
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    held(histories.chromium_history(file, VISITS))
    file.write_bytes(file.read_bytes()[:5000])
    with pytest.raises(Failure, match="damaged or incomplete"):
        held(file)
    assert list(scratch.iterdir()) == []


def test_chromium_leaves_out_redirects_frames_reloads_and_errors(file):
    histories.edit(
        histories.chromium_history(file, VISITS),
        """UPDATE visits SET transition = 0x10000000 WHERE id = 1;
        UPDATE visits SET transition = -1610612736 WHERE id = 2;
        UPDATE visits SET transition = 0x30000003 WHERE id = 3;
        UPDATE visits SET transition = 0x30000008 WHERE id = 4;
        UPDATE urls SET hidden = 1 WHERE id = 5;""",
    )
    assert held(file).entries == [VISITS[1], VISITS[5]]


def test_chromium_prefers_time_in_front_and_distrusts_a_tab_left_open(file):
    histories.edit(
        histories.chromium_history(file, VISITS[:4]),
        """UPDATE visits SET visit_duration = 36000e6 WHERE id < 3;
        UPDATE context_annotations SET total_foreground_duration = 2e6 WHERE visit_id = 1;
        INSERT INTO keyword_search_terms VALUES (4, 'x');
        UPDATE urls SET title = CAST(x'41ff' AS TEXT) WHERE id = 1;""",
    )
    visits = held(file).entries
    assert [visit.seconds for visit in visits] == [2, 60, None, None]
    assert [visit.routine for visit in visits] == [False, False, False, True]
    assert visits[0].title == "A\ufffd"


def test_firefox_adds_up_stays_and_does_not_take_tags_for_bookmarks(file):
    stays = [
        HistoryEntry("https://a.example/", "A", AT, 10),
        HistoryEntry("https://a.example/", "A", AT, 5, True),
    ]
    histories.edit(
        histories.firefox_history(file, stays),
        """UPDATE moz_historyvisits SET visit_type = 9 WHERE id = 2;
        INSERT INTO moz_bookmarks (id, type, fk, parent, title) VALUES
            (4, 1, 1, 2, 'Mine'), (5, 2, NULL, 3, 'rye'), (6, 1, 1, 5, NULL);""",
    )
    assert held(file).entries == [
        HistoryEntry("https://a.example/", "A", AT, 15, True),
        Bookmark("https://a.example/", "Mine", None, tags="rye"),
    ]


def test_takeout_unwraps_visits_and_leaves_searches_out(read):
    rows = [
        {"titleUrl": "https://www.google.com/url?q=https%3A%2F%2Fa.example%2F%3Fid%3D7&usg=x"},
        {"titleUrl": "https://www.google.com/search?q=bread"},
    ]
    common = {"header": "Search", "title": "Visited A", "time": "2023-11-14T22:13:20.000Z"}
    entries = read(json.dumps([row | common for row in rows])).entries
    assert entries == [HistoryEntry("https://a.example/?id=7", "A", AT)]


def test_an_archive_gives_its_history_and_bookmarks_but_not_its_passwords(file, tmp_path):
    bookmark = Bookmark("https://b.example/", "B", AT)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(histories.safari_export(tmp_path / "1", VISITS), "Verlauf.json")
        archive.write(histories.bookmark_html(tmp_path / "2", [bookmark]), "../Lesezeichen.html")
        archive.writestr("Kennwörter.csv", "Titel,URL,Kennwort\nC,https://c.example/,time_added")
        archive.writestr("Karten.json", '{"payment_cards": []}')
    assert held(file).entries == [*VISITS, bookmark]


def test_what_unpacks_to_too_much_is_refused(read, file):
    with pytest.raises(Failure, match="over 256 MB"):
        read(b"mozLz40\0\xff\xff\xff\x7f\x10a")
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("History.json", '{"Browser History": []}' + " " * 10_000)
        archive.filelist[0].file_size = 2**30
    with pytest.raises(Failure, match="over 256 MB"):
        held(file)


CLEAN = (
    "Title,URL,Created\nCafé,https://a.example/1,2024-03-05\nTides,https://a.example/2,2024-04-21\n"
)


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";"),
        "sep=;\n" + CLEAN.replace(",", " ; "),
        CLEAN.replace("Title,URL,Created", "TITLE, Link ,Date added"),
        CLEAN.replace("URL", "Adresse"),
        CLEAN.replace("\n", "\n,,\n\n"),
        "My links, 2024\n\n" + CLEAN,
        CLEAN + "Title,URL,Created\n",
        CLEAN.replace("https://", ""),
        *(
            CLEAN.replace("2024-03-05", first).replace("2024-04-21", second)
            for first, second in [
                ("05/03/2024", "21/04/2024"),
                ("3/5/24", "4/21/24"),
                ("05.03.2024", "21.04.2024"),
                ("5 March 2024", '"Apr 21, 2024"'),
                ("20240305", "2024/04/21 00:00"),
                ("45356", "45403.0"),
            ]
        ),
    ],
)
def test_a_spreadsheet_as_people_save_it(read, saved):
    clean, plan = read(CLEAN).entries, read(saved)
    assert [bookmark.title for bookmark in clean] == ["Café", "Tides"]
    assert (plan.entries, plan.notes) == (clean, [])


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("X,no address,", "'no address' is not a web address"),
        ('"X,https://a.example/3,', "is not a web address"),
        ("X,https://a.example/3,01/02/2024", "could have the day or the month first"),
        ("X,https://a.example/3,May", "'May' is not a time"),
        ("X,https://a.example/3,1.70E+09", "is not a time"),
        ("X,https://a.example/3,5 Mar 2024 9:00 XYZT", "is not a time"),
    ],
)
def test_one_bad_row_is_named_and_the_rest_are_read(read, row, cause):
    plan = read(CLEAN.replace("\nTides", f"\n{row}\nTides"))
    assert (len(plan.entries), plan.unreadable) == (2, 1)
    assert "line 3: " in plan.notes[0]
    assert cause in plan.notes[0]


@pytest.mark.parametrize(
    "written",
    [
        "Tue Nov 14 2023 23:13:20 GMT+0100 (Central European Standard Time)",
        "15/Nov/2023:01:13:20 +0300",
        "2023-11-14 22:13:20 UTC",
        "1700000000000000",
    ],
)
def test_times_that_name_their_zone(read, written):
    assert read(f"url,time\nhttps://a.example/,{written}").entries[0].at == AT


@pytest.mark.parametrize(
    "content",
    [
        "https://a.example/1,5\nhttps://a.example/2\n",
        '"https://a.example/1,5",One\nhttps://a.example/2,Two\n',
        "One;https://a.example/1,5\nTwo;https://a.example/2\n",
        "Address;Website\n1 High St;https://a.example/1,5\n2 Low St;https://a.example/2\n",
    ],
)
def test_the_column_of_addresses_is_found_by_what_it_holds(read, content):
    urls = [entry.url for entry in read(content).entries]
    assert urls == ["https://a.example/1,5", "https://a.example/2"]


def test_the_services_tags_folders_and_notes(read):
    content = 'url,folder,tags,note\nhttps://a.example/,Science / Sea,"[""moon"",""tide""]","a\nb"'
    (bookmark,) = read(content).entries
    assert bookmark == Bookmark(bookmark.url, "", None, ("Science", "Sea"), "a\nb", "moon, tide")


@pytest.mark.parametrize(
    ("content", "nature"),
    [
        (b"\x89PNG\r\n\x1a\n\0\0\x01", "not a history"),
        ("Dear all,\nthe notes are at\nhttps://a.example/\nas ever.\nYours", "not a history"),
        ("name,age\nx,3", "not a history"),
        ('<!doctype html><a href="https://a.example/">A page</a>', "not a list of bookmarks"),
        ('{\n"name": "package"}', "JSON, but not a known export"),
        ('{"roots": {"bookmark_bar": {"chi', "damaged or incomplete"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
        pytest.param(f"{NETSCAPE}&#{'9' * 5000};<DL>", "not well-formed", id="endless character"),
        ("name,url,username,password\nA,https://a.example/,me,secret", "list of passwords"),
        ("Titel;URL;Kennwort;Notes\nA;https://a.example/;secret;1234", "list of passwords"),
    ],
)
def test_a_file_of_another_kind_is_named(read, file, content, nature):
    with pytest.raises(Failure, match=nature) as refusal:
        read(content)
    assert str(file) in str(refusal.value)


def test_what_is_not_a_browsers_file_at_all(file):
    with pytest.raises(Failure, match="No such file"):
        held(file)
    with pytest.raises(Failure, match="a database, but not"):
        held(histories.edit(file, "CREATE TABLE notes (text)"))
    os.mkfifo(pipe := file.with_name("pipe"))
    with pytest.raises(Failure, match="not an ordinary file"):
        held(pipe)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_pages_file_names_each_bad_line_and_reads_the_rest(file, encoding, monkeypatch):
    monkeypatch.setattr(pages_file, "MAX_LINE_CHARACTERS", 200)
    lines = [
        "not json",
        "",
        '{"title": "No address"}',
        '{"url": "ftp://a.example/"}',
        '{"url": "https://a.example/", "rating": 5}',
        '{"url": "https://a.example/", "time": "soon"}',
        '{"url": "https://a.example/", "text": ["a"]}',
        json.dumps({"url": "https://a.example/", "text": "a" * 500}),
        '{"url": "https://a.example/", "title": "é\\ud800", "time": "2023-11-14T23:13:20+01:00"}',
    ]
    file.write_bytes("\r\n".join(lines).encode(encoding))
    with registry.opened(file) as source:
        assert pages_file.recognises(source)
        *bad, good = pages_file.read(source)
    assert all(isinstance(row, BadRow) for row in bad)
    assert [row.problem[:6] for row in bad] == [f"line {n}" for n in (1, 3, 4, 5, 6, 7, 8)]
    assert good == pages_file.Line("https://a.example/", "é?", "", "", AT, 0)


def test_a_pages_file_may_be_gzipped_and_is_refused_if_cut_short(file):
    packed = gzip.compress(b'{"url": "https://a.example/"}\n' * 50)
    file.write_bytes(packed)
    with registry.opened(file) as source:
        assert pages_file.recognises(source)
        assert [line.url for line in pages_file.read(source)] == ["https://a.example/"] * 50
    file.write_bytes(packed[:-10])
    with pytest.raises(Failure, match="damaged"), registry.opened(file) as source:
        pages_file.count(source)


TABS = [("https://a.example/1,2", "Oak, ash | Trees"), ("https://b.example/?q=1", "“Elm” bark")]


@pytest.mark.parametrize(
    "line",
    ["{0} | {1}\n", "{0}|{1}", "{1} | {0}", "{1} - {0}", "{0} {1}", "{1}: {0}", "{0}\t{1}",
     "{1}\t{0}", "- [{1}]({0})", "[{1}]({0})", "1. {1} <{0}>", "{1}\n{0}\n", "{0}\n{1}"],
)  # fmt: skip
def test_a_list_without_a_heading_row_keeps_its_titles(read, line):
    plan = read("\n".join(line.format(*tab) for tab in TABS))
    assert plan.entries == [Bookmark(url, title, None) for url, title in TABS]
    assert plan.notes == []


@pytest.mark.parametrize("delimiter", [",", ";", "\t", " | "])
def test_a_table_without_a_heading_row_has_its_columns_told_by_content(read, delimiter):
    row = ["7", "2023-11-14T22:13:20Z", "https://a.example/", "Oak and ash"]
    assert read(delimiter.join(row)).entries == [Bookmark(row[2], row[3], AT)]


@pytest.mark.parametrize("rest", ["ann,hunter2", "hunter2"])
def test_passwords_without_a_heading_row_are_not_taken_for_titles(read, rest):
    assert read(f"https://a.example/,{rest}").entries[0].title == ""


@pytest.mark.parametrize(
    "item",
    ["<li><a href='{}'>{}</a>", "<li>\n<img src=i.png> <a href='{}'>\n{}</a> (3 min)</li>",
     "<a href='{}'>{}</a><br>", "<tr><td>1<td><a href='{}'><b>{}</b></a>"],
)  # fmt: skip
def test_any_html_list_of_links_is_read_with_its_headings_as_folders(read, item):
    oak, elm = (item.format(*tab) for tab in TABS)
    page = f"<title>Saved</title><body><h1>Woods</h1><ol>{oak}</ol><h1>Hedges</h1><ul>{elm}</ul>"
    assert read(page).entries == [
        Bookmark(*TABS[0], None, ("Woods",)),
        Bookmark(*TABS[1], None, ("Hedges",)),
    ]


@pytest.mark.parametrize(
    "page",
    ["<p>See <a href='https://a.example/'>this</a>.", "<li><a href='/about'>About</a>",
     f"<li><a href='https://a.example/'>Home</a><p>{'A long story. ' * 40}"],
    ids=range(3),
)  # fmt: skip
def test_a_saved_page_is_not_a_list_of_links(read, page):
    with pytest.raises(Failure, match="not a list of bookmarks"):
        read(page)
