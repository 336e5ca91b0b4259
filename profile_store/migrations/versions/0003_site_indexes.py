"""Indexes for the user's usual sites, and a plainer table name."""

from alembic import op

revision = "0003"
down_revision = "0002"

STATEMENTS = """
CREATE INDEX ix_experiences_site ON experiences (site)

CREATE INDEX ix_clicks_site ON clicks (site)

ALTER TABLE engine_rests RENAME TO engine_backoffs
"""


def upgrade() -> None:
    for statement in STATEMENTS.split("\n\n"):
        op.execute(statement)
