"""Whether the database file is whole."""

from sqlalchemy import Connection


def is_intact(db: Connection) -> bool:
    """Reads every page, which opening the file does not."""
    return db.exec_driver_sql("PRAGMA quick_check(1)").scalar() == "ok"
