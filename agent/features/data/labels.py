"""Taking the words of forgotten pages out of topics' labels, and out of what was made of those."""

from agent.core import topic_storage
from agent.profile.profile import Profile
from agent.profile.topics.labels import UNNAMED
from agent.text.description import Describer
from profile_store import sources
from profile_store.database import Connection


def renew(db: Connection, profile: Profile, describer: Describer) -> None:
    """Make every label again, and every standing search that took its query from a label."""
    profile.hierarchy.withdraw(())
    profile.cases.count_terms()
    topic_storage.save(db, profile, describer)
    for search in sources.load(db):
        if search.from_label and search.topic_id:
            label = profile.hierarchy.topics[search.topic_id].label
            if label != search.title:
                # The old query's results go with it, and a poll under way finds no source to fill.
                sources.remove(db, [search.id])
                if label != UNNAMED:
                    sources.add(db, topic_id=search.topic_id, title=label, from_label=True)
