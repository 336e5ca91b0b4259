"""An index of the words that a page is remembered by, but that its text lacks.

It starts empty. `profile_store/extra_words.py` fills it in the background.
"""

from alembic import op

revision = "0006"
down_revision = "0005"

STATEMENTS = """
CREATE VIRTUAL TABLE texts_extra USING fts5(
    address, notes, name_parts, tokenize = 'porter unicode61 remove_diacritics 2')

CREATE TABLE unindexed (
    experience_id INTEGER NOT NULL PRIMARY KEY,
    FOREIGN KEY (experience_id) REFERENCES experiences (id) ON DELETE CASCADE)

INSERT INTO unindexed SELECT id FROM experiences

CREATE TRIGGER texts_extra_follow_experiences AFTER DELETE ON experiences
BEGIN DELETE FROM texts_extra WHERE rowid = old.id; END

CREATE TRIGGER texts_extra_follow_notes AFTER UPDATE OF folder, note ON experiences
WHEN old.folder IS NOT new.folder OR old.note IS NOT new.note
BEGIN
    UPDATE texts_extra SET notes = new.note || char(10) || new.folder WHERE rowid = old.id;
    INSERT INTO unindexed SELECT old.id WHERE old.id NOT IN unindexed;
END
"""


def upgrade() -> None:
    for statement in STATEMENTS.split("\n\n"):
        op.execute(statement)
