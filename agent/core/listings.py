"""What the lists of rules say about some pages."""

import logging
import time
from collections.abc import Sequence
from urllib.parse import quote

from agent.base.addresses import request_parts
from agent.base.lru import LRUDict
from agent.core.list_patterns import Group, Pattern, grouped
from agent.core.rules import Page, domains_of
from profile_store import rule_lists
from profile_store.database import Connection
from profile_store.rule_lists import Listing, RuleList

log = logging.getLogger(__name__)

PATTERN_SECONDS = 0.1  # Of this thread's processor time, so that a busy machine loses no rule.

_groups = LRUDict[str, list[Group]](100)  # By the digest of a list's text.


def listings(db: Connection, pages: Sequence[Page]) -> list[Listing | None]:
    """For each page, the line that decides it."""
    if not (lists := rule_lists.load(db)):
        return [None] * len(pages)
    groups = [(each.id, group) for each in lists for group in groups_of(db, each)]
    domains = [domains_of(page.url) for page in pages]
    listed = rule_lists.listed(db, {domain for each in domains for domain in each})
    fields = [_fields(page) for page in pages]
    found: list[list[Listing]] = [[] for _ in pages]
    for lines, above, its in zip(found, domains, fields, strict=True):
        named = [domain for domain in above if domain in listed]
        if named and (
            line := rule_lists.matching(db, named, its["scheme"], its["host"], its["path"])
        ):
            lines.append(line)
    _add_patterns(found, fields, groups)
    return [min(lines, default=None) for lines in found]


def groups_of(db: Connection, rule_list: RuleList) -> list[Group]:
    if (groups := _groups.get(rule_list.digest)) is None:
        patterns = (Pattern(*each) for each in rule_lists.detail(db, rule_list.id, "patterns"))
        groups = _groups[rule_list.digest] = list(grouped(patterns))
    return groups


def encoded(path: str) -> str:
    """As a browser writes it, which is what lists are made for."""
    return quote(path, safe="!$%&'()*+,/:;=?@[]|^", errors="replace")


def _add_patterns(
    found: list[list[Listing]], fields: list[dict[str, str]], groups: list[tuple[int, Group]]
) -> None:
    deadline = time.thread_time() + PATTERN_SECONDS
    for list_id, group in groups:
        for lines, its in zip(found, fields, strict=True):
            if time.thread_time() > deadline:
                log.warning("The expressions of rule list %d took too long to finish.", list_id)
                return
            matches = group.matching(its[group.field]) if its[group.field] else ()
            lines.extend(Listing(each.blocks, list_id, each.line) for each in matches)


def _fields(page: Page) -> dict[str, str]:
    scheme, host, target = request_parts(page.url)
    path = encoded(target)
    return {
        "url": page.url,
        "scheme": scheme,
        "host": host,
        "path": path,
        "plain url": host and f"{scheme}://{host}{path}",
        "title": page.title,
    }
