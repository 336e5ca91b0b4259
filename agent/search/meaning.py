"""Whether a text's sentence vector can be trusted to stand for its meaning."""

from agent.text import model
from agent.text.description import Describer
from agent.text.terms import is_latin


def is_understood(text: str, describer: Describer) -> bool:
    """To the English model, all texts in another script look alike."""
    if describer.model != model.ENGLISH:
        return not describer.words_only
    return is_latin(text)
