"""Keeping lists of rules: adding, showing and removing them."""

import hashlib
from pathlib import Path, PurePosixPath
from typing import Any

from agent.base.addresses import is_web, site_of
from agent.base.config import whole_address
from agent.base.errors import BadUsage, Failure
from agent.core import sites
from agent.core.agent import Agent
from agent.core.rules import Page
from agent.features.sites import list_format
from agent.features.sites.list_format import Parsed
from agent.text.query import one_line
from profile_store import rule_lists
from profile_store.database import Connection, Store
from profile_store.rule_lists import RuleList

MAX_BYTES = 20_000_000  # About 800,000 rules.


def import_file(agent: Agent, path: str) -> dict[str, Any]:
    try:
        with Path(path).open("rb") as file:
            return add(agent, path, file.read(MAX_BYTES + 1))
    except OSError as error:
        raise Failure(f"{path} cannot be read ({error.strerror}).") from error


def add(agent: Agent, source: str, data: bytes) -> dict[str, Any]:
    """Keep a list, in place of an earlier one from the same source. Returns it as `show` does."""
    source = one_line(source)
    try:
        text, parsed = read(data)
    except Failure as failure:
        raise Failure(f"Nothing was taken from {source}: {failure}.") from failure
    with agent.store.writing() as db:
        list_id = save(db, source, text, parsed, agent.now())
    return show(agent.store, str(list_id))


def read(data: bytes) -> tuple[str, Parsed]:
    """The message of a failure is a clause."""
    from bs4 import UnicodeDammit

    if len(data) > MAX_BYTES:
        raise Failure(f"it is over {MAX_BYTES // 1_000_000} MB")
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if text.lstrip()[:20].lower().startswith(("<!doctype", "<html", "<?xml")):
        raise Failure("it is a web page, and not the list's own plain text")
    parsed = list_format.parse(text)
    if parsed.skipped and not parsed.rules:
        raise Failure(
            "it has no rule; in line {line}, {reason}".format_map(parsed.skipped_lines[0])
        )
    if not parsed.rules:
        raise Failure("it has no rule")
    return text, parsed


def save(db: Connection, source: str, text: str, parsed: Parsed, at: float) -> int:
    file_name = PurePosixPath(source.partition("?")[0]).name
    return rule_lists.save(
        db,
        parsed.host_rules,
        source=source,
        name=parsed.name or (f"{site_of(source)}: " if is_web(source) else "") + file_name,
        digest=digest_of(text),
        rules=parsed.rules,
        skipped=parsed.skipped,
        skipped_lines=parsed.skipped_lines,
        patterns=parsed.patterns,
        text=text,
        updated_at=at,
        checked_at=at,
        problem="",
    )


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def restore(db: Connection, source: str, text: str, updated_at: float) -> None:
    """Add a list from an export of the profile, unless it is here already."""
    if all(each.source != source for each in rule_lists.load(db)):
        save(db, source, text, list_format.parse(text), updated_at)


def overview(store: Store) -> list[dict[str, Any]]:
    with store.reading() as db:
        return [_described(db, each) for each in rule_lists.load(db)]


def show(store: Store, which: str) -> dict[str, Any]:
    with store.reading() as db:
        return _described(db, _named(db, which))


def remove(store: Store, which: str) -> str:
    with store.writing() as db:
        rule_lists.remove(db, (found := _named(db, which)).id)
    return f"Removed the list “{found.name}”."


def check(store: Store, address: str) -> dict[str, Any]:
    """The rule that holds for an address, and where it comes from."""
    if not is_web(url := whole_address(address)):
        raise BadUsage(f"{address!r:.80} is not an address; give one such as example.com/page.")
    [ruling] = sites.rulings(store, [Page(url)])
    answer = {"rule": ruling.rule, "site": ruling.site or None, "list": None, "line": None}
    if ruling.rule and ruling.site:
        return answer | {"why": f"It is {ruling.rule.participle} by your rule for {ruling.site}."}
    if not (listing := ruling.listing):
        return answer | {"why": "No rule holds for this address."}
    with store.reading() as db:
        name = _named(db, str(listing.list_id)).name
        line = list_format.lines_of(rule_lists.detail(db, listing.list_id, "text"))[
            listing.line - 1
        ]
    done = "blocked" if listing.blocks else "unblocked"
    why = f"It is {done} by line {listing.line:,} of “{name}”: {one_line(line)}"
    return answer | {"list": listing.list_id, "line": listing.line, "why": why}


def export(store: Store) -> str:
    return list_format.write(sites.rules(store))


def _named(db: Connection, which: str) -> RuleList:
    lists = rule_lists.load(db)
    found = [each for each in lists if which in (str(each.id), each.source)]
    match found or [each for each in lists if each.name == which]:
        case [only]:
            return only
        case []:
            raise BadUsage(
                f"There is no list {which!r:.80}; `sites lists` shows their numbers.",
                on_page="That list has already been removed.",
            )
        case _:
            raise BadUsage(f"Several lists are called {which!r:.80}; give the number of one.")


def _described(db: Connection, rule_list: RuleList) -> dict[str, Any]:
    return {name: value for name, value in vars(rule_list).items() if name != "digest"} | {
        "subscribed": is_web(rule_list.source),
        "skipped_lines": rule_lists.detail(db, rule_list.id, "skipped_lines"),
    }
