"""Pages that were only seen, and the user's notes."""

from alembic import op

revision = "0005"
down_revision = "0004"

STATEMENTS = """
ALTER TABLE experiences ADD COLUMN seen_only BOOLEAN NOT NULL DEFAULT 0

ALTER TABLE experiences ADD COLUMN note VARCHAR NOT NULL DEFAULT ''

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
