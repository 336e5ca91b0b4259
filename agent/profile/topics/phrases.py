"""The words and short phrases that some pages have in common, as their authors wrote them."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise

from agent.base.addresses import site_of
from agent.text.document import Document
from agent.text.terms import MARKS, is_stop_word, language_of, stem, words
from agent.text.titles import without_site_name
from profile_store.topics import Opening

type Stems = tuple[str, ...]

MAX_WORDS = 3
TEXT_WEIGHT = 0.6  # The weight of a page's opening text; its title weighs 1.
PHRASE_BONUS = 1.35  # A phrase says more than a word, and is rarer.
PREFIX = 5  # Stems are compared by their beginnings, so that "Africa" matches "African".

# Words for a kind of page or a part of one, which sites repeat whatever the subject.
_BOILERPLATE = frozenset(
    """
    article articles blog caption chapter click com contents description docs documentation edit
    encyclopedia example examples facts faq glossary guide guides homepage http https info
    information introduction jpg manual official org overview page pages png reference section
    site svg synopsis tips tutorial tutorials used uses using website wiki wikipedia www
    """.split()  # noqa: SIM905
)
_CLAUSE_END = re.compile(rf"\d-\w+|[^\w\s{MARKS}-]+|\s-+\s|\n")
# Chinese particles and Japanese endings, which pairs of characters straddle.
_PARTICLE = re.compile("[的了是在和与也这那有不\\u3041-\\u3096]")


@dataclass(eq=False)
class Phrase:
    stems: Stems
    pages: dict[int, float] = field(default_factory=dict)  # How prominent it is in each.
    titled: set[int] = field(default_factory=set)  # The pages that have it in their titles.
    times: Counter[int] = field(default_factory=Counter)  # How often each page says it.
    spellings: Counter[Stems] = field(default_factory=Counter)
    score: float = 0
    text: str = ""


def common_phrases(
    pages: Sequence[Opening], idf: Callable[[str], float], count: int, said: Collection[str] = ()
) -> list[Phrase]:
    """The phrases that many of the pages use and the rest of the profile does not, best first.

    Those that only repeat a name in `said` are left out.
    """
    found: dict[Stems, Phrase] = {}
    titles = [without_site_name(page.title, page.url) for page in pages]
    old = {stem(word, "en")[:PREFIX] for name in said for word in words(name)}
    for index, (title, page) in enumerate(zip(titles, pages, strict=True)):
        language = language_of(Document(title=title, text=page.text, language=page.language))
        for part, prominence in ((page.text, TEXT_WEIGHT), (title, 1.0)):
            for stems, spelling in _phrases(part, language, old):
                phrase = found.get(stems) or found.setdefault(stems, Phrase(stems))
                phrase.pages[index] = prominence
                phrase.times[index] += 1
                phrase.spellings[spelling] += 1
                if part is title:
                    phrase.titled.add(index)
    for index, page in enumerate(pages):  # Pages at postgresql.org seldom say "PostgreSQL".
        for word in words(site_of(page.url))[:-1]:
            if (site := found.get((stem(word, "en"),))) and len(site.pages) > 1:
                site.pages[index] = 1
                site.titled.add(index)
    shared = [phrase for phrase in found.values() if len(phrase.pages) > 1] or [*found.values()]
    shared = [each for each in shared if not old.issuperset(s[:PREFIX] for s in each.stems)]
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


def is_telling(word: str, language: str) -> bool:
    """Whether a lower-case word could be part of a subject's name."""
    is_filler = is_stop_word(word, language) or word in _BOILERPLATE
    return not (is_filler or word[0].isdigit() or _PARTICLE.search(word))


def stands_alone(word: str, page: Opening) -> bool:
    """Whether an English page has a word that leads into no other, as "Solar" does into "wind"."""
    return any(
        this == word.lower() and not (following and is_telling(following, "en"))
        for clause in _CLAUSE_END.split(f"{page.title}\n{page.text}")
        for this, following in pairwise([*words(clause), ""])
    )


def _phrases(text: str, language: str, old: set[str]) -> Iterator[tuple[Stems, Stems]]:
    for clause in _CLAUSE_END.split(text):
        found = words(clause)
        if not _BOILERPLATE.isdisjoint(found) and any(each[:PREFIX] in old for each in found):
            continue  # Under "LilyPond", nothing in "LilyPond Learning Manual" is a subject.
        spelling: Stems = ()
        stems: Stems = ()
        for word in found:
            if not is_telling(word, language):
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
    plurals = [(*first, f"{last}s"), (*first, f"{last}es"), (*first, f"{last[:-1]}ies")]
    often = phrase.spellings[usual] / 4
    return next((each for each in plurals if phrase.spellings[each] >= often), usual)


def _as_written(spelling: Stems, source: str) -> str:
    """The phrase as the source writes it, with a name's capitals and character pairs rejoined."""
    overlapped = spelling[0] + "".join(word[1:] for word in spelling[1:])
    if len(spelling[0]) == 2 and overlapped in source:
        return overlapped
    pattern = r"[\s-]+".join(map(re.escape, spelling))
    forms = re.findall(rf"\b{pattern}\b", source, re.IGNORECASE) or [" ".join(spelling)]
    usual: str = Counter(forms).most_common(1)[0][0]
    # Capitals belong to "PostgreSQL" and "JSON". Others may only mark a sentence or a heading.
    if not re.search("[a-z][A-Z]|^[A-Z]{2,4}$", usual):
        usual = min(forms, key=lambda form: sum(map(str.isupper, form)))
    return " ".join(usual.split())
