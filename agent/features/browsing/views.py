"""The paper's observation component: follows each view of a page until it is an experience.

A view is learned as soon as it is interesting, and again as its interest grows, so nothing
depends on hearing that it ended.

Reports arrive in several threads, and parsed pages in the worker's. One lock guards all views. It
is never held while parsing, learning or reading a history: those steps are collected under the
lock and run after it.
"""

import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from functools import partial

from agent.base import faults, privacy
from agent.base.addresses import host_of, is_search, key_of
from agent.base.domains import domain_of
from agent.base.lru import LRUDict
from agent.base.observation import Observation
from agent.base.privacy import Access
from agent.base.rate_limiter import RateLimiter
from agent.core.agent import Agent
from agent.core.events import Forgotten
from agent.features.browsing import result_pages
from agent.features.browsing.private_windows import Unconfirmed
from agent.features.browsing.reports import ExtensionReport, Report
from agent.features.browsing.served import Served, ServedDocuments
from agent.features.browsing.view import SEEN_SECONDS, Version, View
from agent.profile import interest
from agent.text.extraction import Page, extract
from profile_store import seen

log = logging.getLogger(__name__)

MAX_VIEWS = 100
INTEREST_STEP = 0.1
CLOCK_SLACK_SECONDS = 2  # A view begins a little before its first report arrives.

# Where no script runs, only the time until the next page is known, and not all of it was reading.
UNSCRIPTED_SHARE = 0.5
UNSCRIPTED_BREAK_SECONDS = 20 * 60

LINK_LIST = "a front page or a list of links"

type Deferred = list[Callable[[], object]]


def why_ignored(agent: Agent, url: str) -> str | None:
    """Why no view of this address is learned from at present."""
    if is_search(url) or result_pages.layout_for(agent.home, url):
        return "search results"
    reason = privacy.exclusion(url, agent.settings.privacy)
    return reason or ("learning is paused" if agent.home.paused else None)


class Views:
    def __init__(self, agent: Agent, served: ServedDocuments, unconfirmed: Unconfirmed) -> None:
        self._agent = agent
        self.served = served
        self._unconfirmed = unconfirmed
        self._lock = threading.Lock()
        self._views: LRUDict[tuple[str, str], View] = LRUDict(MAX_VIEWS)
        self._unscripted: tuple[Served, View] | None = None
        # These hold hashes instead of addresses, so `forget` need not clear them.
        self._restricted_hosts: LRUDict[int, None] = LRUDict()
        self._load_times: LRUDict[int, float] = LRUDict(MAX_VIEWS)
        # However many views a site claims, it is read for one second a second.
        self._reading_time = RateLimiter(burst=120, interval=1)
        self._extractions = RateLimiter(burst=60, interval=1)
        self._new_pages = RateLimiter(burst=40, interval=300)
        self._seen_pages = RateLimiter(burst=120, interval=30)
        agent.on_forget.add(self._forget)

    def latest(self, url: str, name: str | None = None) -> View | None:
        """A copy of the page's view of that name, or else of the one that reported last."""
        key = key_of(url)
        with self._lock:
            views = (
                v
                for (page, n), v in reversed(self._views.items())
                if page == key and name in (n, None)
            )
            view = copy(next(views, None))
        if view:
            view.is_allowed = privacy.is_allowed(url, self._agent.settings.privacy)
        return view

    def note_restricted(self, url: str) -> None:
        """Mark the whole host as restricted, since any of its routes may show private data."""
        with self._lock:
            self._restricted_hosts[hash(host_of(url))] = None

    def arrived(
        self, served: Served, at: float, user_agent: str, *, has_script: bool, is_prefetch: bool
    ) -> None:
        """A document went through the proxy, which does not yet mean that anyone saw it."""
        is_permitted = served.body and not why_ignored(self._agent, served.url)
        if is_permitted:
            self.served.add(served)
        if not is_prefetch:
            with self._changing() as deferred:
                self._end_unscripted(at, deferred)
                self._load_times[hash(key_of(served.url))] = at
                if is_permitted and not has_script:
                    self._unscripted = served, View(served.url, at, user_agent)

    def report(self, report: Report, user_agent: str) -> View:
        """Apply a page's report, capping its reading time at the time that really passed."""
        now, name = self._agent.now(), (key_of(report.url), report.view)
        is_ignored = why_ignored(self._agent, report.url)
        new = View(report.url, now, user_agent)
        if isinstance(report, ExtensionReport):  # It may have waited while the service was away.
            new.began, new.by_extension = now - report.age, True
            new.began_in_pause = self._agent.home.paused_until > new.began
            served, skeleton = None, report.skeleton
        else:
            served, skeleton = self.served.get(report.url), ""
        with self._changing() as deferred:
            view = self._views[name] = self._views.get(name) or new
            added = max(0, report.seconds - view.reported_seconds)
            view.reported_seconds += added
            # The page that linked to an unscripted one still reports time from before the click.
            if added and self._unscripted and now - added > self._unscripted[1].began:
                self._end_unscripted(now - added, deferred)
            view.began_in_pause |= report.paused
            if not (is_ignored or view.began_in_pause):
                view.age = now - view.began
                possible = max(0, view.age + CLOCK_SLACK_SECONDS - view.seconds)
                claimed = min(added, possible)
                if not view.by_extension:
                    claimed = self._reading_time.take(now, claimed, key=domain_of(view.url))
                view.seconds += claimed
                view.note(report)
                if skeleton and view.wants_skeleton:
                    self._parse(view, deferred, None, skeleton, is_skeleton=True)
                self._advance(view, deferred, served, report.html)
            return copy(view)

    @contextmanager
    def _changing(self) -> Iterator[Deferred]:
        deferred: Deferred = []
        with self._lock:
            yield deferred
        for step in deferred:
            step()

    def _advance(
        self, view: View, deferred: Deferred, served: Served | None, rendered: str
    ) -> None:
        """Parse and learn what is due. Served HTML goes first, since it holds no typed text."""
        view.is_allowed = privacy.is_allowed(view.url, self._agent.settings.privacy)
        if view.has_tried_served or view.rendered:
            served = None
        may_parse = (served or rendered) and view.wants_text
        if may_parse and self._extractions.allow(self._agent.now(), key=domain_of(view.url)):
            self._parse(view, deferred, served, rendered)
        self._learn(view, deferred)

    def _parse(
        self,
        view: View,
        deferred: Deferred,
        served: Served | None,
        rendered: str = "",
        *,
        is_skeleton: bool = False,
    ) -> None:
        worker, done = self._agent.worker, Future[None]()
        done.set_running_or_notify_cancel()  # Now nobody who waits for it can cancel it.
        view.parsing = done
        view.has_tried_served |= bool(served)
        view.renderings += not (served or is_skeleton)

        def start() -> None:
            if served:
                job = served.parse(worker)
            else:
                job = worker.submit(view.url, extract, rendered, view.url)
            job.add_done_callback(finish)

        def finish(job: Future[Page]) -> None:
            following = None
            try:
                following = self._on_parsed(
                    view, job, served, rendered if served else "", is_skeleton
                )
            except Exception as error:  # The future would log its message, which may be private.
                log.error("%s", faults.describe(error))
            (following or job).add_done_callback(lambda _: done.set_result(None))

        deferred.append(start)

    def _on_parsed(
        self, view: View, job: Future[Page], served: Served | None, waiting: str, is_skeleton: bool
    ) -> Future[None] | None:
        """Give the view its parsed page, and start on the rendered one that was `waiting`."""
        page = None if job.exception() else job.result()  # The worker logs our own bugs.
        is_ignored = why_ignored(self._agent, view.url)
        with self._changing() as deferred:
            view.parsing = None
            if page and not view.is_forgotten:
                if served:
                    access = Access.RESTRICTED if view.is_restricted else served.access
                    view.served = Version.of(page, access)
                    view.is_restricted = access is Access.RESTRICTED
                else:
                    view.is_restricted |= hash(host_of(view.url)) in self._restricted_hosts
                    access = Access.RESTRICTED if view.is_restricted else Access.UNKNOWN
                    version = view.with_rendering(page, access)
                    view.skeleton = version if is_skeleton else None
                    view.rendered += () if is_skeleton else (version,)
            if not is_ignored:
                self._advance(view, deferred, None, waiting)
            return view.parsing

    def _end_unscripted(self, at: float, deferred: Deferred) -> None:
        """End the view of the last page that ran no script, now that the user has moved on."""
        unscripted, self._unscripted = self._unscripted, None
        if not unscripted:
            return
        served, view = unscripted
        elapsed = at - view.began
        view.seconds = elapsed * UNSCRIPTED_SHARE if elapsed < UNSCRIPTED_BREAK_SECONDS else 0
        view.was_in_view = elapsed * UNSCRIPTED_SHARE >= SEEN_SECONDS
        if view.is_seen:
            self._views[key_of(view.url), ""] = view
            self._parse(view, deferred, served)

    def _learn(self, view: View, deferred: Deferred) -> None:
        if view.submitted and view.submitted.seen_only and view.refusal:
            view.submitted = None
            deferred.append(partial(self._withdraw, view.url))
        if view.parsing or view.may_be_signing_in or not (best := view.best):
            return
        agent, page, before = self._agent, best.page, view.submitted

        def unless_private(action: Callable[[], object]) -> None:
            loaded_at = self._load_times.get(hash(key_of(view.url)))
            confirm = partial(self._unconfirmed.unless_private, loaded_at=loaded_at)
            confirming = partial(confirm, view.url, view.began, action, view.user_agent)
            deferred.append(action if view.by_extension else confirming)

        if not view.has_shared_links:
            view.has_shared_links = True
            unless_private(partial(agent.on_view.notify, view.url, page.links))
        if not (best.words and (observation := self._next_observation(view, page))):
            return
        view.submitted = observation
        if observation.seen_only:
            unless_private(partial(self._keep_seen, view, observation))
            return
        unless_private(partial(agent.learner.learn, [observation]))
        if page.feeds and (not before or before.seen_only):
            unless_private(partial(agent.on_learn.notify, view.url, page.feeds))

    def _next_observation(self, view: View, page: Page) -> Observation | None:
        """What the learner should now be told of the view, if it does not know that already."""
        now, domain, before = self._agent.now(), domain_of(view.url), view.submitted
        document = replace(page.document, url=view.url)
        observed = partial(
            document.observed, view.began, seconds=view.seconds, utc_offset=view.utc_offset
        )
        is_same = before and (document.title, document.text) == (before.title, before.text)
        is_read = view.interest >= interest.THRESHOLD and not view.is_link_list
        if before and not before.seen_only:
            if not is_read or (is_same and view.interest < before.interest + INTEREST_STEP):
                return None
        elif not (is_read and self._new_pages.allow(now, key=domain)):
            if not (view.is_seen and self._agent.settings.privacy.keep_seen):
                return None
            # The visit's length is updated each time that it has doubled.
            if before and is_same and view.seconds < 2 * max(before.seconds, SEEN_SECONDS):
                return None
            if not (before or self._seen_pages.allow(now, key=domain)):
                return None
            why = LINK_LIST if view.is_link_list else "in view, but not read"
            return observed(interest=0, reason=why, seen_only=True)
        return observed(interest=view.interest, reason=_reason(view))

    def _keep_seen(self, view: View, observation: Observation) -> None:
        """The page may have turned out private while it waited for the browser's history."""
        if not view.private:
            self._agent.learner.record([observation])

    def _withdraw(self, url: str) -> None:
        """A page is kept as seen so early that a script may add a card field or the like later."""
        with self._agent.store.writing() as db:
            seen.withdraw(db, key_of(url))

    def _forget(self, forgotten: Forgotten) -> None:
        with self._lock:
            for view in self._views.values():
                times = view.began, view.began + view.age
                if any(forgotten.covers(view.url, at) for at in times):
                    view.forget()
            if self._unscripted and forgotten.covers(self._unscripted[0].url):
                self._unscripted = None


def _reason(view: View) -> str:
    scrolled = ["scrolled"] if view.depth else []
    return ", ".join([f"read for {view.seconds:.0f} s", *scrolled, *sorted(view.signs)])
