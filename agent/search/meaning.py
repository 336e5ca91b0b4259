"""Whether a text's sentence vector can be trusted to stand for its meaning."""

from agent.text import model
from agent.text.description import Describer

LAST_LATIN_LETTER = "\u024f"


def is_understood(text: str, describer: Describer) -> bool:
    """To the English model, all texts in another script look alike."""
    if describer.model != model.ENGLISH:
        return not describer.words_only
    if text.isascii():
        return True
    letters = [character for character in text if character.isalpha()]
    return 2 * sum(letter <= LAST_LATIN_LETTER for letter in letters) > len(letters)
