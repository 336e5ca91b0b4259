"""What the user says about suggestions, and does with them: the outcome of cases (section 3.1)."""

from collections.abc import Collection

from agent.base.addresses import key_of, site_of
from agent.base.errors import Failure
from agent.base.observation import RATING
from agent.base.privacy import exclusion
from agent.core.agent import Agent
from agent.core.learner import Learner
from agent.text.document import Document
from profile_store import feedback
from profile_store.records import DAY, HOUR

# A suggestion can go unseen, or come at a bad moment, so passing it over says little.
PASSES_PER_FAILURE = 3
WEAK_FAILURE = 0.25
PASS_INTERVAL = HOUR  # Passes within this time count once, since they may be reloads.
PASSES_KEPT = 30 * DAY
LINKS_PER_SITE = 30
LINKS_KEPT = 90 * DAY


def rate(agent: Agent, document: Document, rating: int) -> str:
    """Learns "more like this" (1) or "less like this" (-1), and says so in a sentence."""
    wish, interest = ("more", 1.0) if rating > 0 else ("less", 0.0)
    seen = document.observed(
        agent.now(), interest=interest, reason=f"{wish} like this", source=RATING, rating=rating
    )
    # A page that is known already counts as a duplicate, and takes the rating all the same.
    if refusals := agent.learner.learn([seen]).skipped.keys() - {"duplicate"}:
        raise Failure(f"Nothing is learned from that page: {', '.join(refusals)}.")
    return f"You will see {wish} like “{document.title or site_of(document.url)}”."


def followed(agent: Agent, case_ids: Collection[int]) -> None:
    """Count a success for the cases behind a suggestion that was taken."""
    if not agent.home.paused:
        _credit(agent.learner, case_ids, successes=1)


def passed_over(agent: Agent, key: str, case_ids: Collection[int]) -> None:
    """Note that a suggestion was shown and not taken. Repeated passes count as a weak failure."""
    url = f"https://{key}"
    if not _may_keep(agent, url):
        return
    now = agent.now()
    with agent.store.writing() as db:
        feedback.drop_passes(db, before=now - PASSES_KEPT)
        times = feedback.count_pass(db, key, site_of(url), now, not_since=now - PASS_INTERVAL)
    if times and times % PASSES_PER_FAILURE == 0:
        _credit(agent.learner, case_ids, failures=WEAK_FAILURE)


def link_followed(
    agent: Agent, document: Document, case_ids: Collection[int], page_url: str = ""
) -> None:
    """A page says that a link was followed. As in Personal WebWatcher, its text is an example.

    The page may be lying, so every change is recorded under its site and is erased with it.
    """
    url, now, from_site = document.url, agent.now(), site_of(page_url)
    if not all(_may_keep(agent, each) for each in (url, page_url) if each):
        return
    if case_ids:
        with agent.learner.changing() as (db, profile):
            feedback.add_link_success(db, case_ids, feedback.LinkSuccess(from_site, now))
            profile.cases.credit(case_ids, successes=1, failures=0)
    if document.title:
        link = feedback.FollowedLink(key_of(url), site_of(url), now, document.title, from_site)
        with agent.store.writing() as db:
            feedback.add_link(db, link, LINKS_PER_SITE, before=now - LINKS_KEPT)


def _may_keep(agent: Agent, url: str) -> bool:
    return not agent.home.paused and exclusion(url, agent.settings.privacy) is None


def _credit(
    learner: Learner, ids: Collection[int], successes: float = 0, failures: float = 0
) -> None:
    if ids:
        with learner.changing() as (db, profile):
            feedback.credit(db, ids, successes, failures)
            profile.cases.credit(ids, successes, failures)
