"""Bringing a database to the current format, by the numbered steps in `migrations/`."""

import glob
from pathlib import Path

from sqlalchemy import Connection

from profile_store.errors import StoreError

MIGRATIONS = Path(__file__).with_name("migrations")


def known() -> list[str]:
    """The revisions, oldest first. Reading file names avoids importing Alembic."""
    return sorted(path.name[:4] for path in MIGRATIONS.glob("versions/[0-9]*.py"))


def backups(database: Path) -> list[Path]:
    return sorted(database.parent.glob(f"{glob.escape(database.name)}.*.backup"))


def bring_up_to_date(db: Connection, path: Path) -> None:
    revision = _revision(db, path)
    if revision == known()[-1]:
        return
    if revision is not None:
        if revision not in known():
            raise StoreError(
                f"{path} was written by a newer version of personal-searcher (format {revision}), "
                "and was left as it is; upgrade to open it."
            )
        _back_up(db, path.with_name(f"{path.name}.{revision}.backup"))
    db.exec_driver_sql("PRAGMA journal_mode = WAL")
    migrate(db, "head")
    if revision is not None:  # Its free space may hold old text, which no deletion overwrites.
        db.exec_driver_sql("VACUUM")


def migrate(db: Connection, revision: str) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    db.exec_driver_sql("BEGIN IMMEDIATE")
    command.upgrade(config, revision)
    db.commit()


def _revision(db: Connection, path: Path) -> str | None:
    tables = db.exec_driver_sql("SELECT name FROM sqlite_master").scalars().all()
    if "alembic_version" in tables:
        return str(db.exec_driver_sql("SELECT version_num FROM alembic_version").scalar())
    if tables:
        raise StoreError(f"{path} is another program's database, and was left as it is; move it.")
    return None


def _back_up(db: Connection, backup: Path) -> None:
    backup.unlink(missing_ok=True)  # A failed upgrade may have left an older backup.
    backup.touch(mode=0o600)
    db.exec_driver_sql("VACUUM INTO ?", (str(backup),))
