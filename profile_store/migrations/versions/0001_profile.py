"""The case base, its topics, the text index and the two views."""

import importlib
import pkgutil

from alembic import op

import profile_store
from profile_store.schema import metadata

revision = "0001"
down_revision = None


def upgrade() -> None:
    for module in pkgutil.iter_modules(profile_store.__path__):
        importlib.import_module(f"profile_store.{module.name}")
    metadata.create_all(op.get_bind())
    op.execute(
        """CREATE VIRTUAL TABLE texts USING fts5(
            title, text, emphasis UNINDEXED, tokenize = 'porter unicode61 remove_diacritics 2')"""
    )
    op.execute(
        """CREATE TRIGGER texts_follow_experiences AFTER DELETE ON experiences
        BEGIN DELETE FROM texts WHERE rowid = old.id; END"""
    )
    op.execute(
        """CREATE VIEW v_experiences AS
        SELECT url, title, strftime('%Y-%m-%dT%H:%M:%SZ', read_at, 'unixepoch') AS read_at,
            interest, topic_id
        FROM experiences WHERE rating >= 0"""
    )
    op.execute(
        """CREATE VIEW v_topics AS
        WITH RECURSIVE below(top, id) AS (
            SELECT id, id FROM topics
            UNION SELECT top, topics.id FROM below JOIN topics ON topics.parent_id = below.id)
        SELECT topics.id, parent_id, label, count(experiences.id) AS experiences,
            total(experiences.interest) AS interest
        FROM topics JOIN below ON top = topics.id
        LEFT JOIN experiences ON topic_id = below.id AND rating >= 0
        GROUP BY topics.id"""
    )
