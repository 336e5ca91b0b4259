"""Titles on a few subjects, for tests of topics that use the model."""

from agent.base.observation import Observation

BIRDS = [
    "Barn owl calls at night", "Where swallows spend the winter", "The mute swan",
    "Nesting habits of the robin", "Herring gull plumage", "Golden eagle", "House sparrow",
    "How a parrot learns to talk",
]  # fmt: skip
MAMMALS = [
    "Red fox", "Mountain gorilla", "Humpback whale", "Snow leopard", "European badger",
    "African elephant", "Brown bear", "Red kangaroo",
]  # fmt: skip
PLANTS = [
    "English oak", "Wild orchid species", "Bracken fern", "Water mint", "Silver birch",
    "Oxeye daisy", "Sphagnum moss", "Creeping thyme",
]  # fmt: skip
DJANGO = [
    f"{title} — Django documentation"
    for title in (
        "Writing views", "Working with forms", "The template language", "URL dispatcher",
        "Middleware", "Managing static files", "Using sessions", "The admin site",
    )
]  # fmt: skip
POSTGRES = [
    "PostgreSQL index types", "Vacuuming tables in PostgreSQL", "PostgreSQL query plans",
    "Transaction isolation in PostgreSQL", "Backing up a PostgreSQL database",
]  # fmt: skip


def url_of(title):
    return f"https://site{len(title)}.example/{'-'.join(title.lower().split()[:4])}"


def read(agent, titles, texts=None):
    """Learns the pages as one import."""
    agent.learner.learn(
        Observation(
            url_of(title), agent.now() - 60, title, (texts or {}).get(title, ""), source="pages"
        )
        for title in titles
    )


def tree_of(agent):
    """The titles in or below each topic, by its labels from the top down."""
    with agent.learner.reading() as profile, agent.store.reading() as db:
        tree = profile.hierarchy
        titles = dict(db.exec_driver_sql("SELECT id, title FROM experiences").all())
        return {
            tuple(tree.topics[each].label for each in reversed(tree.lineage(id))): {
                titles[page] for page in tree.members(id).tolist()
            }
            for id in tree.topics
        }
