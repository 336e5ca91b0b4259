"""What other features may use of the topics."""

from agent.features.topics.card_routes import compare_if_card
from agent.features.topics.editing import keep_in_place
