"""Erasing part of the profile, or all of it, at the user's word."""

from dataclasses import replace
from typing import Any

from agent import config
from agent.addresses import is_web, key_of
from agent.errors import BadUsage
from agent.importers import scratch
from agent.service.agent import Agent
from agent.service.forget_listeners import Forgotten
from agent.service.operations import operation
from agent.service.recording import EVERY_ADDRESS, site_subject
from agent.tunnels import Tunnels
from profile_store import erasure, experiences, forgotten, state
from profile_store.erasure import Scope
from profile_store.forgotten import Span

SAMPLE = 10  # Pages named in the answer.


@operation
def forget(
    agent: Agent,
    url: str | None = None,
    site: str | None = None,
    topic: int | None = None,
    since: float | None = None,
    until: float | None = None,
    everything: bool = False,
    dry_run: bool = False,
) -> dict[str, Any]:
    """Erase what meets every condition given, and keep imports from bringing it back."""
    scope = Scope(
        key=None if url is None else _key(url),
        site=None if site is None else config.site_or_refusal(site),
        topic_ids=None if topic is None else _branch(agent, topic),
        span=_span(agent, since, until),
    )
    if (scope == Scope()) != everything:
        raise BadUsage("Say what to forget: an address, a site, a topic or a time; or everything.")
    with agent.store.reading() as db:
        ids = list(erasure.pages(db, scope))
        sample = experiences.by_id(db, ids[:SAMPLE])
        visits = erasure.visit_count(db, scope)
    if not dry_run:
        _erase(agent, scope, keep_out=True)
        erasure.scrub(agent.store)
        if scope.span:  # Pages that lost only some visits need their cases made again.
            agent.learner.study()
    return {
        "pages": len(ids),
        "visits": visits,
        "sample": [{"url": sample[id].url, "title": sample[id].title} for id in ids[:SAMPLE]],
        "dry_run": dry_run,
    }


@operation
def allow_again(agent: Agent) -> None:
    """Let imports bring back what was forgotten."""
    with agent.store.writing() as db:
        forgotten.clear(db)
        state.put(db, "merged", [])


def exclude(agent: Agent, site: str) -> str:
    """Never observe a site again, and erase its past. Gives the site's name."""
    site = config.site_or_refusal(site)
    with config.locked(agent.home):
        never = dict.fromkeys([*agent.settings.privacy.never, site])
        config.change(agent.home, {"privacy.never": list(never)})
    purge_excluded(agent)
    return site


@operation
def purge_excluded(agent: Agent) -> None:
    """Erase the past of each site that is new in `privacy.never`."""
    sites = {forgotten.digest(site): site for site in agent.settings.privacy.never}
    with agent.store.reading() as db:
        purged = set(state.get(db, "purged") or ())
    if purged != sites.keys():
        for digest in sites.keys() - purged:
            _erase(agent, Scope(site=sites[digest]), keep_out=False)
        with agent.store.writing() as db:
            state.put(db, "purged", list(sites))
        erasure.scrub(agent.store)


def _erase(agent: Agent, scope: Scope, keep_out: bool) -> None:
    with agent.learner.changing() as (db, profile):
        doomed = erasure.pages(db, scope)
        if doomed:
            profile.hierarchy.withdraw(doomed)
            profile.cases.remove([id for id in doomed if id in profile.cases])
        erasure.erase(db, scope, doomed)
        if keep_out:
            so_far = Span(0, agent.now())
            subjects = dict.fromkeys(doomed.values(), so_far)
            if subject := _subject(scope):
                subjects[subject] = scope.span or so_far
            forgotten.add(db, ((forgotten.digest(s), span) for s, span in subjects.items()))
    agent.on_forget.notify(Forgotten(scope, frozenset(doomed.values())))
    if scope.site or replace(scope, span=None) == Scope():
        Tunnels(agent.home).forget(scope.site)
    scratch.sweep()


def _subject(scope: Scope) -> str | None:
    """What else to keep out, such as visits that are so far only in a browser's history."""
    if scope.topic_ids is not None:
        return None
    return scope.key or (site_subject(scope.site) if scope.site else EVERY_ADDRESS)


def _key(url: str) -> str:
    if not is_web(whole := config.whole_address(url)):
        raise BadUsage(f"{url!r:.80} is not a web address.")
    return key_of(whole)


def _branch(agent: Agent, topic_id: int) -> list[int]:
    with agent.learner.reading() as profile:
        profile.hierarchy.require(topic_id)
        return profile.hierarchy.branch(topic_id)


def _span(agent: Agent, since: float | None, until: float | None) -> Span | None:
    if since is None and until is None:
        return None
    # Never into the future, or it would keep out what the user goes on to read.
    span = Span(max(since or 0, 0), min(agent.now(), agent.now() if until is None else until))
    if span.since > span.until:
        raise BadUsage("The time range is empty: it must begin in the past, and before it ends.")
    return span
