"""The newspaper: its sources, their items, and the hours in which a topic is kept out."""

from alembic import op

revision = "0002"
down_revision = "0001"

STATEMENTS = """
CREATE TABLE sources (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, title VARCHAR NOT NULL, url VARCHAR,
    topic_id INTEGER, trusted BOOLEAN NOT NULL, etag VARCHAR NOT NULL, modified VARCHAR NOT NULL,
    polled_at FLOAT, due_at FLOAT NOT NULL, failures INTEGER NOT NULL, problem VARCHAR NOT NULL,
    UNIQUE (url), UNIQUE (topic_id),
    FOREIGN KEY (topic_id) REFERENCES topics (id) ON DELETE CASCADE)

CREATE TABLE feed_offers (
    experience_id INTEGER NOT NULL, site VARCHAR NOT NULL PRIMARY KEY, url VARCHAR NOT NULL,
    pages INTEGER NOT NULL, answered BOOLEAN NOT NULL,
    FOREIGN KEY (experience_id) REFERENCES experiences (id) ON DELETE CASCADE)

CREATE TABLE items (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, source_id INTEGER NOT NULL,
    "key" VARCHAR NOT NULL, url VARCHAR NOT NULL, site VARCHAR NOT NULL, title VARCHAR NOT NULL,
    summary VARCHAR NOT NULL, published_at FLOAT NOT NULL, at FLOAT NOT NULL, story INTEGER,
    verdict VARCHAR NOT NULL, stale BOOLEAN NOT NULL, relevance FLOAT NOT NULL,
    merit FLOAT NOT NULL, topic_id INTEGER, cases JSON NOT NULL, shown_at FLOAT,
    UNIQUE ("key"),
    FOREIGN KEY (source_id) REFERENCES sources (id) ON DELETE CASCADE,
    FOREIGN KEY (topic_id) REFERENCES topics (id) ON DELETE SET NULL)

CREATE INDEX ix_items_source_id ON items (source_id)

CREATE INDEX ix_items_story ON items (story)

CREATE INDEX ix_items_stale ON items (stale)

CREATE INDEX ix_items_shown_at ON items (shown_at)

CREATE INDEX ix_items_verdict_merit ON items (verdict, merit)

CREATE INDEX ix_items_topic_id_verdict_merit ON items (topic_id, verdict, merit)

CREATE TABLE item_descriptions (
    item_id INTEGER NOT NULL PRIMARY KEY, model VARCHAR NOT NULL, terms JSON NOT NULL,
    vector BLOB NOT NULL,
    FOREIGN KEY (item_id) REFERENCES items (id) ON DELETE CASCADE)

CREATE TABLE quiet_hours (
    topic_id INTEGER NOT NULL PRIMARY KEY, start INTEGER NOT NULL, "end" INTEGER NOT NULL,
    workdays_only BOOLEAN NOT NULL,
    FOREIGN KEY (topic_id) REFERENCES topics (id) ON DELETE CASCADE)
"""


def upgrade() -> None:
    for statement in STATEMENTS.split("\n\n"):
        op.execute(statement)
