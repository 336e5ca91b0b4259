"""Keeping a followed topic's queries: breeding them, showing them, and the user's say over them."""

import random
from collections import Counter
from typing import Any

from agent.base.errors import BadUsage
from agent.core.agent import Agent
from agent.features.newspaper import evolution
from agent.text.query import one_line, parse
from profile_store import newspaper, queries, sources, topics
from profile_store.database import Connection
from profile_store.queries import Query, State
from profile_store.sources import Source

RECENT_PAGES = 30  # New queries take their words from this many of the topic's latest pages.
OPENING_LENGTH = 1000
MAX_RETIRED = 100


def begin(db: Connection, source: Source, former_title: str | None = None) -> None:
    """Make a source's title its first query, in place of the former one."""
    state = State.EVOLVING if source.evolves and source.from_label else State.FIXED
    ending = [
        query
        for query in queries.of(db, source.id)
        if query.is_live and query.text != source.title
        if query.text == former_title or (query.state == State.EVOLVING and not source.evolves)
    ]
    _end(db, ending, State.RETIRED)
    queries.put(db, source.id, source.title, state, typed=not source.from_label)


def evolve(agent: Agent, source_id: int) -> None:
    """Breed the next generation. A query is thus on show for a day before it is first sent."""
    with agent.learner.reading() as profile, agent.store.reading() as db:
        source = sources.get(db, source_id)
        if not (source and source.evolves and source.topic_id in profile.hierarchy.topics):
            return
        latest = topics.newest(db, profile.hierarchy.branch(source.topic_id), RECENT_PAGES)
        pages = topics.openings(db, latest, OPENING_LENGTH)
        results = queries.results(db, source_id)
        genes = evolution.gene_pool(pages, results, profile.cases.idf)
    with agent.store.writing() as db:
        if not (population := queries.of(db, source_id)):
            return
        chance = random.Random(population[-1].text)
        dying, born = evolution.next_generation(population, results, genes, agent.now(), chance)
        queries.change(db, (query.id for query in dying), state=State.RETIRED)
        for text in born:
            if queries.has_common_words(db, text, results):  # Pages may just have been forgotten.
                queries.put(db, source_id, text, State.EVOLVING, typed=False)
        retired = [query.id for query in population if query.state == State.RETIRED]
        queries.remove(db, retired[:-MAX_RETIRED])


def listed(agent: Agent, topic_id: int) -> dict[str, Any]:
    """A followed topic's queries that are in use or vetoed, with what their results came to."""
    with agent.store.reading() as db:
        source = _following(db, topic_id)
        label = agent.habits.outline(db).require(topic_id).label
        population, results = queries.of(db, source.id), queries.results(db, source.id)
    found = Counter(result.query_id for result in results)
    opened = Counter(r.query_id for r in results if r.opened and r.rating >= 0)
    coming = evolution.next_to_ask(population, max(source.due_at, agent.now()))
    return {
        "topic_id": topic_id,
        "topic": label,
        "source_id": source.id,
        "evolves": source.evolves,
        "queries": [
            {
                "query": query.text,
                "state": query.state,
                "asked_at": query.asked_at,
                "next": query == coming,
                "found": found[query.id],
                "opened": opened[query.id],
            }
            for query in sorted(population, key=lambda query: list(State).index(query.state))
            if query.state != State.RETIRED
        ],
    }


def fix(agent: Agent, topic_id: int, query: str) -> str:
    """Keep asking one of the queries, or a new one, whatever it finds."""
    with agent.store.writing() as db:
        text = _put(db, _following(db, topic_id), query, State.FIXED)
    return f"“{text}” is fixed, and goes to your search engines in its turn."


def veto(agent: Agent, topic_id: int, query: str) -> str:
    """Stop a query, and every evolving one that has all its words."""
    with agent.store.writing() as db:
        source = _following(db, topic_id)
        text = _put(db, source, query, State.VETOED)
        if not (stems := evolution.stems_of(text)):
            raise BadUsage("Give the words to veto.")
        population = queries.of(db, source.id)
        _end(db, [each for each in population if each.text == text], State.VETOED)
        evolving = (each for each in population if each.state == State.EVOLVING)
        _end(
            db, [each for each in evolving if stems <= evolution.stems_of(each.text)], State.RETIRED
        )
    evolve(agent, source.id)
    words = "that word" if len(stems) == 1 else "all those words"
    return f"“{text}” is vetoed, and no query with {words} will be made."


def release(agent: Agent, topic_id: int, query: str) -> str:
    """Take back a veto, or let a fixed query die like any other."""
    with agent.store.writing() as db:
        source = _following(db, topic_id)
        known = _named(db, source, query)
        if not known or known.state not in (State.FIXED, State.VETOED):
            raise BadUsage(f"“{one_line(query)}” is neither fixed nor vetoed.")
        competes = known.state == State.FIXED and source.evolves
        queries.change(db, [known.id], state=State.EVOLVING if competes else State.RETIRED)
    return f"“{known.text}” is no longer {known.state}."


def _put(db: Connection, source: Source, query: str, state: State) -> str:
    parse(query)
    text = known.text if (known := _named(db, source, query)) else one_line(query)
    queries.put(db, source.id, text, state, typed=True)
    return text


def _named(db: Connection, source: Source, query: str) -> Query | None:
    wanted = one_line(query).casefold()
    return next(
        (each for each in queries.of(db, source.id) if each.text.casefold() == wanted), None
    )


def _end(db: Connection, ending: list[Query], state: State) -> None:
    ids = [query.id for query in ending]
    queries.change(db, ids, state=state)
    newspaper.drop_unseen(db, ids)


def _following(db: Connection, topic_id: int) -> Source:
    if source := sources.following(db, topic_id):
        return source
    raise BadUsage(
        f"Topic {topic_id} is not followed; `personal-searcher feeds follow` starts that.",
        on_page="This topic is not followed. You can follow it on its page in your profile.",
    )
