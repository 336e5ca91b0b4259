"""Visits to habitual pages, and indexes for the user's usual sites, and a plainer table name."""

from alembic import op

revision = "0003"
down_revision = "0002"

STATEMENTS = """
CREATE TABLE site_visits (
    "key" VARCHAR NOT NULL, site VARCHAR NOT NULL, at FLOAT NOT NULL,
    PRIMARY KEY ("key", at)) WITHOUT ROWID

CREATE INDEX ix_site_visits_site ON site_visits (site)

CREATE INDEX ix_experiences_site ON experiences (site)

CREATE INDEX ix_clicks_site ON clicks (site)

ALTER TABLE engine_rests RENAME TO engine_backoffs
"""


def upgrade() -> None:
    for statement in STATEMENTS.split("\n\n"):
        op.execute(statement)
