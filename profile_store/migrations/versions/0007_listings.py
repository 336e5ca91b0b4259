"""Several sources can list one item. Items can be read, and a feed can be gone for good."""

from alembic import op

revision = "0007"
down_revision = "0006"

STATEMENTS = """
CREATE TABLE listings (
    source_id INTEGER NOT NULL, item_id INTEGER NOT NULL, PRIMARY KEY (source_id, item_id),
    FOREIGN KEY (source_id) REFERENCES sources (id) ON DELETE CASCADE,
    FOREIGN KEY (item_id) REFERENCES items (id) ON DELETE CASCADE)

CREATE INDEX ix_listings_item_id ON listings (item_id)

INSERT INTO listings SELECT source_id, id FROM items

CREATE TRIGGER items_follow_listings AFTER DELETE ON listings
BEGIN
    DELETE FROM items
    WHERE id = old.item_id AND NOT EXISTS (SELECT 1 FROM listings WHERE item_id = old.item_id);
    UPDATE items
    SET stale = 1, source_id = (SELECT min(source_id) FROM listings WHERE item_id = old.item_id)
    WHERE id = old.item_id AND source_id = old.source_id;
END

CREATE TRIGGER listings_go_before_their_source BEFORE DELETE ON sources
BEGIN DELETE FROM listings WHERE source_id = old.id; END

ALTER TABLE sources ADD COLUMN gone BOOLEAN NOT NULL DEFAULT 0

UPDATE sources SET etag = '', modified = ''

ALTER TABLE items ADD COLUMN on_topic BOOLEAN NOT NULL DEFAULT 1

ALTER TABLE items ADD COLUMN series VARCHAR

ALTER TABLE items ADD COLUMN opened_at FLOAT

ALTER TABLE items ADD COLUMN marked_read BOOLEAN NOT NULL DEFAULT 0

CREATE INDEX ix_items_source_id_series ON items (source_id, series)

DROP INDEX ix_items_source_id

UPDATE items SET stale = 1
"""


def upgrade() -> None:
    for statement in STATEMENTS.split("\n\n"):
        op.execute(statement)
