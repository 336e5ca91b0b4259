"""A followed topic has several queries, and a source can be someone's card.

A topic that was followed before keeps to its one query.
"""

from alembic import op

revision = "0009"
down_revision = "0008"

STATEMENTS = """
CREATE TABLE queries (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, source_id INTEGER NOT NULL,
    text VARCHAR NOT NULL, state VARCHAR NOT NULL, typed BOOLEAN NOT NULL, asked_at FLOAT,
    UNIQUE (source_id, text),
    FOREIGN KEY (source_id) REFERENCES sources (id) ON DELETE CASCADE)

INSERT INTO queries (source_id, text, state, typed, asked_at)
SELECT id, title, 'fixed', NOT from_label, polled_at FROM sources WHERE url IS NULL

ALTER TABLE sources ADD COLUMN evolves BOOLEAN NOT NULL DEFAULT 0

ALTER TABLE sources ADD COLUMN card JSON

ALTER TABLE listings ADD COLUMN query_id INTEGER

UPDATE listings SET query_id = (SELECT id FROM queries WHERE source_id = listings.source_id)

CREATE INDEX ix_listings_query_id ON listings (query_id)
"""


def upgrade() -> None:
    for statement in STATEMENTS.split("\n\n"):
        op.execute(statement)
