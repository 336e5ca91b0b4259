"""The personal newspaper: putting an edition together, and learning from what is done with it."""

import asyncio
import hmac
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from agent.base.errors import BadUsage
from agent.base.home import Home
from agent.base.observation import is_placeholder
from agent.base.progress import Progress, no_progress
from agent.core import feedback
from agent.core.agent import Agent
from agent.core.habits import Outline
from agent.features.newspaper import selection
from agent.features.newspaper.intake import Intake, document_of
from agent.features.newspaper.polling import Poller
from agent.features.newspaper.schedule import Moment
from agent.features.newspaper.sources import offers
from agent.profile.relationships import WINDOW, Relationship
from profile_store import experiences, habits, newspaper, recommendations, sources, state
from profile_store.database import Connection, Store
from profile_store.newspaper import Item, Verdict
from profile_store.records import Experience

MAX_EARLIER_ITEMS = 200
NAMED_PEOPLE = 3
MAX_LATEST_ITEMS = 500  # Candidates for an edition with no topics; more than one feed holds.


@dataclass(frozen=True)
class _Section:
    topic_id: int | None
    label: str
    note: str
    items: list[Item]
    is_new: bool = False


async def suggest(
    agent: Agent, poller: Poller, hour: int | None = None, progress: Progress = no_progress
) -> dict[str, Any]:
    """Poll the sources that are due, build the edition, and mark its items as shown."""
    await poller.refresh(progress)
    paper = await asyncio.to_thread(edition, agent, hour)
    await asyncio.to_thread(mark_shown, agent, paper)
    return paper


SEEN_NOTICE = "seen_notice"  # The upgrade that began to keep seen pages sets this in `state`.


def edition(agent: Agent, hour: int | None = None) -> dict[str, Any]:
    """The edition for now, or a preview of the one for an hour of today. It changes nothing."""
    if hour is not None and not 0 <= hour < 24:
        raise BadUsage("The hour must be from 0 to 23.")
    moment = Moment.at(agent.now(), agent.utc_offset(), hour)
    with agent.store.reading() as db:
        outline = agent.habits.outline(db)
        sections = _sections(agent, db, outline, moment, is_preview=hour is not None)
        items = [item for section in sections for item in section.items]
        pages = experiences.by_id(db, (case for item in items for case in item.cases[:1]))
        liked = experiences.learned_by_key(db, (item.key for item in items))
        links = newspaper.links(db, [item.story for item in items])
        series = newspaper.series_sizes(db, [item.id for item in items])
        people = recommendations.people(db, [item.id for item in items])
    return {
        "edition": moment.edition,
        "preview": hour is not None,
        "sections": [
            {
                "topic_id": section.topic_id,
                "label": section.label,
                "note": section.note,
                "items": [
                    _item_json(
                        item,
                        section,
                        outline,
                        pages,
                        links[item.story],
                        [*people[item.id].values()],
                    )
                    | {"liked": item.key in liked, "more_in_series": series.get(item.id, 1) - 1}
                    for item in section.items
                ],
            }
            for section in sections
        ],
    }


def mark_shown(agent: Agent, paper: Mapping[str, Any]) -> None:
    """Keep an edition's stories out of later editions."""
    first_time = [i["id"] for s in paper["sections"] for i in s["items"] if not i["shown_at"]]
    if first_time and not paper["preview"]:
        with agent.store.writing() as db:
            newspaper.change(db, first_time, shown_at=agent.now())


def side_notes(store: Store) -> dict[str, Any]:
    """The notices beside the edition: missing history or sources, failing feeds, and offers."""
    with store.reading() as db:
        return {
            "has_read": habits.has_read(db),
            "has_sources": sources.count(db) > 0,
            "failing": sources.failing(db),
            "offers": offers(db),
            "seen_notice": bool(state.get(db, SEEN_NOTICE)),
        }


def dismiss_seen_notice(store: Store) -> None:
    with store.writing() as db:
        state.put(db, SEEN_NOTICE, False)


def feed_key(home: Home) -> str:
    """The Atom feed's own credential, from which the token cannot be worked out."""
    return hmac.new(home.token.encode(), b"newspaper.atom", "sha256").hexdigest()[:32]


def feed_url(agent: Agent) -> str:
    # Use the IP address, since a feed reader may not resolve a name under localhost.
    return f"http://127.0.0.1:{agent.settings.ui.port}/newspaper.atom?key={feed_key(agent.home)}"


def earlier(agent: Agent) -> list[Item]:
    """What past editions held, the latest first."""
    with agent.store.reading() as db:
        return newspaper.shown_before(
            db, Moment.at(agent.now(), agent.utc_offset()).edition_began, MAX_EARLIER_ITEMS
        )


def rate(agent: Agent, intake: Intake, item_id: int, rating: int) -> str:
    """Learn "more like this" (1) or "less like this" (-1), and apply it to similar items."""
    item = required_item(agent.store, item_id)
    with agent.store.writing() as db:
        newspaper.change(db, [item.id], shown_at=item.shown_at or agent.now())
    try:
        return feedback.rate(agent, document_of(item), rating)
    finally:  # Hide a disliked item even if its site is excluded from learning.
        intake.reconsider(item)
        if rating < 0:
            with agent.store.writing() as db:
                newspaper.change(db, [item.id], verdict=Verdict.UNWANTED, marked_read=True)


def opened(agent: Agent, item_id: int) -> None:
    """Record a click on an item as a success for the cases that recommended it, and as reading."""
    feedback.followed(agent, required_item(agent.store, item_id).cases)
    if not agent.home.paused:
        with agent.store.writing() as db:
            newspaper.change(db, [item_id], opened_at=agent.now())


def _sections(
    agent: Agent, db: Connection, outline: Outline, moment: Moment, *, is_preview: bool
) -> list[_Section]:
    if not (source_count := sources.count(db)):
        return []
    lineages, size = outline.lineages, agent.settings.newspaper.items
    since = Moment.at(agent.now(), agent.utc_offset()).edition_began
    snapshot = agent.habits.recent(db)
    rules = [r for r in snapshot.relationships if {r.antecedent, r.consequent} <= lineages.keys()]
    now = agent.now()
    oldest = now - selection.MAX_AGE
    just_read = habits.topics_read(db, now - WINDOW, now) if rules and not is_preview else ()
    recent_topics = {above for topic in just_read for above in lineages[topic]}
    up_next = [rule for rule in rules if rule.afterwards and rule.antecedent in recent_topics]
    forecast = snapshot.forecast.shares(moment.local)

    muted_topics = {topic.id for topic in outline.topics.values() if topic.muted}
    muted_topics |= {q.topic_id for q in habits.all_quiet_hours(db).values() if moment.is_within(q)}
    stocked = [t for t in newspaper.topics_with_items(db) if muted_topics.isdisjoint(lineages[t])]
    wanted = selection.apportion(
        stocked,
        lineages,
        selection.boost_related(forecast, up_next, lineages),
        lambda topic: newspaper.wanted(db, topic, since, oldest),
    )
    unknown = [
        item
        for item in newspaper.unknown(db, since, oldest, size if stocked else MAX_LATEST_ITEMS)
        if item.topic_id is None or muted_topics.isdisjoint(lineages[item.topic_id])
    ]
    familiar, new = selection.pick_items(
        wanted, unknown, size, selection.source_limit(size, source_count)
    )

    by_top: dict[int, list[Item]] = defaultdict(list)
    for item in familiar:
        if item.topic_id is not None and item.on_topic:
            by_top[lineages[item.topic_id][0]].append(item)
    related = ((lineages[r.antecedent][0], lineages[r.consequent][0]) for r in rules)
    sections = [
        _Section(
            top, outline.topics[top].label, _note(top, forecast, up_next, outline), by_top[top]
        )
        for top in selection.order_sections(list(by_top), related)
    ]
    if unsorted := [item for item in familiar if item.topic_id is None or not item.on_topic]:
        sections.append(_Section(None, "For you", "Like pages that you read", unsorted))
    if new:
        label, note = ("Something new", "Less like what you read") if familiar else ("Latest", "")
        sections.append(_Section(None, label, note, new, is_new=True))
    return sections


def _note(
    top: int, forecast: Mapping[int, float], up_next: Sequence[Relationship], outline: Outline
) -> str:
    for rule in up_next:
        if top in outline.lineages[rule.consequent]:
            return f"You usually read this after {outline.topics[rule.antecedent].label}"
    share = round(100 * forecast.get(top, 0))
    return f"About {share}% of what you read at this hour" if share else "Seldom read at this hour"


def _item_json(
    item: Item,
    section: _Section,
    outline: Outline,
    pages: Mapping[int, Experience],
    links: Mapping[str, str],
    people: Sequence[str],
) -> dict[str, Any]:
    topic = outline.topics[item.topic_id] if section.topic_id and item.topic_id else None
    page = pages.get(item.cases[0]) if item.cases and not section.is_new else None
    if people:
        others = f" and {len(people) - NAMED_PEOPLE} more" * (len(people) > NAMED_PEOPLE)
        reason = f"Recommended by {', '.join(people[:NAMED_PEOPLE])}{others}"
    elif page and is_placeholder(page.url):
        reason = f"Because you are interested in “{page.title}”"
    elif page and page.key != item.key:
        reason = f"Because you {page.verb} “{page.title or page.site}”"
    elif page:
        reason = "You liked this"
    elif topic:
        reason = f"Because you read about {topic.label}"
    else:
        reason = f"New from {item.source or item.site}"
    return {
        "id": item.id,
        "story": item.story,
        "url": item.url,
        "title": item.title,
        "summary": item.summary,
        "source": item.site if item.followed or item.source in people else item.source or item.site,
        "source_id": item.source_id,
        "followed": item.followed,
        "published_at": item.published_at,
        "shown_at": item.shown_at,
        "relevance": round(item.relevance, 3),
        "topic": topic and topic.label,
        "reason": f"{reason}, and follow “{item.source}”" if item.followed else reason,
        "recommended_by": people,
        "also": [{"site": site, "url": url} for site, url in links.items() if site != item.site],
    }


def required_item(store: Store, item_id: int) -> Item:
    with store.reading() as db:
        for item in newspaper.by_id(db, [item_id]):
            return item
    raise BadUsage(f"There is no item {item_id} in the newspaper.")
