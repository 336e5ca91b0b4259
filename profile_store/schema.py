"""What the modules that define tables have in common."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, MetaData, Table, func, select

metadata = MetaData(naming_convention={"ix": "ix_%(table_name)s_%(column_0_N_name)s"})


def among(column: ColumnElement[Any], values: Iterable[object]) -> ColumnElement[bool]:
    """`column IN values`, for any number of values: SQLite limits the count of parameters."""
    listed = func.json_each(json.dumps(list(values), default=int)).table_valued("value")
    return column.in_(select(listed.c.value))


def upsert(db: Connection, table: Table, rows: Sequence[tuple[object, ...]]) -> None:
    """Insert rows, or update those whose primary key is there. Values are in column order.

    This goes straight to the driver, which makes a large import three times as fast.
    """
    names = [f'"{column.name}"' for column in table.columns]
    keys = [f'"{column.name}"' for column in table.primary_key]
    updates = ", ".join(f"{name} = excluded.{name}" for name in names if name not in keys)
    if rows:
        db.exec_driver_sql(
            f"INSERT INTO {table.name} ({', '.join(names)}) VALUES ({', '.join('?' * len(names))})"
            f" ON CONFLICT ({', '.join(keys)}) DO UPDATE SET {updates}",
            list(rows),
        )
