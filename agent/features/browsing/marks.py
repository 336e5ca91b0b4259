"""Which of a page's links are promising, as in Letizia and Personal WebWatcher."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

from agent.base.addresses import key_of
from agent.base.domains import domain_of
from agent.base.lru import LRUDict
from agent.base.privacy import exclusion
from agent.base.rate_limiter import RateLimiter
from agent.core import feedback, sites
from agent.core.agent import Agent
from agent.core.rules import Page, Rule
from agent.core.scoring import judge
from agent.features.browsing.link_texts import descriptive
from agent.features.browsing.private_windows import Unconfirmed
from agent.features.browsing.reports import Followed, Links
from agent.features.browsing.result_pages import layout_to_rank
from agent.features.browsing.views import Views
from agent.profile.judging.relevance import Judgement, Surface
from agent.text.document import Document
from agent.text.terms import language_code
from profile_store import experiences

MAX_PAGES = 30
MAX_LINKS_PER_PAGE = 500


@dataclass(frozen=True)
class JudgedLink:
    link: Document
    judgement: Judgement
    is_marked: bool


@dataclass(frozen=True)
class Verdicts:
    """What the marks frame draws, link by link. It must never reach the page."""

    strengths: list[float]  # The relevance of a link that gets a mark, and otherwise 0.
    read: list[bool]


class Marks:
    """Judges links, and remembers the results in order to explain them and learn from clicks."""

    def __init__(self, agent: Agent, views: Views, unconfirmed: Unconfirmed) -> None:
        self._agent = agent
        self._views = views
        self._unconfirmed = unconfirmed
        self._pages: LRUDict[str, LRUDict[str, JudgedLink]] = LRUDict(MAX_PAGES)
        self._judging = RateLimiter(burst=3000, interval=0.02)
        self._following = RateLimiter(burst=10, interval=300)
        # Clear everything, since any page's links or reasons may name the forgotten page.
        agent.on_forget.add(lambda _: self._pages.clear())

    def verdicts(self, message: Links) -> Verdicts:
        agent, language = self._agent, language_code(message.language)
        links = [Document(link.url, link.text, language=language) for link in message.links]
        if not (self._takes_marks(message.url) and self.may_judge(message.url, len(links))):
            return Verdicts([0.0] * len(links), [False] * len(links))
        keys = {link: key_of(link.url) for link in links}
        with agent.store.reading() as db:
            known = experiences.by_key(db, keys.values())
        read = {key for key, page in known.items() if not page.seen_only and page.rating >= 0}
        new = [link for link in descriptive(links) if keys[link] not in known]
        strengths = self._strengths(message.url, new)
        return Verdicts(
            [strengths.get(link, 0.0) for link in links], [keys[link] in read for link in links]
        )

    def _strengths(self, url: str, links: list[Document]) -> dict[Document, float]:
        """The relevance of each link that gets a mark."""
        agent = self._agent
        rulings = sites.rulings(agent.store, [Page(link.url, link.title) for link in links])
        candidates = [
            link
            for link, ruling in zip(links, rulings, strict=True)
            if not exclusion(link.url, agent.settings.privacy)
            and ruling.rule not in (Rule.LOWER, Rule.BLOCK)
        ]
        ranking = judge(agent, candidates, Surface.LINKS)
        marked = ranking.shown()
        judged = [
            JudgedLink(link, ranking.judgements[index], index in marked)
            for index, link in enumerate(candidates)
        ]
        self.remember(url, ((each.link.url, each) for each in judged))
        return {each.link: each.judgement.relevance for each in judged if each.is_marked}

    def _takes_marks(self, url: str) -> bool:
        settings = self._agent.settings
        is_ranked = layout_to_rank(self._agent, url)
        return settings.pages.marks and not is_ranked and not exclusion(url, settings.privacy)

    def may_judge(self, url: str, count: int) -> bool:
        return self._judging.allow(self._agent.now(), count, key=domain_of(url))

    def remember(self, url: str, judged: Iterable[tuple[str, JudgedLink]]) -> None:
        """Keep a page's judged links, each under the address that a click on it reports."""
        key = key_of(url)
        known = self._pages[key] = self._pages.get(key) or LRUDict(MAX_LINKS_PER_PAGE)
        for address, each in judged:
            # A story is often linked twice, by its headline and by "more".
            if each.is_marked or address not in known:
                known[address] = each

    def given_on(self, url: str) -> dict[str, JudgedLink]:
        return dict(self._pages.get(key_of(url), {}))

    def topic_of(self, judged: JudgedLink) -> str:
        """The label of the topic behind a mark."""
        if not (judged.is_marked and judged.judgement.topics):
            return ""
        with self._agent.learner.reading() as profile:
            topic = profile.hierarchy.topics.get(judged.judgement.topics[0][0])
        return topic.label if topic else ""

    def followed(self, message: Followed) -> None:
        """Learn from a click. Pages can forge clicks, so the other links are not penalised."""
        agent, given = self._agent, self.given_on(message.url)
        view = self._views.latest(message.url)
        if not (chosen := given.get(message.link)) or (view and view.private):
            return
        if not self._following.allow(agent.now(), key=domain_of(message.url)):
            return
        cases = chosen.judgement.cases if chosen.is_marked else []
        teach = partial(feedback.link_followed, agent, chosen.link, cases, message.url)
        if view and view.by_extension:
            teach()
        else:
            user_agent = view.user_agent if view else ""
            self._unconfirmed.unless_private(message.url, agent.now(), teach, user_agent)
