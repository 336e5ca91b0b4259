"""Lists of rules for sites, imported or subscribed to."""

from alembic import op

revision = "0011"
down_revision = "0010"

STATEMENTS = """
CREATE TABLE rule_lists (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, source VARCHAR NOT NULL, name VARCHAR NOT NULL,
    digest VARCHAR NOT NULL, rules INTEGER NOT NULL, skipped INTEGER NOT NULL,
    updated_at FLOAT NOT NULL, checked_at FLOAT NOT NULL, problem VARCHAR NOT NULL,
    skipped_lines JSON NOT NULL, patterns JSON NOT NULL, text VARCHAR NOT NULL, UNIQUE (source))

CREATE TABLE listed_rules (
    host VARCHAR NOT NULL, start VARCHAR NOT NULL, list_id INTEGER NOT NULL, line INTEGER NOT NULL,
    blocks BOOLEAN NOT NULL, scheme VARCHAR NOT NULL, subdomains BOOLEAN NOT NULL,
    path VARCHAR NOT NULL, PRIMARY KEY (host, start, list_id, line),
    FOREIGN KEY (list_id) REFERENCES rule_lists (id) ON DELETE CASCADE) WITHOUT ROWID
"""


def upgrade() -> None:
    for statement in STATEMENTS.split("\n\n"):
        op.execute(statement)
