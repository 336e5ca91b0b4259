from agent.features.search.senses import find_senses
from agent.text.document import Document
from tests.support.pages import AGENTS_RESULTS


def senses_of(describer, results):
    documents = [Document(*result[1:]) for result in results]
    return find_senses("agents", documents, describer)


def test_results_are_grouped_by_sense_in_the_order_given(describer):
    senses = senses_of(describer, AGENTS_RESULTS)
    kinds = [{AGENTS_RESULTS[index][0] for index in sense.members} for sense in senses]
    assert kinds == [{"travel"}, {"insurance"}, {"software"}]
    assert senses[1].label == "Insurance agents"
    assert senses[2].label == "Artificial intelligence"


def test_results_on_one_subject_have_no_senses(describer):
    titles = [
        "How caffeine affects sleep",
        "How caffeine affects your sleep at night",
        "Effects of caffeine on sleep quality: a review",
        "Caffeine and sleep quality: a systematic review",
    ]
    assert senses_of(describer, [("", "", title, "") for title in titles]) == []


def test_one_result_or_many_alike_have_no_senses(describer):
    assert senses_of(describer, AGENTS_RESULTS[:1]) == []
    assert senses_of(describer, AGENTS_RESULTS[:1] * 5) == []


def test_a_sense_is_named_by_its_subject_and_not_by_a_passing_word(describer):
    documents = [
        Document(title="Jaguar facts", text="Facts on the largest wild cat of the rainforest."),
        Document(title="Jaguar: facts and photos", text="It hunts like a leopard or a tiger."),
        Document(title="Jaguar (band)", text="A heavy metal group, its albums and influences."),
        Document(title="Jaguar lyrics", text="The rock band's songs, tour and influences."),
        Document(title="Used cars for sale", text="Compare dealers' prices for the XF saloon."),
        Document(title="XF review", text="A test drive of the saloon car and its diesel engine."),
    ]
    senses = find_senses("jaguar", documents, describer)
    assert [sense.members for sense in senses] == [[0, 1], [2, 3], [4, 5]]
    assert senses[0].label == "Wild cats"
    assert senses[1].label in {"Band", "Bands and singers", "Rock music"}
