"""Browsers' files, made to order: each holds the given visits or bookmarks in its own format."""

import csv
import html
import json
import plistlib
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import lz4.block

CHROMIUM_SCHEMA = """
CREATE TABLE urls (id INTEGER PRIMARY KEY, url TEXT UNIQUE, title TEXT, hidden INTEGER DEFAULT 0);
CREATE TABLE visits (
    id INTEGER PRIMARY KEY, url INTEGER, visit_time INTEGER, transition INTEGER,
    visit_duration INTEGER DEFAULT 0);
CREATE TABLE context_annotations (visit_id INTEGER PRIMARY KEY, total_foreground_duration INTEGER);
CREATE TABLE keyword_search_terms (url_id INTEGER, term TEXT);
"""
FIREFOX_SCHEMA = """
CREATE TABLE moz_places (
    id INTEGER PRIMARY KEY, url TEXT UNIQUE, title TEXT, description TEXT, hidden DEFAULT 0);
CREATE TABLE moz_historyvisits (id INTEGER PRIMARY KEY, place_id, visit_date, visit_type);
CREATE TABLE moz_places_metadata (place_id, total_view_time, scrolling_time);
CREATE TABLE moz_bookmarks (id INTEGER PRIMARY KEY, type, fk, parent, title, dateAdded, guid);
INSERT INTO moz_bookmarks (id, type, parent, title, guid) VALUES
    (1, 2, 0, '', 'root________'), (2, 2, 1, 'menu', 'menu________'),
    (3, 2, 1, 'tags', 'tags________');
"""
SAFARI_SCHEMA = """
CREATE TABLE history_items (id INTEGER PRIMARY KEY, url TEXT);
CREATE TABLE history_visits (
    history_item, visit_time, title, load_successful DEFAULT 1, redirect_destination);
"""
LINK = 0x3000_0000  # Chromium's transition for a plain click: a redirect chain of one.


def edit(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)
    return path


def chromium_history(path, visits):
    with closing(sqlite3.connect(edit(path, CHROMIUM_SCHEMA))) as db, db:
        for visit in visits:
            page = _page(db, "urls", visit)
            row = db.execute(
                "INSERT INTO visits (url, visit_time, transition) VALUES (?, ?, ?)",
                (page, _since_1601(visit.at), LINK),
            ).lastrowid
            db.execute(
                "INSERT INTO context_annotations VALUES (?, ?)", (row, (visit.seconds or -1) * 1e6)
            )
    return path


def firefox_history(path, visits):
    with closing(sqlite3.connect(edit(path, FIREFOX_SCHEMA))) as db, db:
        for visit in visits:
            add_firefox_visit(db, visit)
    return path


def add_firefox_visit(db, visit):
    place = _page(db, "moz_places", visit)
    db.execute("INSERT INTO moz_historyvisits VALUES (NULL, ?, ?, 1)", (place, _micro(visit.at)))
    if visit.seconds:
        stay = place, visit.seconds * 1000, visit.scrolled * 900
        db.execute("INSERT INTO moz_places_metadata VALUES (?, ?, ?)", stay)


def firefox_bookmarks(path, bookmarks):
    with closing(sqlite3.connect(edit(path, FIREFOX_SCHEMA))) as db, db:
        for bookmark in bookmarks:
            add_firefox_bookmark(db, bookmark)
    return path


def add_firefox_bookmark(db, bookmark):
    insert, parent = "INSERT INTO moz_bookmarks VALUES (NULL, ?, ?, ?, ?, ?, NULL)", 2
    for name in bookmark.folder:
        parent = db.execute(insert, (2, None, parent, name, 0)).lastrowid
    place = _page(db, "moz_places", bookmark)
    db.execute(insert, (1, place, parent, bookmark.title, _micro(bookmark.at)))


def safari_history(path, visits):
    with closing(sqlite3.connect(edit(path, SAFARI_SCHEMA))) as db, db:
        for visit in visits:
            item = db.execute("INSERT INTO history_items VALUES (NULL, ?)", [visit.url]).lastrowid
            db.execute(
                "INSERT INTO history_visits (history_item, visit_time, title) VALUES (?, ?, ?)",
                (item, visit.at - 978_307_200, visit.title),
            )
    return path


def safari_export(path, visits):
    return _json(path, {"metadata": {"browser_name": "Safari"}, "history": _visits(visits)})


def takeout_history(path, visits):
    return _json(path, {"Browser History": _visits(visits)})


def takeout_activity(path, visits):
    rows = [
        {"header": "Chrome", "title": f"Visited {v.title}", "titleUrl": v.url, "time": _iso(v.at)}
        for v in visits
    ]
    return _json(path, rows)


def chromium_bookmarks(path, bookmarks):
    nodes = [
        _nested(
            {"name": each.title, "url": each.url, "date_added": str(_since_1601(each.at))},
            each.folder,
            lambda name, child: {"type": "folder", "name": name, "children": [child]},
        )
        for each in bookmarks
    ]
    return _json(path, {"roots": {"bookmark_bar": {"name": "Leiste", "children": nodes}}})


def firefox_backup(path, bookmarks):
    def folder(name, *children):
        return {"type": "text/x-moz-place-container", "title": name, "children": children}

    nodes = [
        _nested({"title": b.title, "uri": b.url, "dateAdded": _micro(b.at)}, b.folder, folder)
        for b in bookmarks
    ]
    tree = folder("", folder("menu", *nodes) | {"root": "bookmarksMenuFolder"})
    path.write_bytes(b"mozLz40\0" + lz4.block.compress(json.dumps(tree).encode()))
    return path


def safari_bookmarks(path, bookmarks):
    nodes = [
        _nested(
            {
                "WebBookmarkType": "WebBookmarkTypeLeaf",
                "URLString": each.url,
                "URIDictionary": {"title": each.title},
                "ReadingList": {
                    "DateAdded": datetime.fromtimestamp(each.at, UTC).replace(tzinfo=None)
                },
            },
            each.folder,
            lambda name, child: {"Title": name, "Children": [child]},
        )
        for each in bookmarks
    ]
    tree = {"WebBookmarkType": "WebBookmarkTypeList", "Children": nodes}
    path.write_bytes(plistlib.dumps(tree, fmt=plistlib.FMT_BINARY))
    return path


def bookmark_html(path, bookmarks):
    links = (
        _nested(
            f'<DT><A HREF="{html.escape(b.url)}" ADD_DATE="{b.at:.0f}">{html.escape(b.title)}</A>',
            b.folder,
            lambda name, child: f"<DT><H3>{name}</H3>\n<DL><p>\n{child}</DL><p>\n",
        )
        for b in bookmarks
    )
    path.write_text(f"<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p>\n{''.join(links)}</DL>", "utf-8")
    return path


def pinboard(path, bookmarks):
    rows = [{"href": b.url, "description": b.title, "time": _iso(b.at)} for b in bookmarks]
    return _json(path, rows)


def spreadsheet(path, bookmarks):
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = [(b.title, b.url, " / ".join(b.folder), _iso(b.at)) for b in bookmarks]
        csv.writer(file).writerows([("title", "url", "folder", "created"), *rows])
    return path


def _page(db, table, entry):
    return db.execute(
        f"INSERT INTO {table} (url, title) VALUES (?, ?)"
        " ON CONFLICT DO UPDATE SET title = excluded.title RETURNING id",
        (entry.url, entry.title),
    ).fetchone()[0]


def _nested(node, folder, wrap):
    for name in reversed(folder):
        node = wrap(name, node)
    return node


def _visits(visits):
    return [{"url": v.url, "title": v.title, "time_usec": _micro(v.at)} for v in visits]


def _json(path, value):
    path.write_text(json.dumps(value, ensure_ascii=False, indent=1), "utf-8")
    return path


def _micro(at):
    return round(at * 1e6)


def _since_1601(at):
    return _micro(at) + 11_644_473_600_000_000


def _iso(at):
    return datetime.fromtimestamp(at, UTC).isoformat()
