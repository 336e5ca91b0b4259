"""Muting a topic, and those below it, in the newspaper for given hours."""

from agent.base.errors import BadUsage
from agent.core.agent import Agent
from agent.features.topics.api import keep_in_place
from profile_store import habits
from profile_store.habits import QuietHours


def mute(agent: Agent, topic_id: int, start: int, end: int, workdays_only: bool = False) -> str:
    if not (0 <= start <= 24 and 0 <= end <= 24):
        raise BadUsage("Hours run from 0 to 24.")
    keep_in_place(agent.learner, topic_id)
    with agent.store.writing() as db:
        topic = agent.habits.outline(db).require(topic_id)
        habits.set_quiet_hours(db, QuietHours(topic_id, start % 24, end % 24, workdays_only))
    hours = "all day" if start % 24 == end % 24 else f"from {start}:00 to {end}:00"
    days = " on workdays" if workdays_only else ""
    return f"“{topic.label}” stays out of the newspaper {hours}{days}."


def unmute(agent: Agent, topic_id: int) -> str:
    with agent.store.writing() as db:
        topic = agent.habits.outline(db).require(topic_id)
        habits.clear_quiet_hours(db, topic_id)
    return f"“{topic.label}” can be in the newspaper at any hour."
