import random
from collections import Counter
from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from agent.features.newspaper.evolution import (
    POPULATION,
    Gene,
    gene_pool,
    next_generation,
    next_to_ask,
    stems_of,
)
from profile_store.queries import Query, Result, State
from profile_store.records import DAY
from profile_store.topics import Opening

NOW = 100 * DAY
WORDS = ["rye", "spelt", "crust", "oven", "flour", "yeast", "loaf", "dough", "proof", "steam"]
GENES = [Gene(word, stems_of(word), 1, frozenset(range(3))) for word in WORDS]


def query(number, text, state=State.EVOLVING, days_ago=None):
    return Query(number, 1, text, state, False, None if days_ago is None else NOW - days_ago * DAY)


ASKED = [query(n, " ".join(WORDS[2 * n : 2 * n + 2]), days_ago=5 - n) for n in range(POPULATION)]


def opened(query_id, days_ago=0, rating=0):
    return Result(
        query_id, NOW - days_ago * DAY, "", "", "", wanted=True, opened=True, rating=rating
    )


def test_only_words_of_several_pages_and_sites_are_genes():
    pages = [
        Opening("Rye. Ottoline", "", "https://one.diary.example/"),
        Opening("Rye. Ottoline", "", "https://two.diary.example/"),
        Opening("Ottoline. Spelt", "", "https://two.diary.example/b"),
        Opening("Rye. Spelt", "", "https://mill.example/"),
    ]
    assert [gene.text for gene in gene_pool(pages, [], lambda _: 1)] == ["rye"]
    public = replace(opened(1), url="https://found.example/", text="Ottoline grinds spelt")
    assert {gene.text for gene in gene_pool(pages, [public], lambda _: 1)} == {"rye", "ottoline"}


def test_the_least_fit_dies_but_not_one_whose_results_are_still_unseen():
    results = [opened(0), opened(1, days_ago=30), opened(2), opened(3, days_ago=3)]
    dying, born = next_generation(ASKED, results, GENES, NOW, random.Random(0))
    assert (dying, len(born)) == ([ASKED[1]], 1)
    dying, _ = next_generation(
        ASKED, [*results, opened(2, rating=-1)], GENES, NOW, random.Random(0)
    )
    assert dying == [ASKED[2]]


def test_children_take_after_the_queries_whose_results_were_opened():
    children = Counter(
        next_generation(ASKED, [opened(0), opened(2)], GENES, NOW, random.Random(seed))[1][0]
        for seed in range(20)
    )
    parents = stems_of(f"{ASKED[0].text} {ASKED[2].text}")
    assert sum(count for text, count in children.items() if stems_of(text) <= parents) >= 15


@given(st.sets(st.sampled_from(WORDS), max_size=10), st.integers(0, 99))
def test_no_child_is_vetoed_or_a_repeat_and_none_dies_without_an_heir(vetoed, seed):
    population = [*ASKED, *(query(9, word, State.VETOED) for word in vetoed)]
    for living in (population, population[3:]):
        dying, born = next_generation(living, [], GENES, NOW, random.Random(seed))
        assert len(dying) <= len(born) == len(set(map(stems_of, born)))
        assert all(vetoed.isdisjoint(text.split()) for text in born)
        assert {stems_of(each.text) for each in living}.isdisjoint(map(stems_of, born))


def test_a_fixed_query_takes_every_other_turn_and_a_vetoed_one_none():
    new, vetoed = query(1, "new"), query(2, "no", State.VETOED)
    turns = [
        next_to_ask([vetoed, new, query(3, "mine", State.FIXED, d)], NOW) for d in (None, 1, 2)
    ]
    assert [each.text for each in turns] == ["mine", "new", "mine"]
    assert next_to_ask([vetoed], NOW) is None
