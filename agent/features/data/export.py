"""Writing the profile out: whole, for `import` to read again, or as a table of pages."""

import csv
import io
import re
from collections.abc import Generator, Iterator
from datetime import UTC, datetime

from agent.features.data import export_format as lines
from agent.features.data import page_histories
from profile_store import (
    aliases,
    experiences,
    feedback,
    habits,
    queries,
    rule_lists,
    sources,
    topics,
    transfer,
)
from profile_store.database import Connection, Store

# Spreadsheets run a cell that starts with =, +, - or @. Many also split cells at semicolons.
_FORMULA = re.compile(r"(^|[;,\t])(?=[\s\"]*[=+\-@＝＋－＠])")


def as_jsonl(store: Store) -> Generator[bytes]:
    with store.reading() as db:
        for line in _lines(db):
            yield line.model_dump_json().encode() + b"\n"


def as_csv(store: Store) -> Generator[bytes]:
    """Pages that were only seen are left out, since importing the table would learn them."""
    yield "url,title,read_at,interest,rating,topic\r\n".encode("utf-8-sig")
    with store.reading() as db:
        labels: dict[int | None, str] = {topic.id: topic.label for topic in topics.load(db)}
        for batch in transfer.all_experiences(db):
            csv.writer(rows := io.StringIO()).writerows(
                (
                    _escape_formulas(page.url),
                    _escape_formulas(page.title),
                    datetime.fromtimestamp(page.read_at, UTC).isoformat(timespec="seconds"),
                    round(page.interest, 3),
                    page.rating,
                    _escape_formulas(labels.get(page.topic_id, "")),
                )
                for page in batch
                if not page.seen_only
            )
            yield rows.getvalue().encode()


def _escape_formulas(cell: str) -> str:
    return _FORMULA.sub(r"\1'", cell)


def _lines(db: Connection) -> Iterator[lines.Line]:
    yield lines.HeaderLine()
    quiet = habits.all_quiet_hours(db)
    searches = {source.topic_id: source for source in sources.load(db)}
    for topic in topics.load(db):
        fields = vars(topic) | {"quiet_hours": quiet.get(topic.id)}
        if search := searches.get(topic.id):
            fields |= {"standing_search": search.title, "search_from_label": search.from_label}
            fields |= {
                "search_evolves": search.evolves,
                "search_queries": queries.of(db, search.id),
            }
        yield lines.TopicLine.model_validate(fields)
    for batch in transfer.all_experiences(db):
        ids = [page.id for page in batch]
        cases, terms = experiences.cases_of(db, ids), experiences.terms_of(db, ids)
        successes, other_keys = feedback.link_successes_of(db, ids), aliases.of(db, ids)
        for history in page_histories.load(db, batch):
            page = history.experience
            line = lines.PageLine.model_validate(page)
            line.text, line.emphasis = history.text.text, history.text.emphasis
            line.visits = list(map(lines.VisitLine.model_validate, history.visits))
            line.earlier_texts = list(map(lines.TextLine.model_validate, history.earlier_texts))
            line.link_successes = list(
                map(lines.LinkSuccessLine.model_validate, successes[page.id])
            )
            line.aliases = list(map(lines.AliasLine.model_validate, other_keys[page.id]))
            if page.model:
                vector = cases[page.id].vector
                line.case = lines.CaseLine(model=page.model, terms=terms[page.id], vector=vector)
            yield line
    yield from map(lines.records.validate_python, transfer.plain_rows(db))
    yield from map(lines.RuleListLine.model_validate, rule_lists.for_export(db))
    yield lines.EndLine()
