"""What other features may use of the newspaper."""

from agent.features.newspaper.sources import add_opml
