"""The paper's observation component: follows each view of a page until it is an experience.

A view is learned as soon as it is interesting, and again as its interest grows, so nothing
depends on hearing that it ended.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from agent import privacy
from agent.addresses import is_search, key_of
from agent.observation import Observation
from agent.profile import interest
from agent.recent import Recent
from agent.service.agent import Agent
from agent.service.browsing import private_windows, result_pages
from agent.service.browsing.allowance import Allowance
from agent.service.browsing.reports import Report
from agent.service.browsing.served import Served, ServedDocuments
from agent.service.suggesting import look_ahead, sources
from agent.text.extraction import Page, extract
from agent.text.terms import words

MOST_VIEWS = 100
WORTH_READING_SECONDS = 2  # The text of a shorter view is not even extracted.
SHELL_WORDS = 150  # With fewer, a page may be a shell that its scripts fill.
MOST_RENDERINGS = 2
INTEREST_STEP = 0.1
CLOCK_SLACK_SECONDS = 2  # A view begins a little before its first report arrives.

# Where no script runs, only the time until the next page is known, and not all of it was reading.
UNSCRIPTED_SHARE = 0.5
UNSCRIPTED_BREAK_SECONDS = 20 * 60


@dataclass
class View:
    url: str
    began: float
    seconds: float = 0
    reported_seconds: float = 0
    age: float = 0  # At its last report.
    depth: float = 0
    signs: set[str] = field(default_factory=set)
    private: str | None = None
    page: Page | None = None
    words: int = 0
    has_served_text: bool = False
    renderings: int = 0
    submitted: Observation | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def interest(self) -> float:
        signs = dict.fromkeys(self.signs, True)
        return interest.estimate(self.seconds, self.words, depth=self.depth, **signs)

    @property
    def wants_text(self) -> bool:
        has_enough = self.has_served_text or self.renderings >= MOST_RENDERINGS
        return self.age >= WORTH_READING_SECONDS and not (self.private or has_enough)

    def take(self, page: Page) -> None:
        """Keep the fullest version, unless a new title shows that the last was another page."""
        self.private = self.private or page.private
        length = len(words(page.document.text))
        is_retitled = self.page and self.page.document.title != page.document.title
        if length >= self.words or (length and is_retitled):
            self.page, self.words = page, length


def why_ignored(agent: Agent, url: str) -> str | None:
    """Why no view of this address is learned from at present."""
    if is_search(url) or result_pages.layout_for(agent, url):
        return "search results"
    reason = privacy.exclusion(url, agent.settings.privacy)
    return reason or ("learning is paused" if agent.home.paused else None)


class Views:
    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._served = agent.part(ServedDocuments)
        self._views: Recent[tuple[str, str], View] = Recent(MOST_VIEWS)
        self._unscripted: tuple[Served, float] | None = None
        # However many views a site claims, it is read for one second a second.
        self._reading_time = Allowance(most=120, seconds=1)
        self._extractions = Allowance(most=60, seconds=1)
        self._new_pages = Allowance(most=40, seconds=300)

    def latest(self, url: str) -> View | None:
        key = key_of(url)
        return next(
            (v for (page, _), v in reversed(self._views.copy().items()) if page == key), None
        )

    def arrived(self, served: Served, at: float, *, has_script: bool, is_prefetch: bool) -> None:
        """A document went through the proxy, which does not yet mean that anyone saw it."""
        is_permitted = served.body and not why_ignored(self._agent, served.url)
        if is_permitted:
            self._served.add(served)
        if not is_prefetch:
            self._end_unscripted(at)
            if is_permitted and not has_script:
                self._unscripted = served, at

    def report(self, report: Report) -> View:
        """Take in a page's report, believing no more of its time than the clock allows."""
        now = self._agent.now()
        name = key_of(report.url), report.view
        view = self._views[name] = self._views.get(name) or View(report.url, now)
        with view.lock:
            added = max(0, report.seconds - view.reported_seconds)
            view.reported_seconds += added
            # The page that linked to an unscripted one still reports time from before the click.
            if added and (unscripted := self._unscripted) and now - added > unscripted[1]:
                self._end_unscripted(now - added)
            if why_ignored(self._agent, view.url):
                return view
            view.age = now - view.began
            possible = max(0, view.age + CLOCK_SLACK_SECONDS - view.seconds)
            view.seconds += self._reading_time.take(view.url, min(added, possible), now)
            view.depth = max(view.depth, report.depth)
            view.signs |= {s for s in ("selected", "copied", "printed") if getattr(report, s)}
            if report.private:
                view.private = view.private or "password or card field, noindex, or your own words"
            self._find_text(view, report.html)
            self._learn(view)
        return view

    def _find_text(self, view: View, rendered: str) -> None:
        """What the server sent comes first, because it cannot hold anything that was typed."""
        served = self._served.get(view.url)
        now, had_text = self._agent.now(), bool(view.page)

        def may_extract() -> bool:
            return view.wants_text and self._extractions.admits(view.url, now)

        if served and not had_text and may_extract():
            view.take(served.read())
            view.has_served_text = view.words >= SHELL_WORDS
        if rendered and may_extract():
            view.renderings += 1
            view.take(extract(rendered, view.url))
        if not had_text and (page := view.page) and not view.private:
            self._unless_private(view, look_ahead.viewed, page.links)

    def _end_unscripted(self, at: float) -> None:
        """The user is on another page: judge the last one that could not speak for itself."""
        unscripted, self._unscripted = self._unscripted, None
        if not unscripted:
            return
        served, began = unscripted
        view = View(served.url, began, (at - began) * UNSCRIPTED_SHARE)
        if view.seconds >= interest.GLANCE_SECONDS and at - began < UNSCRIPTED_BREAK_SECONDS:
            view.take(served.read())
            self._views[key_of(view.url), ""] = view
            if not why_ignored(self._agent, view.url):
                self._learn(view)

    def _learn(self, view: View) -> None:
        if view.private or not (view.page and view.words) or view.interest < interest.THRESHOLD:
            return
        document, before = view.page.document, view.submitted
        if before:
            is_same = (document.title, document.text) == (before.title, before.text)
            if is_same and view.interest < before.interest + INTEREST_STEP:
                return
        elif not self._new_pages.admits(view.url, self._agent.now()):
            return
        view.submitted = replace(document, url=view.url).observed(
            view.began, interest=view.interest, reason=_reason(view), seconds=view.seconds
        )
        private_windows.submit(self._agent, view.submitted)
        if view.page.feeds and not before:
            self._unless_private(view, sources.noticed, view.page.feeds)

    def _unless_private[T](
        self, view: View, tell: Callable[[Agent, str, T], None], news: T
    ) -> None:
        action = partial(tell, self._agent, view.url, news)
        private_windows.unless_private(self._agent, view.url, view.began, action)


def _reason(view: View) -> str:
    scrolled = ["scrolled"] if view.depth else []
    return ", ".join([f"read for {view.seconds:.0f} s", *scrolled, *sorted(view.signs)])
