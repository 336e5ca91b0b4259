"""What other features may use of the topics."""

from agent.features.topics.editing import keep_in_place
