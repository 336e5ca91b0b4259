"""The one writer of the profile. The proxy, the importers and the evaluator all feed it."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import batched
from typing import TYPE_CHECKING

from agent.observation import Observation
from agent.profile.cases import CaseBase, pack
from agent.profile.profile import Profile
from agent.progress import Progress, unheard
from agent.service import recall, recording, topic_keeping
from agent.service.recording import Tally
from agent.text.document import Document
from profile_store import experiences, state
from profile_store.database import Connection
from profile_store.records import Case, Experience

if TYPE_CHECKING:
    from agent.service.agent import Agent

BATCH = 256  # Pages studied in one transaction; a search waits for one batch's placing at most.


class Learner:
    """Keeps the profile in memory in step with the store.

    Each change advances a revision in the store. A profile that finds itself behind, because a
    command ran beside the service or a transaction failed, is loaded again.
    """

    def __init__(self, agent: "Agent") -> None:
        self._agent = agent
        self._lock = threading.RLock()
        self._studying = threading.Lock()
        self._profile: Profile | None = None
        self._version: tuple[int, str] | None = None
        self._transactions: list[Connection] = []  # Of the thread that holds the profile.

    def learn(self, observations: Iterable[Observation]) -> Tally:
        """Record some observations and study their pages, ahead of any others that wait."""
        tally = self.record(observations)
        with self._agent.store.reading() as db:
            waiting = experiences.unstudied(db, self._agent.describer.model, tally.pages)
        for ids in batched(waiting, BATCH):
            self._study(ids)
        return tally

    def record(self, observations: Iterable[Observation]) -> Tally:
        """Store observations. Their pages can then be found by their words."""
        with self._agent.store.writing() as db:
            return recording.record(db, observations, self._agent.settings.privacy)

    def study(self, progress: Progress = unheard) -> None:
        """Make a case of each experience that has none for the present model, newest first."""
        while waiting := self.waiting():
            for number, ids in enumerate(batched(waiting, BATCH)):
                if self._agent.closing.is_set():
                    return
                progress("Learning", number * BATCH, len(waiting))
                with self._studying:
                    self._study(ids)
            progress("Learning", len(waiting), len(waiting))

    def study_newest(self) -> None:
        self._study(self.waiting()[:BATCH])

    def waiting(self) -> list[int]:
        with self._agent.store.reading() as db:
            return experiences.unstudied(db, self._agent.describer.model)

    @contextmanager
    def reading(self) -> Iterator[Profile]:
        """The profile, held still. Do not write to the store meanwhile."""
        with self._lock, self._agent.store.reading() as db, self._held(db) as profile:
            yield profile

    @contextmanager
    def changing(self) -> Iterator[tuple[Connection, Profile]]:
        """Change the store and the profile together, or neither."""
        with self._agent.store.writing() as db, self._lock, self._held(db) as profile:
            try:
                yield db, profile
                topic_keeping.save(db, profile, self._agent.describer)
                revision = _advance(db)
                db.commit()
            except BaseException:
                self._profile = None
                raise
            if self._version:
                self._version = revision, self._version[1]

    @contextmanager
    def rewriting(self) -> Iterator[Connection]:
        """Change the store alone, and have the profile loaded from it afresh."""
        with self._agent.store.writing() as db:
            yield db
            _advance(db)

    @contextmanager
    def _held(self, db: Connection) -> Iterator[Profile]:
        """The profile as this transaction sees it, which is also where it reads its terms."""
        self._transactions.append(db)
        try:
            yield self._current(db)
        finally:
            self._transactions.pop()

    def _current(self, db: Connection) -> Profile:
        model = self._agent.describer.model
        version = state.get(db, "revision") or 0, model
        if self._profile is None or version != self._version:
            self._profile = None  # So that two are never in memory at once.
            cases = CaseBase(lambda ids: experiences.terms_of(self._transactions[0], ids))
            for batch in batched(experiences.load_cases(db, model), BATCH):
                cases.add(batch)
            self._profile = Profile(cases, topic_keeping.load(db, cases))
            self._version = version
        return self._profile

    def _study(self, ids: Sequence[int]) -> None:
        describer = self._agent.describer
        model = describer.model
        with self._agent.store.reading() as db:
            pages = _unstudied(db, ids, model)
        if not pages:
            return
        # The slow part holds no lock, so whatever changed meanwhile is left for the next pass.
        descriptions = dict(zip(pages, describer.describe(list(pages.values())), strict=True))
        with self.changing() as (db, profile):
            if self._version is None or self._version[1] != model:
                return
            unchanged = {
                experience: descriptions[experience]
                for experience, document in _unstudied(db, ids, model).items()
                if pages.get(experience) == document
            }
            cases = [case_of(each, pack(said.vector)) for each, said in unchanged.items()]
            terms = {each.id: said.terms for each, said in unchanged.items()}
            experiences.save_cases(db, cases, terms, model)
            profile.cases.add(cases)
            if cases:
                profile.hierarchy.place(cases, {e.id: e.folder for e in unchanged if e.folder})


def _advance(db: Connection) -> int:
    revision: int = (state.get(db, "revision") or 0) + 1
    state.put(db, "revision", revision)
    return revision


def _unstudied(db: Connection, ids: Sequence[int], model: str) -> dict[Experience, Document]:
    found = experiences.by_id(db, ids)
    waiting = [found[id] for id in ids if id in found and found[id].model != model]
    return recall.documents(db, waiting)


def case_of(experience: Experience, vector: bytes) -> Case:
    return Case(
        id=experience.id,
        site=experience.site,
        read_at=experience.read_at,
        interest=experience.interest,
        rating=experience.rating,
        successes=experience.successes,
        failures=experience.failures,
        topic_id=experience.topic_id,
        vector=vector,
    )
