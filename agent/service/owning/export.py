"""Writing the profile out: whole, for `import` to read again, or as a table of pages."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Generator, Iterator
from datetime import UTC, datetime

from agent.service.owning import export_format as lines
from profile_store import experiences, habits, sources, texts, topics, transfer
from profile_store.database import Connection, Store

# Spreadsheets run a cell that begins so, and in many locales they also split cells at semicolons.
_FORMULA = re.compile(r"(^|[;,\t])(?=[\s\"]*[=+\-@＝＋－＠])")


def as_jsonl(store: Store) -> Generator[bytes]:
    with store.reading() as db:
        for line in _lines(db):
            yield line.model_dump_json().encode() + b"\n"


def as_csv(store: Store) -> Generator[bytes]:
    yield "url,title,read_at,interest,rating,topic\r\n".encode("utf-8-sig")
    with store.reading() as db:
        labels: dict[int | None, str] = {topic.id: topic.label for topic in topics.load(db)}
        for batch in transfer.all_experiences(db):
            csv.writer(rows := io.StringIO()).writerows(
                (
                    _as_text(page.url),
                    _as_text(page.title),
                    datetime.fromtimestamp(page.read_at, UTC).isoformat(timespec="seconds"),
                    round(page.interest, 3),
                    page.rating,
                    _as_text(labels.get(page.topic_id, "")),
                )
                for page in batch
            )
            yield rows.getvalue().encode()


def _as_text(cell: str) -> str:
    return _FORMULA.sub(r"\1'", cell)


def _lines(db: Connection) -> Iterator[lines.Line]:
    yield lines.Header()
    quiet = habits.all_quiet_hours(db)
    queries = {source.topic_id: source.title for source in sources.load(db)}
    for topic in topics.load(db):
        decided = {"quiet_hours": quiet.get(topic.id), "standing_search": queries.get(topic.id)}
        yield lines.Topic.model_validate(vars(topic) | decided)
    for batch in transfer.all_experiences(db):
        ids = [page.id for page in batch]
        said, cases, visits = texts.by_id(db, ids), experiences.cases_of(db, ids), defaultdict(list)
        terms = experiences.terms_of(db, ids)
        for visit in experiences.visits_to(db, ids):
            visits[visit.experience_id].append(lines.Visit.model_validate(visit))
        for page in batch:
            line = lines.Page.model_validate(page)
            line.text, line.emphasis = said[page.id].text, said[page.id].emphasis
            line.visits = visits[page.id]
            if page.model:
                vector = cases[page.id].vector
                line.case = lines.Case(model=page.model, terms=terms[page.id], vector=vector)
            yield line
    yield from map(lines.records.validate_python, transfer.plain_rows(db))
    yield lines.End()
