"""Single values that the program keeps about the profile."""

import json
from typing import Any

from sqlalchemy import JSON, Column, Connection, String, Table, bindparam, select

from profile_store.schema import metadata, upsert

state = Table(
    "state",
    metadata,
    Column("name", String, primary_key=True),
    Column("value", JSON, nullable=False),
)
# Built once, since every read of the profile first checks its revision.
_VALUE = select(state.c.value).where(state.c.name == bindparam("name"))


def get(db: Connection, name: str) -> Any:
    return db.scalar(_VALUE, {"name": name})


def put(db: Connection, name: str, value: object) -> None:
    upsert(db, state, [(name, json.dumps(value))])
