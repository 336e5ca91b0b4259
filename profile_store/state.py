"""Single values that the program keeps about the profile."""

from typing import Any

from sqlalchemy import JSON, Column, Connection, String, Table, select
from sqlalchemy.dialects.sqlite import insert

from profile_store.schema import metadata

state = Table(
    "state",
    metadata,
    Column("name", String, primary_key=True),
    Column("value", JSON, nullable=False),
)


def get(db: Connection, name: str) -> Any:
    return db.scalar(select(state.c.value).where(state.c.name == name))


def put(db: Connection, name: str, value: object) -> None:
    row = insert(state).values(name=name, value=value)
    db.execute(row.on_conflict_do_update(index_elements=["name"], set_={"value": value}))
