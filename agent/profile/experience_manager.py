"""The experience manager (section 3.1): what an observation adds to what is already known."""

import bisect
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from operator import attrgetter

from agent.base.addresses import site_of, stripped
from agent.base.observation import BROWSING, HISTORY, RATING, Observation
from agent.profile.page_history import fullness, with_text_attributed
from agent.text.spelling import normalize_text
from profile_store.records import DAY, Experience, Text, Visit

SAME_VISIT = 60  # Seconds. The proxy and the browser's history time one visit differently.
DAILY_VISITS = 20  # To one site. Later ones count less and less, so no site dominates a day.
LONGEST_TITLE = 500  # Characters.
LONGEST_TEXT = 100_000  # About an hour and a half of reading.

_UNSTORABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_time = attrgetter("at")


class ExperienceManager:
    """Folds observations into the experiences that they concern, and collects the changes."""

    def __init__(
        self,
        known: dict[str, Experience],
        visits: Iterable[Visit],
        texts: dict[int, Text],
        daily_visits: Counter[tuple[str, int]],
        next_id: int,
    ) -> None:
        self.known = known
        self._texts = texts
        self._daily_visits = daily_visits
        self._next_id = next_id
        self.changed: dict[int, Experience] = {}
        self.changed_texts: dict[int, Text] = {}
        self.replaced_texts: defaultdict[int, list[Text]] = defaultdict(list)
        self.changed_visits: list[Visit] = []
        self.visits: defaultdict[int, list[Visit]] = defaultdict(list)
        for visit in visits:
            self.visits[visit.experience_id].append(visit)
        for id in self.visits:
            self._attribute_text(id)

    def add(self, key: str, seen: Observation) -> bool:
        """Take in one observation, and tell whether its page is new."""
        old = self.known.get(key)
        experience = self._revise(old, seen) if old else self._found(key, seen)
        if experience != old or experience.id in self.changed_texts:
            waiting = replace(experience, model="") if experience.model else experience
            self.known[key] = self.changed[experience.id] = waiting
        if not seen.dated or len(self.visits[experience.id]) == 1:
            self._attribute_text(experience.id)
        return old is None

    def _attribute_text(self, id: int) -> None:
        if before := self.visits[id]:
            self.visits[id] = with_text_attributed(before, self._texts[id])
            if self.visits[id][-1] not in before:
                self.changed_visits.append(self.visits[id][-1])

    def _found(self, key: str, seen: Observation) -> Experience:
        id, site, text = self._next_id, site_of(seen.url), _text_of(seen)
        self._next_id += 1
        self._texts[id] = self.changed_texts[id] = text
        interest, _ = self._visit(id, site, seen, text.digest, gave_folder=bool(seen.folder))
        return Experience(
            id=id,
            key=key,
            url=stripped(seen.url),
            site=site,
            title=text.title,
            language=storable_line(seen.language),
            read_at=seen.at,
            interest=interest,
            rating=seen.rating,
            reason=storable_line(seen.reason),
            source=seen.source,
            folder=tuple(filter(None, map(storable_line, seen.folder))),
        )

    def _revise(self, old: Experience, seen: Observation) -> Experience:
        is_latest = seen.dated and seen.at >= old.read_at
        text, offered = self._texts[old.id], _text_of(seen)
        # What is rated may be a result or a feed's item, with no more than a snippet of the page.
        is_snippet = seen.source == RATING and len(offered.text) <= len(text.text)
        if _tells_more(offered, text, is_latest and not is_snippet):
            self.replaced_texts[old.id].append(text)
            text = self._texts[old.id] = self.changed_texts[old.id] = offered
        digest = text.digest if offered == text else 0
        gave_folder = bool(seen.folder) and not old.folder
        interest, is_new_visit = self._visit(old.id, old.site, seen, digest, gave_folder)
        # A file that is imported again must not undo what the user has said since.
        takes_rating = seen.rating and (is_latest or not old.rating)
        takes_reason = interest > old.interest or (takes_rating and seen.rating != old.rating)
        return replace(
            old,
            title=text.title,
            language=old.language or storable_line(seen.language),
            read_at=seen.at if is_latest and (is_new_visit or seen.rating) else old.read_at,
            interest=max(old.interest, interest),
            rating=seen.rating if takes_rating else old.rating,
            reason=storable_line(seen.reason) if takes_reason else old.reason,
            folder=old.folder or tuple(filter(None, map(storable_line, seen.folder))),
        )

    def _visit(
        self, id: int, site: str, seen: Observation, digest: int, gave_folder: bool
    ) -> tuple[float, bool]:
        """Note the visit. Give the interest that it counts for, and whether it is a new one."""
        if not seen.dated:
            return seen.interest, False
        visits = self.visits[id]
        index = bisect.bisect_left(visits, seen.at - SAME_VISIT, key=_time)
        is_new = index == len(visits) or visits[index].at > seen.at + SAME_VISIT
        today = site, int(seen.at // DAY)
        self._daily_visits[today] += is_new
        interest = seen.interest
        if seen.source in (BROWSING, HISTORY):
            interest *= DAILY_VISITS / max(DAILY_VISITS, self._daily_visits[today])
        if is_new:
            offset = time.localtime(seen.at).tm_gmtoff
            gave = digest, seen.rating, gave_folder
            visits.insert(index, Visit(id, seen.at, offset, seen.seconds, interest, *gave))
        else:
            same = visits[index]
            visits[index] = replace(
                same,
                seconds=max(seen.seconds, same.seconds),
                interest=max(interest, same.interest),
                text_digest=digest or same.text_digest,
                rating=seen.rating or same.rating,
                gave_folder=gave_folder or same.gave_folder,
            )
            if visits[index] == same:
                return interest, False
        self.changed_visits.append(visits[index])
        return interest, is_new


def _tells_more(offered: Text, held: Text, is_latest: bool) -> bool:
    """A text beats a bare title, and of two of a kind the later is kept."""
    return fullness(offered) > fullness(held) or (
        is_latest and fullness(offered) == fullness(held) and offered != held
    )


def _text_of(seen: Observation) -> Text:
    return Text(storable_line(seen.title), storable_text(seen.text), storable_text(seen.emphasis))


def storable_line(text: str) -> str:
    return text and " ".join(storable_text(text).split())[:LONGEST_TITLE]


def storable_text(text: str) -> str:
    return text and normalize_text(_UNSTORABLE.sub(" ", text[:LONGEST_TEXT]))[:LONGEST_TEXT].strip()
