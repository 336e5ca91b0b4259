import importlib
import pkgutil
import sqlite3
from contextlib import closing
from dataclasses import asdict

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine

import profile_store
from profile_store import experiences, feedback, queries, sources, state, texts, versions
from profile_store.database import Store
from profile_store.errors import StoreError
from profile_store.records import Experience, Text, Visit
from profile_store.schema import metadata

PAGE = Experience(
    1, "a.example", "https://a.example/", "a.example", "图书馆", "", 0, 1, 0, "", "", ()
)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "odd ?#% folder name.db"


def fill(db):
    experiences.save(db, [PAGE])
    texts.save(db, {1: Text(PAGE.title, "Some text", "")})


def fill_first_format(db):
    values = "1, :key, :url, :site, :title, '', 0, 1, 0, '', '', '', 0, 0, NULL, 0, ''"
    db.exec_driver_sql(f"INSERT INTO experiences VALUES ({values})", asdict(PAGE))
    db.exec_driver_sql(
        "INSERT INTO texts (rowid, title, text) VALUES (1, ?, 'Text')", (PAGE.title,)
    )


def sql(path, query):
    with closing(sqlite3.connect(path, autocommit=True)) as db:
        return db.execute(query).fetchall()


def test_the_migrations_build_the_tables_that_the_code_defines(path):
    for module in pkgutil.iter_modules(profile_store.__path__):
        importlib.import_module(f"profile_store.{module.name}")
    with closing(Store(path)) as store, store.reading() as db:
        options = {"include_name": lambda name, *_: not (name or "").startswith("texts")}
        assert compare_metadata(MigrationContext.configure(db, opts=options), metadata) == []


def test_the_views_have_their_stable_columns_and_the_file_is_the_owners(path):
    with closing(Store(path)) as store, store.writing() as db:
        fill(db)
    assert sql(path, "SELECT url, title, read_at, interest, topic_id FROM v_experiences") == [
        (PAGE.url, "图书馆", "1970-01-01T00:00:00Z", 1, None)
    ]
    assert sql(path, "SELECT id, parent_id, label, experiences, interest FROM v_topics") == []
    assert sql(path, "PRAGMA journal_mode") == [("wal",)]
    assert path.stat().st_mode & 0o077 == 0


def test_an_upgrade_keeps_the_pages_and_makes_a_backup_first(path):
    first = versions.known()[0]
    engine = create_engine("sqlite://", creator=lambda: sqlite3.connect(path, isolation_level=None))
    with engine.connect() as db:
        versions.migrate(db, first)
        fill_first_format(db)
    engine.dispose()
    with closing(Store(path)) as store, store.reading() as db:
        assert experiences.by_id(db, [1]) == {1: PAGE}
        assert texts.by_id(db, [1])[1].title == "图书馆"
    (backup,) = versions.backups(path)
    assert sql(backup, "SELECT * FROM alembic_version, v_experiences")[0][:2] == (first, PAGE.url)
    assert sql(path, "SELECT * FROM alembic_version") == [(versions.known()[-1],)]


OF_RELEASE_ONE = """
INSERT INTO topics VALUES (1, NULL, 'Libraries', 0, 0, 0, 0, 0), (2, NULL, 'Bread', 0, 0, 0, 0, 0)
INSERT INTO visits VALUES (1, 100, 3600, 30, 0.5), (1, 900, 3600, 40, 1)
INSERT INTO sources VALUES (1, 'Libraries', NULL, 1, 0, '', '', NULL, 0, 0, '')
INSERT INTO sources VALUES (2, 'rye starter', NULL, 2, 0, '', '', NULL, 0, 0, '')
INSERT INTO items VALUES (1, 2, 'c', 'c', 'c', 'Rye', '', 9, 9, 1, 'wanted', 0, 1, 1, 2, '[]', 9)
INSERT INTO followed_links VALUES ('b.example/a', 'b.example', 500, 'A link')
"""


def test_a_database_of_the_first_release_opens_whole(path):
    engine = create_engine("sqlite://", creator=lambda: sqlite3.connect(path, isolation_level=None))
    with engine.connect() as db:
        versions.migrate(db, "0002")
        fill_first_format(db)
        for statement in OF_RELEASE_ONE.strip().splitlines():
            db.exec_driver_sql(statement)
    engine.dispose()
    with closing(Store(path)) as store, store.reading() as db:
        assert experiences.visits_to(db, [1]) == [
            Visit(1, 100, 3600, 30, 0.5),
            Visit(1, 900, 3600, 40, 1),
        ]
        searches = {source.title: source.from_label for source in sources.load(db)}
        assert searches == {"Libraries": True, "rye starter": False}
        (only,) = queries.of(db, 2)
        assert (only.text, only.state, only.typed) == ("rye starter", "fixed", True)
        assert [result.query_id for result in queries.results(db, 2)] == [only.id]
        assert feedback.links(db) == [
            feedback.FollowedLink("b.example/a", "b.example", 500, "A link", from_site="")
        ]


def make_newer(path):
    Store(path).close()
    sql(path, "UPDATE alembic_version SET version_num = '9999'")


@pytest.mark.parametrize(
    ("make", "said"),
    [
        (make_newer, "newer version"),
        (lambda path: path.write_bytes(b"Not a database. " * 100), "is damaged"),
        (lambda path: sql(path, "CREATE TABLE recipes (name)"), "another program's"),
    ],
)
def test_a_database_that_we_cannot_use_is_refused_untouched(path, make, said):
    make(path)
    before = path.read_bytes()
    with pytest.raises(StoreError, match=said):
        Store(path)
    assert path.read_bytes() == before


def test_a_full_disk_is_named_and_the_transaction_is_undone(path):
    with closing(Store(path)) as store:
        with pytest.raises(StoreError, match="disk is full"), store.writing() as db:
            db.exec_driver_sql("PRAGMA max_page_count = 1")
            fill(db)
            state.put(db, "large", "x" * 1_000_000)
        with store.reading() as db:
            assert experiences.is_empty(db)
