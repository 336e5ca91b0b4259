"""An index of titles, sites and terms as they are spelled, for completing a query.

It starts empty, and is filled in the background together with `texts_extra`.
"""

from alembic import op

revision = "0010"
down_revision = "0009"

STATEMENTS = """
CREATE VIRTUAL TABLE texts_spelled USING fts5(
    title, site, terms, prefix = '2 3', columnsize = 0, tokenize = 'unicode61 remove_diacritics 2')

CREATE TRIGGER texts_spelled_follow_experiences AFTER DELETE ON experiences
BEGIN DELETE FROM texts_spelled WHERE rowid = old.id; END

INSERT OR IGNORE INTO unindexed SELECT id FROM experiences
"""


def upgrade() -> None:
    for statement in STATEMENTS.split("\n\n"):
        op.execute(statement)
