"""What the latest edits of the topics replaced, so that they can be undone."""

from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.execute(
        """CREATE TABLE topic_edits (
            id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
            summary VARCHAR NOT NULL,
            before JSON NOT NULL)"""
    )
