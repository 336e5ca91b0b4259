import math
import time
from dataclasses import replace

import pytest

from agent.base import config
from agent.base.addresses import key_of
from agent.base.observation import READ, Observation
from agent.core import feedback
from agent.core.agent import Agent
from agent.core.scoring import BATCH, judge
from agent.core.seeding import Seed, seed_topics
from agent.features.search.engines.contract import Hit
from agent.features.search.merging import of_one_engine
from agent.features.search.scoring import judge_results
from agent.features.topics import editing
from agent.profile.judging import retrieval
from agent.profile.judging.relevance import Surface
from agent.text.description import Describer
from agent.text.document import Document
from profile_store import experiences
from profile_store.records import DAY, HOUR
from tests.support.feeds import BAKING_NEWS, OTHER_NEWS
from tests.support.pages import (
    AGENTS_RESULTS,
    ALL,
    ASTRONOMY,
    BAKING,
    BREAD,
    BREAD_NEWS,
    GERMAN_NEWS,
    SOFTWARE,
    TRAVEL,
)

RESULTS = [Document(*result[1:]) for result in AGENTS_RESULTS]
SENSES = [result[0] for result in AGENTS_RESULTS]
LINKS = [
    Document(f"https://links.example/{number}", title)
    for number, title in enumerate(
        [
            "Building multi-agent systems in Python",
            "Reinforcement learning for autonomous agents",
            "Find a travel agent near you",
            "Compare car insurance agents",
            "Estate agents in London",
            "Secret agent movies",
            "Cheap flights to Rome",
            "Sourdough starter guide",
            "Premier League results",
            "New JavaScript framework released",
            "Contact us",
            "Privacy policy",
        ]
    )
]


def read(agent, articles, ago=DAY):
    agent.learner.learn([article.observation(agent.now() - ago) for article in articles])


def snippets(articles):
    return [Document(article.url, article.title, article.text[:160]) for article in articles]


def search(agent, results=RESULTS, query="agents", **options):
    candidates = of_one_engine(Hit(each.url, each.title, each.text) for each in results)
    return judge_results(agent, query, candidates, **options)


def senses_shown(ranking):
    return sorted(SENSES[index] for index in ranking.shown())


def relevance(agent, document, surface=Surface.PAGES):
    return judge(agent, [document], surface).judgements[0].relevance


def experience(agent, article):
    with agent.store.reading() as db:
        return experiences.by_key(db, [key_of(article.url)])[key_of(article.url)]


@pytest.mark.parametrize("articles", [SOFTWARE[:1], SOFTWARE, SOFTWARE + BAKING + ASTRONOMY])
def test_a_reader_of_software_agents_gets_software(agent, articles):
    read(agent, articles)
    ranking = search(agent)
    assert (
        [SENSES[index] for index in ranking.order[:3]] == senses_shown(ranking) == ["software"] * 3
    )
    assert (ranking.shown(0), ranking.shown(1)) == (set(range(len(RESULTS))), set())


def test_one_stray_page_does_not_displace_a_subject_read_at_length(agent):
    read(agent, SOFTWARE + TRAVEL[:1])
    assert senses_shown(search(agent)).count("software") == 3


def test_both_senses_of_a_query_are_shown_to_a_reader_of_both(agent):
    read(agent, SOFTWARE + TRAVEL)
    ranking = search(agent)
    assert set(senses_shown(ranking)) == {"software", "travel"}
    for articles, sense in ((SOFTWARE, "software"), (TRAVEL, "travel")):
        reasons = ranking.judgements[SENSES.index(sense)].cases
        assert reasons[0] in {experience(agent, article).id for article in articles}


@pytest.mark.parametrize("rating", [0, 1], ids=["read", "liked"])
@pytest.mark.parametrize("sense", ["property", "insurance", "travel"])
def test_one_result_of_another_sense_does_not_fold_the_usual_one(agent, sense, rating):
    read(agent, SOFTWARE + BAKING)
    chosen = SENSES.index(sense)
    agent.learner.learn([RESULTS[chosen].observed(agent.now(), rating=rating)])
    ranking = search(agent)
    assert senses_shown(ranking).count("software") == 3
    assert chosen in ranking.shown()


def test_a_judgement_names_its_topic_and_pages(agent):
    read(agent, SOFTWARE + BAKING)
    best = (ranking := search(agent)).judgements[ranking.order[0]]
    software = [experience(agent, article) for article in SOFTWARE]
    assert best.cases
    assert set(best.cases) <= {each.id for each in software}
    assert best.topics == [(software[0].topic_id, best.relevance)]


@pytest.mark.parametrize("articles", [[], BAKING[:1], BAKING + ASTRONOMY])
def test_an_unknown_query_is_left_alone(agent, articles):
    read(agent, articles)
    ranking = search(agent)
    assert not ranking.personalised
    assert ranking.order == sorted(ranking.shown(1)) == list(range(len(RESULTS)))


def test_a_query_that_names_another_sense_comes_first(agent):
    read(agent, SOFTWARE + BAKING)
    results = [
        Document(f"https://result{number}.example/", title, text)
        for number, (title, text) in enumerate(
            [
                ("Are travel agents worth it?", "What booking a trip through one costs."),
                ("The best travel agents", "Readers rank the agencies and tour operators."),
                ("AI travel agents", "Autonomous software agents that plan and book your trip."),
                ("Association of Travel Agents", "Advice when you book a package holiday."),
                ("How to become a travel agent", "Training and commissions in the travel trade."),
            ]
        )
    ]
    ranking = search(agent, results, "travel agents")
    assert (ranking.order[0], len(ranking.shown())) == (0, len(results))
    assert [bool(each.cases) for each in ranking.judgements] == [False, False, True, False, False]


@pytest.mark.parametrize("sense", ["travel", "insurance"])
def test_the_sense_that_a_query_names_is_not_folded_among_other_results(agent, sense):
    read(agent, SOFTWARE + BAKING)
    ranking = search(agent, RESULTS, f"{sense} agents")
    assert senses_shown(ranking).count(sense) == 2


@pytest.mark.parametrize("query", ["best agents", "agents guide"])
def test_a_word_that_names_no_sense_leaves_the_choice_to_the_profile(agent, query):
    read(agent, SOFTWARE + BAKING)
    assert senses_shown(search(agent, RESULTS, query)) == ["software"] * 3


def test_nothing_is_folded_when_every_result_suits(agent):
    read(agent, SOFTWARE + BAKING[:2])
    assert search(agent, snippets(BAKING), "sourdough").shown() == {0, 1, 2}


def test_only_the_right_links_are_marked(agent):
    assert judge(agent, LINKS, Surface.LINKS).shown() == set()
    read(agent, SOFTWARE)
    assert judge(agent, LINKS, Surface.LINKS).shown() == {0, 1}
    assert judge(agent, LINKS[:1], Surface.LINKS).shown() == {0}
    assert judge(agent, LINKS[2:], Surface.LINKS).shown() == set()


def test_a_page_is_judged_the_same_in_any_company(agent):
    read(agent, SOFTWARE + BAKING)
    together = judge(agent, RESULTS, Surface.PAGES).judgements
    alone = [relevance(agent, result) for result in RESULTS]
    assert [each.relevance for each in together] == pytest.approx(alone, abs=1e-4)


def test_the_address_counts(agent):
    read(agent, SOFTWARE)
    elsewhere = RESULTS[-1]
    assert relevance(agent, replace(elsewhere, url=SOFTWARE[3].url)) > relevance(agent, elsewhere)


@pytest.mark.parametrize(
    ("old", "new", "sense"), [(TRAVEL, SOFTWARE, "software"), (SOFTWARE, TRAVEL, "travel")]
)
def test_an_old_interest_gives_way_to_a_new_one(agent, old, new, sense):
    read(agent, old, ago=300 * DAY)
    assert search(agent).personalised
    read(agent, new)
    assert set(senses_shown(search(agent))) == {sense}


def test_what_is_being_read_now_is_lifted_and_a_holiday_forgets_nothing(agent):
    read(agent, BAKING[:1], ago=0)
    start, found = time.time(), []
    for later in (0, DAY, 300 * DAY):
        agent.now = lambda later=later: start + later
        found.append(relevance(agent, snippets(BAKING)[1]))
    assert found[0] > found[1] == pytest.approx(found[2], abs=1e-4)


def test_muted_pinned_and_chosen_topics(agent):
    read(agent, SOFTWARE, ago=200 * DAY)
    read(agent, TRAVEL)
    software, travel = (experience(agent, each[0]).topic_id for each in (SOFTWARE, TRAVEL))
    assert set(senses_shown(search(agent, topic_id=software))) == {"software"}
    assert "software" not in senses_shown(search(agent))

    editing.weigh(agent.learner, software, "pinned")
    assert "software" in senses_shown(search(agent))
    editing.weigh(agent.learner, travel, "muted")
    assert set(senses_shown(search(agent))) == {"software"}
    assert judge(agent, snippets(TRAVEL), Surface.PAGES).judgements[0].unwanted


def test_more_like_this(agent):
    feedback.rate(agent, RESULTS[SENSES.index("insurance")], 1)
    ranking = search(agent)
    assert [SENSES[index] for index in ranking.order[:2]] == ["insurance"] * 2
    assert "software" not in senses_shown(ranking)


@pytest.mark.parametrize("articles", [[], SOFTWARE, BAKING])
def test_less_like_this_folds_a_result_and_spares_the_others(agent, articles):
    read(agent, articles)
    disliked, spared = (
        index for index, sense in list(enumerate(SENSES))[::-1][:3] if sense == "software"
    )
    feedback.rate(agent, RESULTS[disliked], -1)
    ranking = search(agent)
    assert ranking.judgements[disliked].unwanted
    assert disliked not in ranking.shown()
    assert spared in ranking.shown()


@pytest.mark.parametrize("surface", [Surface.LINKS, Surface.PAGES])
def test_one_dislike_does_not_end_a_loved_subject(agent, surface):
    read(agent, SOFTWARE + BAKING + ASTRONOMY)
    news = [Document(each.url, each.title, each.text) for each in BAKING_NEWS + OTHER_NEWS]
    before = judge(agent, news, surface).shown()
    feedback.rate(agent, news[0], -1)
    after = judge(agent, news, surface)
    assert len(before) > 4 and after.shown() == before - {0}
    assert [index for index, each in enumerate(after.judgements) if each.unwanted] == [0]


@pytest.mark.parametrize("surface", [Surface.LINKS, Surface.PAGES])
def test_liked_headlines_are_shown_among_many_dislikes(agent, surface):
    def headlines(pattern, names):
        return [Document(f"https://{n}.example/{len(pattern)}", pattern.format(n)) for n in names]

    teams = ["Arsenal", "Chelsea", "Everton", "Fulham", "Leeds", "Burnley", "Wolves", "Spurs"]
    tactics, *rest = patterns = [
        "{} tactics: how the midfield presses",
        "{} transfer rumours and gossip",
        "{} betting odds for Saturday",
        "{} ticket prices go up",
    ]
    agent.learner.learn(
        each.observed(agent.now(), source="pages", rating=1 if pattern == tactics else -1)
        for pattern in patterns
        for each in headlines(pattern, teams[:6])
    )
    new = [each for pattern in (tactics, *rest) for each in headlines(pattern, teams[6:])]
    shown = judge(agent, new + LINKS[:8], surface).shown()
    assert {0, 1} <= shown and len(shown) <= 3


def test_titles_from_a_history_do_not_raise_the_bar_for_feed_items(agent):
    read(agent, BAKING)
    news = [Document(each.url, each.title, each.text) for each in BAKING_NEWS]
    titles = [Document(each.url, each.title) for each in SOFTWARE + ASTRONOMY + TRAVEL + OTHER_NEWS]
    agent.learner.learn(each.observed(agent.now() - DAY, source="pages") for each in titles)
    assert judge(agent, news, Surface.PAGES).shown() == set(range(len(news)))


def test_confidence_follows_the_record_of_a_case(agent):
    read(agent, BAKING[:1])
    suggestion, start = snippets(BAKING)[1], agent.now()
    cases, before = [experience(agent, BAKING[0]).id], relevance(agent, suggestion)
    for _ in range(5):
        feedback.passed_over(agent, key_of(suggestion.url), cases)
    assert experience(agent, BAKING[0]).failures == 0

    for occasion in (1, 2):
        agent.now = lambda occasion=occasion: start + 2 * occasion * HOUR
        feedback.passed_over(agent, key_of(suggestion.url), cases)
    assert experience(agent, BAKING[0]).failures == feedback.WEAK_FAILURE
    assert relevance(agent, suggestion) < before

    feedback.followed(agent, [*cases, 999])
    restarted = Agent(agent.home, describer=agent.describer, clock=agent.now)
    assert before < relevance(agent, suggestion) == relevance(restarted, suggestion)
    restarted.store.close()


def test_followed_links_teach_the_marker_unless_paused_or_private(agent):
    read(agent, SOFTWARE)
    football = LINKS[8]
    titles = ["Premier League table", "Premier League fixtures", "Football results and scores"]
    before = relevance(agent, football, Surface.LINKS)
    feedback.link_followed(agent, Document("http://192.168.0.1/", titles[0]), [])
    agent.home.pause()
    feedback.link_followed(agent, Document("https://sport.example/", titles[0]), [])
    assert relevance(agent, football, Surface.LINKS) == pytest.approx(before)

    agent.home.resume()
    for number, title in enumerate(titles):
        feedback.link_followed(agent, Document(f"https://sport.example/{number}", title), [])
    assert 8 in judge(agent, LINKS, Surface.LINKS).shown()


def test_a_profile_larger_than_the_first_pass(agent, monkeypatch):
    monkeypatch.setattr(retrieval, "SHORTLIST", 5)
    monkeypatch.setattr(retrieval, "SAMPLE", 4)
    read(agent, SOFTWARE + BAKING + ASTRONOMY)
    assert senses_shown(search(agent)) == ["software"] * 3


def test_words_alone_rank_until_the_model_is_there(home, tmp_path):
    agent = Agent(home, describer=Describer(config.Profile(model=str(tmp_path))))
    read(agent, SOFTWARE)
    assert set(senses_shown(search(agent))) == {"software"}
    assert judge(agent, LINKS, Surface.LINKS).shown() == {0, 1}
    agent.store.close()


def test_two_languages_in_one_profile(agent):
    read(agent, SOFTWARE)
    texts = ["Sauerteigbrot mit Roggenmehl backen", "Der Sauerteig braucht Mehl und Wasser"]
    agent.learner.learn(
        [
            Observation(f"https://brot.example/{number}", agent.now(), text, language="de")
            for number, text in enumerate(texts)
        ]
    )
    titles = [
        "Die Bahn streikt wieder",
        "Wahlen in Bayern",
        "Roggenbrot aus Sauerteig",
        "Das Wetter",
    ]
    german = [Document("https://zeitung.example/", title, language="de") for title in titles]
    assert judge(agent, german, Surface.LINKS).order[0] == 2
    assert judge(agent, LINKS, Surface.LINKS).shown() >= {0, 1}


@pytest.mark.parametrize("surface", [Surface.LINKS, Surface.PAGES])
@pytest.mark.parametrize("english", [LINKS, []], ids=["among English", "alone"])
def test_a_foreign_language_is_not_an_interest(agent, surface, english):
    read(agent, SOFTWARE + TRAVEL + BREAD)
    german = snippets([*GERMAN_NEWS, BREAD_NEWS])
    ranking = judge(agent, german + english, surface)
    assert ranking.shown() & set(range(len(german))) == {len(GERMAN_NEWS)}
    assert max(each.relevance for each in ranking.judgements[: len(GERMAN_NEWS)]) < 0.2
    others = [each.relevance for each in ranking.judgements[len(german) :]]
    assert others == pytest.approx([e.relevance for e in judge(agent, english, surface).judgements])


def test_a_few_foreign_results_do_not_make_a_query_familiar(agent):
    read(agent, BREAD)
    assert not search(agent, RESULTS + snippets(GERMAN_NEWS), "agents").personalised


@pytest.mark.parametrize("surface", [*Surface, None], ids=["links", "pages", "search"])
@pytest.mark.parametrize(
    "texts", [[""], ["word"], ["same page"] * 3, ["many words " * 100_000, ""]], ids=range(4)
)
def test_odd_pages_get_sane_scores(agent, surface, texts):
    agent.learner.learn(
        [Observation(f"https://a.example/{n}", agent.now(), text=t) for n, t in enumerate(texts)]
    )
    odd = [Document(text=text) for text in texts]
    for documents in ([], odd, odd + snippets(ALL), odd[-1:] * (BATCH + 1)):
        for query in ("", "word"):
            ranking = (
                judge(agent, documents, surface) if surface else search(agent, documents, query)
            )
            assert sorted(ranking.order) == list(range(len(documents)))
            assert all(
                math.isfinite(j.relevance) and 0 <= j.relevance < 1 for j in ranking.judgements
            )


def test_one_stated_interest_among_others_is_enough_to_personalise(agent):
    seeds = [Seed(label) for label in ("artificial intelligence", "sourdough", "football")]
    seed_topics(agent, seeds, READ, "typed", "")
    results = [Document(*result) for _, *result in AGENTS_RESULTS]
    shown = search(agent, results, "agents").shown()
    assert {AGENTS_RESULTS[index][0] for index in shown} == {"software"}
