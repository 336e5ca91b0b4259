"""Choosing what "Did you mean" offers."""

import re
from collections.abc import Sequence

from agent.core.agent import Agent
from agent.features.reading.api import CORRECTED_LENGTHS, MAX_CORRECTED, fold, one_edit_from
from agent.features.search.engines.contract import Kind
from agent.features.search.merging import Answer
from agent.features.search.results import Search
from agent.text.terms import is_stop_word, stem
from profile_store import history, spelled

# Operators, identifiers and addresses are left as they were typed.
PLAIN_WORD = re.compile(r'(?<![^\s"])[^\W\d_]+(?![^\s",?])')


def correction_of(agent: Agent, search: Search, answers: Sequence[Answer]) -> str:
    """An engine's own correction, a general engine's first; or else the reading's. Blocks."""
    by_trust = sorted(answers, key=lambda answer: answer.engine.kind is not Kind.GENERAL)
    given = next(filter(None, (answer.listing.correction for answer in by_trust)), "")
    return given or (_from_reading(agent, search.query.text, answers) if search.personal else "")


def _from_reading(agent: Agent, text: str, answers: Sequence[Answer]) -> str:
    """Mend the words that neither the reading nor the results have.

    The reading alone is too small a dictionary: it would turn "rates" into "dates".
    """
    language = agent.settings.profile.languages[0]
    said = fold(" ".join(f"{h.title} {h.snippet} {h.url}" for a in answers for h in a.hits))
    strange = [
        word
        for word in dict.fromkeys(map(fold, PLAIN_WORD.findall(text)))
        if len(word) in CORRECTED_LENGTHS
        and not is_stop_word(word, language)
        and not (word in said or f" {stem(word, language)}" in said)
    ][:MAX_CORRECTED]
    mended = {}
    with agent.store.reading() as db:
        for word in set(strange) - set(history.known_words(db, strange)):
            if near := spelled.holders(db, one_edit_from(word)):
                mended[word] = max(near, key=lambda other: (f" {other} " in said, near[other]))
    return PLAIN_WORD.sub(lambda it: mended.get(fold(it[0]), it[0]), text) if mended else ""
