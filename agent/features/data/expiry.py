"""Deleting the pages that were only seen, once their time is up or the user switches them off."""

from itertools import batched

from agent.core.agent import Agent
from agent.core.recording import seen_since
from agent.features.data import page_histories
from agent.profile.page_history import texts_to_keep
from profile_store import earlier_texts, erasure, experiences, seen, transfer


def expire_seen(agent: Agent) -> None:
    rules = agent.settings.privacy
    before = seen_since(rules, agent.now())
    with agent.store.reading() as db:
        if not seen.has_expired(db, before):
            return
    with agent.store.writing() as db:
        for ids in batched(seen.expire(db, before), transfer.BATCH):
            pages = page_histories.load(db, experiences.by_id(db, ids).values())
            kept = {
                page.experience.id: texts_to_keep(page.visits, page.earlier_texts, page.text)
                for page in pages
            }
            earlier_texts.replace(db, kept)
        # Some page expires every few minutes, which is too often to rewrite the whole file.
        if not rules.keep_seen:
            erasure.overwrite(db)
    if not rules.keep_seen:
        erasure.scrub(agent.store)
