"""Where things came from, so that each can be forgotten with its origin."""

from alembic import op

revision = "0004"
down_revision = "0003"

STATEMENTS = """
ALTER TABLE visits ADD COLUMN text_digest INTEGER NOT NULL DEFAULT 0

ALTER TABLE visits ADD COLUMN rating INTEGER NOT NULL DEFAULT 0

ALTER TABLE visits ADD COLUMN gave_folder BOOLEAN NOT NULL DEFAULT 0

CREATE TABLE earlier_texts (
    experience_id INTEGER NOT NULL, title VARCHAR NOT NULL, text VARCHAR NOT NULL,
    emphasis VARCHAR NOT NULL,
    FOREIGN KEY (experience_id) REFERENCES experiences (id) ON DELETE CASCADE)

CREATE INDEX ix_earlier_texts_experience_id ON earlier_texts (experience_id)

ALTER TABLE sources ADD COLUMN from_label BOOLEAN NOT NULL DEFAULT 0

UPDATE sources SET from_label = 1 WHERE title = (SELECT label FROM topics WHERE id = topic_id)

CREATE TABLE link_successes (
    experience_id INTEGER NOT NULL, from_site VARCHAR NOT NULL, at FLOAT NOT NULL,
    FOREIGN KEY (experience_id) REFERENCES experiences (id) ON DELETE CASCADE)

CREATE INDEX ix_link_successes_experience_id ON link_successes (experience_id)

ALTER TABLE followed_links RENAME TO old_links

CREATE TABLE followed_links (
    "key" VARCHAR NOT NULL, site VARCHAR NOT NULL, at FLOAT NOT NULL, title VARCHAR NOT NULL,
    from_site VARCHAR NOT NULL,
    PRIMARY KEY ("key", from_site))

INSERT INTO followed_links SELECT "key", site, at, title, '' FROM old_links

DROP TABLE old_links

CREATE INDEX ix_followed_links_at ON followed_links (at)
"""


def upgrade() -> None:
    for statement in STATEMENTS.split("\n\n"):
        op.execute(statement)
