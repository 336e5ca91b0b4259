"""The results on a search engine's own page, ranked for the frame above them."""

from dataclasses import dataclass
from urllib.parse import urlencode

from agent.base.addresses import host_of, is_web, site_of
from agent.core import sites
from agent.core.agent import Agent
from agent.core.rules import Page, overrule
from agent.features.browsing.marks import JudgedLink, Marks
from agent.features.browsing.reports import ReportedResult, Results
from agent.features.browsing.result_pages import layout_to_rank
from agent.features.search.api import Hit, Sense, destination, judge_results, of_one_engine
from agent.text.document import Document


@dataclass(frozen=True)
class Row:
    url: str
    title: str
    snippet: str
    site: str
    topic: str


@dataclass(frozen=True)
class RankedPage:
    shown: list[Row]
    folded: list[Row]
    personalised: bool
    sense: Sense
    search: str  # The same query on the agent's own search page.


def rank(agent: Agent, marks: Marks, message: Results, ui_address: str) -> RankedPage | None:
    if not (
        layout_to_rank(agent, message.url) and marks.may_judge(message.url, len(message.results))
    ):
        return None
    results = [
        result.model_copy(update={"url": target})
        for result in message.results
        if (target := destination(result.url, message.url))
    ]
    documents = [Document(_address(r, message.url), r.title, r.snippet) for r in results]
    candidates = of_one_engine(Hit(each.url, each.title, each.text) for each in documents)
    ranking = judge_results(agent, message.query, candidates)
    settings = agent.settings
    order, shown = overrule(
        sites.rulings(agent.store, [Page(each.url, each.title) for each in documents]),
        ranking.order,
        ranking.shown(settings.search.threshold),
    )
    judged = [
        JudgedLink(
            document,
            ranking.judgements[index],
            bool(ranking.judgements[index].cases) and index in shown,
        )
        for index, document in enumerate(documents)
    ]
    marks.remember(message.url, zip((result.url for result in results), judged, strict=True))
    rows = [
        Row(r.url, r.title, r.snippet, site_of(a.link.url) or r.site, marks.topic_of(a))
        for r, a in zip(results, judged, strict=True)
    ]
    return RankedPage(
        shown=[rows[index] for index in order if index in shown],
        folded=[rows[index] for index in order if index not in shown],
        personalised=ranking.personalised,
        sense=ranking.sense,
        search=f"{ui_address}/search?{urlencode({'q': message.query})}",
    )


def _address(result: ReportedResult, page_url: str) -> str:
    """Return a result's address, or only its displayed site if the engine hides the target."""
    if host_of(result.url) != host_of(page_url):
        return result.url
    shown = result.site.partition(" ")[0]
    return shown if is_web(shown) else ""
