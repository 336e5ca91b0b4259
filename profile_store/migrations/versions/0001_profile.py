"""The case base, its topics, the text index, feedback, and the two views."""

from alembic import op

revision = "0001"
down_revision = None

STATEMENTS = """
CREATE TABLE topics (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, parent_id INTEGER, label TEXT NOT NULL,
    pinned BOOLEAN NOT NULL, muted BOOLEAN NOT NULL, named_by_user BOOLEAN NOT NULL,
    placed_by_user BOOLEAN NOT NULL, shaped_by_user BOOLEAN NOT NULL,
    FOREIGN KEY (parent_id) REFERENCES topics (id) DEFERRABLE INITIALLY DEFERRED)

CREATE TABLE experiences (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, "key" VARCHAR NOT NULL, url VARCHAR NOT NULL,
    site VARCHAR NOT NULL, title VARCHAR NOT NULL, language VARCHAR NOT NULL,
    read_at FLOAT NOT NULL, interest FLOAT NOT NULL, rating INTEGER NOT NULL,
    reason VARCHAR NOT NULL, source VARCHAR NOT NULL, folder VARCHAR NOT NULL,
    successes FLOAT NOT NULL, failures FLOAT NOT NULL, topic_id INTEGER,
    placed_by_user BOOLEAN NOT NULL, model VARCHAR NOT NULL,
    UNIQUE ("key"),
    FOREIGN KEY (topic_id) REFERENCES topics (id) ON DELETE SET NULL)

CREATE INDEX ix_experiences_topic_id_read_at ON experiences (topic_id, read_at)

CREATE INDEX ix_experiences_model ON experiences (model)

CREATE TABLE visits (
    experience_id INTEGER NOT NULL, at FLOAT NOT NULL, utc_offset INTEGER NOT NULL,
    seconds FLOAT NOT NULL, interest FLOAT NOT NULL,
    PRIMARY KEY (experience_id, at),
    FOREIGN KEY (experience_id) REFERENCES experiences (id) ON DELETE CASCADE) WITHOUT ROWID

CREATE INDEX ix_visits_at ON visits (at)

CREATE TABLE cases (
    experience_id INTEGER NOT NULL PRIMARY KEY, terms VARCHAR NOT NULL, vector BLOB NOT NULL,
    FOREIGN KEY (experience_id) REFERENCES experiences (id) ON DELETE CASCADE)

CREATE VIRTUAL TABLE texts USING fts5(
    title, text, emphasis UNINDEXED, tokenize = 'porter unicode61 remove_diacritics 2')

CREATE TRIGGER texts_follow_experiences AFTER DELETE ON experiences
BEGIN DELETE FROM texts WHERE rowid = old.id; END

CREATE TABLE followed_links (
    "key" VARCHAR NOT NULL PRIMARY KEY, site VARCHAR NOT NULL, at FLOAT NOT NULL,
    title VARCHAR NOT NULL)

CREATE INDEX ix_followed_links_at ON followed_links (at)

CREATE TABLE passed_over (
    "key" VARCHAR NOT NULL PRIMARY KEY, site VARCHAR NOT NULL, at FLOAT NOT NULL,
    times INTEGER NOT NULL)

CREATE INDEX ix_passed_over_at ON passed_over (at)

CREATE TABLE clicks (
    "key" VARCHAR NOT NULL, site VARCHAR NOT NULL, at FLOAT NOT NULL, rank INTEGER NOT NULL,
    plain_rank INTEGER NOT NULL)

CREATE TABLE site_rules (site VARCHAR NOT NULL PRIMARY KEY, rule VARCHAR NOT NULL)

CREATE TABLE engine_rests (
    route VARCHAR NOT NULL PRIMARY KEY, until FLOAT NOT NULL, status VARCHAR NOT NULL,
    detail VARCHAR NOT NULL)

CREATE TABLE forgotten (
    digest VARCHAR NOT NULL, since FLOAT NOT NULL, until FLOAT NOT NULL,
    PRIMARY KEY (digest, since)) WITHOUT ROWID

CREATE TABLE state (name VARCHAR NOT NULL PRIMARY KEY, value JSON NOT NULL)

CREATE VIEW v_experiences AS
SELECT url, title, strftime('%Y-%m-%dT%H:%M:%SZ', read_at, 'unixepoch') AS read_at, interest,
    topic_id
FROM experiences WHERE rating >= 0

CREATE VIEW v_topics AS
WITH RECURSIVE below(top, id) AS (
    SELECT id, id FROM topics
    UNION SELECT top, topics.id FROM below JOIN topics ON topics.parent_id = below.id)
SELECT topics.id, parent_id, label, count(experiences.id) AS experiences,
    total(experiences.interest) AS interest
FROM topics JOIN below ON top = topics.id
LEFT JOIN experiences ON topic_id = below.id AND rating >= 0
GROUP BY topics.id
"""


def upgrade() -> None:
    for statement in STATEMENTS.split("\n\n"):
        op.execute(statement)
