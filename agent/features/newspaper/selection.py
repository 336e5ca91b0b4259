"""The recommender (section 3.5): sharing an edition's space among topics by the forecast."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice

from agent.profile.relationships import Lineages, Relationship
from profile_store.newspaper import Item
from profile_store.records import DAY

NEW_SHARE = 1 / 8  # The room for items that match no topic, so that a profile can still grow.
DAILY_LOSS = 0.04  # An item a week old needs 0.28 more relevance to beat one of today.
UNSORTED_SHARE = 0.1  # The share for items that resemble pages with no topic, and so no forecast.
SOURCE_SHARE = 1 / 4  # The most that one source gets, unless there are few sources.
MAX_AGE = 35 * DAY  # Older items are not news. This keeps the latest issue of a monthly.
LEAST_SHARE = 1e-4  # A topic with no dated readings gets only the room that others leave.


def merit(relevance: float, published_at: float) -> float:
    """The sort key within a topic. It does not depend on the present time, so it can be stored."""
    return relevance + DAILY_LOSS * published_at / DAY


def boost_related(
    shares: Mapping[int, float], rules: Iterable[Relationship], lineages: Lineages
) -> dict[int, float]:
    """The forecast, given that the antecedents of these rules have just been read."""
    raised = dict(shares)
    for rule in rules:
        for topic in lineages[rule.consequent]:
            raised[topic] = max(raised.get(topic, 0), rule.confidence)
    return raised


def apportion(
    stocked: Iterable[int],
    lineages: Lineages,
    shares: Mapping[int, float],
    best_of: Callable[[int | None], Iterable[Item]],
) -> Iterator[Item]:
    """Order the items so that every prefix of the list gives each topic its share.

    Space is divided among the top topics, each one's among its children, and so on. A topic's
    items are loaded only when its turn comes. `best_of(None)` gives the items with no topic.
    """
    has_items = set(stocked)
    children: dict[int | None, set[int]] = defaultdict(set)
    for topic in has_items:
        for parent, child in zip((None, *lineages[topic]), lineages[topic], strict=False):
            children[parent].add(child)

    def own(topic: int | None) -> Iterator[Item]:
        yield from best_of(topic)

    def below(topic: int | None) -> Iterator[Item]:
        streams = [(shares.get(child, 0), below(child)) for child in sorted(children[topic])]
        if topic is None:
            streams.append((UNSORTED_SHARE, own(None)))
        elif topic in has_items:
            rest = shares.get(topic, 0) - sum(share for share, _ in streams)
            streams.append((rest, own(topic)))
        yield from in_proportion(streams)

    return below(None)


def in_proportion[T](streams: Sequence[tuple[float, Iterator[T]]]) -> Iterator[T]:
    """Take from each stream by its share, as Sainte-Laguë's method gives out seats."""
    turns = [(1 / max(share, LEAST_SHARE), index) for index, (share, _) in enumerate(streams)]
    heapq.heapify(turns)
    while turns:
        turn, index = heapq.heappop(turns)
        share, stream = streams[index]
        for taken in islice(stream, 1):
            yield taken
            heapq.heappush(turns, (turn + 2 / max(share, LEAST_SHARE), index))


def source_limit(size: int, source_count: int) -> int:
    """The most wanted items that one source may have in an edition: about twice an equal share.

    >>> [source_limit(24, count) for count in (1, 2, 3, 7, 200)]
    [24, 16, 12, 6, 6]
    """
    return math.ceil(size * max(SOURCE_SHARE, 2 / (source_count + 1)))


def pick_items(
    wanted: Iterable[Item], unknown: Sequence[Item], size: int, per_source: int
) -> tuple[list[Item], ...]:
    """The items for the topics' sections and for something new, with no story twice.

    If no item is wanted, new items fill the whole edition.
    """
    seen_stories: set[int | None] = set()
    taken: Counter[int] = Counter()

    def without_repeats(items: Iterable[Item]) -> Iterator[Item]:
        for item in items:
            if item.story not in seen_stories:
                taken[item.source_id] += 1
                seen_stories.add(item.story)
                yield item

    room = int(size * NEW_SHARE)
    stream = without_repeats(item for item in wanted if taken[item.source_id] < per_source)
    familiar = list(islice(stream, size - room))
    others = (
        i for i in _source_by_source(unknown) if not familiar or taken[i.source_id] < per_source
    )
    new = list(islice(without_repeats(others), room if familiar else size))
    return [*familiar, *islice(stream, size - len(familiar) - len(new))], new


def order_sections(sections: Sequence[int], related: Iterable[tuple[int, int]]) -> list[int]:
    """Sections in their order, except that each is followed by those related to it."""
    pairs = set(related)
    order: dict[int, None] = {}
    for section in sections:
        order |= dict.fromkeys([section, *(s for s in sections if (section, s) in pairs)])
    return list(order)


def _source_by_source(items: Iterable[Item]) -> Iterator[Item]:
    """Take from the sources in turn, so that a busy feed does not take all the room.

    The second and later items of a series come after everything else.
    """
    by_source: dict[int, list[Item]] = defaultdict(list)
    begun: set[tuple[int, str | None]] = set()
    repeats: list[Item] = []
    for item in items:
        is_repeat = item.series is not None and (item.source_id, item.series) in begun
        (repeats if is_repeat else by_source[item.source_id]).append(item)
        begun.add((item.source_id, item.series))
    return chain(in_proportion([(1, iter(own)) for own in by_source.values()]), repeats)
