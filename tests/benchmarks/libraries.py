"""Researchers' libraries (CiteULike-t), as readers and the people whom they follow."""

import gzip
import math
import random
from collections import Counter
from dataclasses import dataclass

from agent.text.document import Document

LEAST_LIBRARY = 20
MOST_READ = 60
CARD_SIZE = 50
FOLLOWED = 30
COLLEAGUES = 10  # Of those followed, this many share an article with the reader's known half.
TITLE_WORDS = 10


@dataclass(frozen=True)
class Reader:
    read: list[int]
    wanted: set[int]  # The rest of the library, which the product never sees.
    follows: list[int]


class Libraries:
    def __init__(self, folder):
        def lines(name):
            with gzip.open(folder / f"{name}.dat.gz", "rt") as file:
                return [line.split() for line in file]

        words = [" ".join(line) for line in lines("vocabulary")]
        counts = [
            {words[int(word)]: int(count) for word, count in (pair.split(":") for pair in line[1:])}
            for line in lines("mult")
        ]
        frequency = Counter(word for article in counts for word in article)
        # The words' order is lost, so an article's most telling words stand in for its title.
        self.words = [
            sorted(own, key=lambda w: -own[w] * math.log(len(counts) / frequency[w]))[:TITLE_WORDS]
            for own in counts
        ]
        everyone = (
            [int(each) for each in line[1:] if counts[int(each)]] for line in lines("users")
        )
        self.libraries = [each for each in everyone if len(each) >= LEAST_LIBRARY]
        chance = random.Random(0)
        self.cards = [chance.sample(each, min(len(each), CARD_SIZE)) for each in self.libraries]

    def document(self, article):
        return Document(f"https://pages.example/{article}", " ".join(self.words[article]))

    def readers(self, people, colleagues=COLLEAGUES):
        """Those of these people to whom the cards offer at least one article that they want."""
        for person in people:
            chance = random.Random(person)
            library = chance.sample(self.libraries[person], len(self.libraries[person]))
            read = library[: min(len(library) // 2, MOST_READ)]
            others = chance.sample(range(len(self.cards)), len(self.cards))
            others.remove(person)
            near = [each for each in others if not set(read).isdisjoint(self.cards[each])]
            follows = list(dict.fromkeys([*near[:colleagues], *reversed(others)]))[:FOLLOWED]
            wanted = set(library[len(read) :])
            if any(wanted.intersection(self.cards[each]) for each in follows):
                yield Reader(read, wanted, follows)
