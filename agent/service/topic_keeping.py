"""Labels the topics that changed, and writes the hierarchy's changes to the store."""

from collections import Counter
from dataclasses import replace

from sqlalchemy import Connection

from agent.profile.hierarchy import Changes
from agent.profile.profile import Profile
from agent.text.description import Describer
from profile_store import topics


def save(db: Connection, profile: Profile, describer: Describer) -> None:
    hierarchy = profile.hierarchy
    changes, hierarchy.changes = hierarchy.changes, Changes()
    kept = changes.topics & hierarchy.topics.keys()
    for topic_id in kept:
        members = hierarchy.members(topic_id)[-20:]
        terms = Counter(term for case_id in members for term in profile.cases.terms(case_id))
        label = " ".join(term for term, _ in terms.most_common(2))
        hierarchy.topics[topic_id] = replace(hierarchy.topics[topic_id], label=label)
    topics.put(db, [hierarchy.topics[topic_id] for topic_id in kept])
    topics.assign(db, changes.placements)
    topics.remove(db, changes.topics - kept)
