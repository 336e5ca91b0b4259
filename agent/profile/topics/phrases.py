"""The words and short phrases that some pages have in common, as their authors wrote them."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

from agent.text.document import Document
from agent.text.terms import MARKS, is_stop_word, language_of, stem, words
from agent.text.titles import without_site_name
from profile_store.topics import Opening

type Stems = tuple[str, ...]

MAX_WORDS = 3
TEXT_WEIGHT = 0.6  # The weight of a page's opening text; its title weighs 1.
PHRASE_BONUS = 1.35  # A phrase says more than a word, and is rarer.

_CLAUSE_END = re.compile(rf"\d-\w+|[^\w\s{MARKS}-]+|\s-+\s|\n")
# Chinese particles and Japanese endings, which pairs of characters straddle.
_PARTICLE = re.compile("[的了是在和与也这那有不\\u3041-\\u3096]")


@dataclass
class Phrase:
    stems: Stems
    pages: dict[int, float] = field(default_factory=dict)  # How prominent it is in each.
    spellings: Counter[Stems] = field(default_factory=Counter)
    score: float = 0
    text: str = ""


def common_phrases(
    pages: Sequence[Opening], idf: Callable[[str], float], count: int
) -> list[Phrase]:
    """The phrases that many of the pages use and the rest of the profile does not, best first."""
    found: dict[Stems, Phrase] = {}
    titles = [without_site_name(page.title, page.url) for page in pages]
    for index, (title, page) in enumerate(zip(titles, pages, strict=True)):
        language = language_of(Document(title=title, text=page.text, language=page.language))
        for part, prominence in ((page.text, TEXT_WEIGHT), (title, 1.0)):
            for stems, spelling in _phrases(part, language):
                phrase = found.get(stems) or found.setdefault(stems, Phrase(stems))
                phrase.pages[index] = prominence
                phrase.spellings[spelling] += 1
    shared = [phrase for phrase in found.values() if len(phrase.pages) > 1] or [*found.values()]
    rarity = cache(lambda term: idf(term) ** 0.5)
    for phrase in shared:
        specific = max(map(rarity, phrase.stems))
        repeated = (phrase.spellings.total() / len(phrase.pages)) ** 0.25
        length = PHRASE_BONUS if len(phrase.stems) > 1 else 1
        phrase.score = sum(phrase.pages.values()) / len(pages) * specific * repeated * length
    best = sorted(shared, key=lambda phrase: -phrase.score)[:count]
    source = "\n".join([*(page.text for page in pages), *titles])
    for phrase in best:
        phrase.text = _as_written(_spelling(phrase), source)
    return best


def _phrases(text: str, language: str) -> Iterator[tuple[Stems, Stems]]:
    for clause in _CLAUSE_END.split(text):
        spelling: Stems = ()
        stems: Stems = ()
        for word in words(clause):
            if is_stop_word(word, language) or word[0].isdigit() or _PARTICLE.search(word):
                spelling = stems = ()
                continue
            if word in spelling:
                spelling = stems = ()
            spelling = (*spelling[1 - MAX_WORDS :], word)
            stems = (*stems[1 - MAX_WORDS :], stem(word, language))
            for start in range(len(stems)):
                yield stems[start:], spelling[start:]


def _spelling(phrase: Phrase) -> Stems:
    """The usual form; but a subject is named in the plural if its pages use that too."""
    usual = phrase.spellings.most_common(1)[0][0]
    *first, last = usual
    plurals = [(*first, f"{last}s"), (*first, f"{last[:-1]}ies")]
    often = phrase.spellings[usual] / 4
    return next((each for each in plurals if phrase.spellings[each] >= often), usual)


def _as_written(spelling: Stems, source: str) -> str:
    """The phrase as the source writes it, with a name's capitals and character pairs rejoined."""
    overlapped = spelling[0] + "".join(word[1:] for word in spelling[1:])
    if len(spelling[0]) == 2 and overlapped in source:
        return overlapped
    pattern = r"[\s-]+".join(map(re.escape, spelling))
    forms = re.findall(rf"\b{pattern}\b", source, re.IGNORECASE) or [" ".join(spelling)]
    return " ".join(min(forms, key=lambda form: sum(map(str.isupper, form))).split())
