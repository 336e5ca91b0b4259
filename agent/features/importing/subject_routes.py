"""Picking interests from the list of subjects, for a profile that has nothing to import."""

import asyncio
from collections.abc import Collection

from starlette.requests import Request
from starlette.responses import Response

from agent.base.errors import BadUsage
from agent.base.observation import READ
from agent.core import seeding
from agent.core.agent import Agent
from agent.core.recording import TYPED
from agent.core.rendering import agent_of, back, counted
from agent.features.importing.imports import MAX_INTERESTS
from agent.profile.ontology.subjects import Subject, subjects


def add_subjects(agent: Agent, names: Collection[str]) -> int:
    """Starts a topic for each subject, under the nearest picked one above it. Counts the new."""
    picked = [each for each in subjects() if each.name in names]
    if unknown := set(names).difference(each.name for each in picked):
        raise BadUsage(f"{min(unknown)!r:.80} is not in the list; type it as an interest instead.")
    if not 0 < len(picked) <= MAX_INTERESTS:
        raise BadUsage(f"Pick 1 to {MAX_INTERESTS} subjects at a time.")

    def seed(subject: Subject) -> seeding.Seed:
        above = [each.name for each in subject.lineage[:-1] if each in picked]
        return seeding.Seed(subject.name, subject.words.split(", "), above[-1] if above else "")

    return seeding.seed_topics(agent, [*map(seed, picked)], READ, TYPED, "Picked as an interest")


async def from_subjects(request: Request) -> Response:
    names = [str(name) for name in (await request.form()).getlist("subject")]
    added = await asyncio.to_thread(add_subjects, agent_of(request), names)
    return back(request, f"Added {counted(added, 'new interest')}.", to="/profile")
