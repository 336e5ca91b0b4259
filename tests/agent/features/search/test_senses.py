import numpy as np

from agent.features.search.senses import find_senses
from agent.text.document import Document
from tests.support.pages import AGENTS_RESULTS


def senses_of(describer, results):
    documents = [Document(*result[1:]) for result in results]
    vectors = np.stack([each.vector for each in describer.describe(documents)])
    return find_senses("agents", documents, vectors, "en")


def test_results_are_grouped_by_sense_in_the_order_given(describer):
    senses = senses_of(describer, AGENTS_RESULTS)
    kinds = [{AGENTS_RESULTS[index][0] for index in sense.members} for sense in senses]
    assert kinds == [{"travel"}, {"insurance"}, {"software"}]
    assert senses[1].label == "insurance"
    assert senses[2].label == "intelligent software"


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
