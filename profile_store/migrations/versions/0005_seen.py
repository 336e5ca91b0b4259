"""Pages that were only seen, the user's notes, and other addresses of a page."""

from alembic import op

revision = "0005"
down_revision = "0004"

STATEMENTS = """
ALTER TABLE experiences ADD COLUMN seen_only BOOLEAN NOT NULL DEFAULT 0

ALTER TABLE experiences ADD COLUMN note VARCHAR NOT NULL DEFAULT ''

ALTER TABLE visits ADD COLUMN seen_only BOOLEAN NOT NULL DEFAULT 0

DROP INDEX ix_experiences_model

CREATE INDEX ix_experiences_model ON experiences (model) WHERE seen_only = 0

CREATE INDEX ix_experiences_seen ON experiences (read_at) WHERE seen_only = 1

CREATE INDEX ix_visits_seen ON visits (at) WHERE seen_only = 1

CREATE TABLE aliases (
    "key" VARCHAR NOT NULL PRIMARY KEY, site VARCHAR NOT NULL, at FLOAT NOT NULL,
    experience_id INTEGER NOT NULL,
    FOREIGN KEY (experience_id) REFERENCES experiences (id) ON DELETE CASCADE)

CREATE INDEX ix_aliases_experience_id ON aliases (experience_id)

INSERT INTO state SELECT 'seen_notice', 'true' FROM experiences LIMIT 1

DROP VIEW v_experiences

CREATE VIEW v_experiences AS
SELECT url, title, strftime('%Y-%m-%dT%H:%M:%SZ', read_at, 'unixepoch') AS read_at, interest,
    topic_id
FROM experiences WHERE rating >= 0 AND NOT seen_only

CREATE VIEW v_seen AS
SELECT url, title, strftime('%Y-%m-%dT%H:%M:%SZ', read_at, 'unixepoch') AS seen_at
FROM experiences WHERE seen_only
"""


def upgrade() -> None:
    for statement in STATEMENTS.split("\n\n"):
        op.execute(statement)
