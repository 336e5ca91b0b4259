"""Lists that are fetched from an address, and fetched again each day."""

import asyncio
from typing import Any
from urllib.parse import parse_qs

from agent.base.addresses import host_of, is_web
from agent.base.errors import BadUsage, Failure
from agent.core.agent import Agent
from agent.core.listings import groups_of
from agent.features.sites import lists
from profile_store import rule_lists
from profile_store.database import Store
from profile_store.records import DAY
from profile_store.rule_lists import RuleList

TIMEOUT = 60
RETRY = 3600


async def subscribe(agent: Agent, address: str) -> dict[str, Any]:
    address = address.strip()
    if host_of(address) == "ublacklist.github.io":  # A list's "Subscribe" link holds its address.
        address = parse_qs(address.partition("?")[2]).get("url", [address])[0]
    if not is_web(address):
        raise BadUsage(f"{address!r:.80} is not an address that begins with https:// or http://.")
    try:
        data = await _download(agent, address)
    except Failure as failure:
        raise Failure(f"The list could not be fetched: {failure}.") from failure
    return await asyncio.to_thread(lists.add, agent, address, data)


async def update(agent: Agent, only_due: bool = False) -> None:
    """A list that cannot be had keeps its rules, and says what went wrong."""
    for each in await asyncio.to_thread(_ready_lists, agent.store):
        is_due = abs(agent.now() - each.checked_at) >= (RETRY if each.problem else DAY)
        if is_web(each.source) and (is_due or not only_due):
            try:
                await asyncio.to_thread(_renew, agent, each, await _download(agent, each.source))
            except Failure as failure:
                await asyncio.to_thread(_note_problem, agent, each, str(failure))


def _ready_lists(store: Store) -> list[RuleList]:
    """Also compiles their expressions, which the first search would otherwise wait for."""
    with store.reading() as db:
        for each in (found := rule_lists.load(db)):
            groups_of(db, each)
    return found


async def _download(agent: Agent, address: str) -> bytes:
    import httpx  # Most commands never need it.

    try:
        request = httpx.Request("GET", address)
    except httpx.InvalidURL as error:
        raise Failure("the address is not valid") from error
    answer = await agent.outbound.fetcher.fetch(
        request, limit=lists.MAX_BYTES, timeout=TIMEOUT, trusted=True
    )
    if answer.status_code != 200:
        raise Failure(f"the server answered {answer.status_code}")
    return answer.content


def _renew(agent: Agent, old: RuleList, data: bytes) -> None:
    text, parsed = lists.read(data)
    with agent.store.writing() as db:
        if lists.digest_of(text) == old.digest:
            rule_lists.update(db, old.id, checked_at=agent.now(), problem="")
        elif any(each.id == old.id for each in rule_lists.load(db)):  # Or it was just removed.
            lists.save(db, old.source, text, parsed, agent.now())


def _note_problem(agent: Agent, rule_list: RuleList, problem: str) -> None:
    with agent.store.writing() as db:
        rule_lists.update(db, rule_list.id, checked_at=agent.now(), problem=problem)
