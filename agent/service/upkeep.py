"""Keeping the profile complete: fetching the model, studying what waits, and erasing."""

import logging

from agent.errors import Failure
from agent.service.agent import Agent
from agent.service.outbound import Outbound
from agent.service.owning import drafts, forget
from agent.text import model
from agent.text.document import Document
from profile_store import erasure
from profile_store.errors import StoreError

log = logging.getLogger(__name__)

RETRY_SECONDS = 600


class _Download:
    def __init__(self, _: Agent) -> None:
        self.tried_at: dict[str, float] = {}


def fetch_model(agent: Agent) -> None:
    """Download the model if it is missing. Words alone rank until that works."""
    if not agent.describer.words_only:
        return
    wanted, tried_at = agent.settings.profile, agent.part(_Download).tried_at
    if agent.now() < tried_at.get(model.name_of(wanted), 0) + RETRY_SECONDS:
        return
    tried_at[model.name_of(wanted)] = agent.now()
    try:
        model.download(wanted)
    except Failure as failure:
        log.warning("%s", failure)
    else:
        agent.renew_describer()


def finish_erasing(agent: Agent) -> None:
    """Go on from where a kill, a full disk or another program's reading stopped a `forget`."""
    drafts.sweep(agent.home)
    erasure.scrub(agent.store, reader_seconds=0)


def catch_up(agent: Agent, with_model: bool) -> None:
    """For a command with no service behind it: what the jobs would have done, in brief."""
    forget.purge_excluded(agent)
    try:
        finish_erasing(agent)
    except StoreError as error:  # A full disk, say, under which the command may still work.
        log.warning("%s", error)
    if with_model:
        fetch_model(agent)
        agent.learner.study_newest()


def warm_up(agent: Agent) -> None:
    """Load the profile, the model and the fetcher, so that no search or page waits for them."""
    with agent.learner.reading() as profile:
        has_cases = len(profile.cases) > 0
        profile.cases.count_terms()
    if has_cases:
        agent.describer.describe([Document(title="Warming up")])
    _ = agent.part(Outbound).fetcher


def study(agent: Agent) -> None:
    agent.learner.study()
    agent.describer.rest()
