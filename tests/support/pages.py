"""Small articles on several subjects, written for these tests."""

import html
import re
import time
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from agent.base.observation import Observation


@dataclass(frozen=True)
class Article:
    site: str
    title: str
    text: str

    @property
    def url(self):
        return f"https://{self.site}/{re.sub(r'\W+', '-', self.title.lower())}"

    @property
    def html(self):
        title = html.escape(self.title)
        paragraphs = "".join(f"<p>{html.escape(s)}</p>" for s in re.split(r"(?<=\.) ", self.text))
        return (
            f'<!doctype html><html lang="en"><head><title>{title}</title></head>'
            f"<body><article><h1>{title}</h1>{paragraphs}</article></body></html>"
        )

    @property
    def mirrored(self):
        """The same article on another site. Links to this one stay new to whoever read that."""
        return replace(self, site=f"mirror.{self.site}")

    def observation(self, at=None, **details):
        at = time.time() if at is None else at
        return Observation(self.url, at, self.title, self.text, **details)

    def line(self, at=None, **details):
        """As a line of a pages file."""
        when = datetime.fromtimestamp(time.time() if at is None else at, UTC).isoformat()
        return {"url": self.url, "title": self.title, "text": self.text, "time": when, **details}


SOFTWARE = [
    Article(
        "computing.example",
        "How software agents plan",
        "A software agent is a program that senses its environment and acts on it to reach a goal. "
        "Autonomous agents keep beliefs about the world, choose among desires and commit to plans. "
        "When a plan fails the agent replans, using a search algorithm over the actions it knows. "
        "This architecture lets intelligent programs work for hours without a human operator.",
    ),
    Article(
        "research.example",
        "Negotiation in multi-agent systems",
        "In a multi-agent system many software agents exchange messages to divide a task. "
        "The contract net protocol lets one agent announce a job while the other agents bid on it. "
        "Researchers in artificial intelligence study how such programs cooperate and compete. "
        "Simulations show that simple protocols let distributed systems scale to many computers.",
    ),
    Article(
        "learning.example",
        "Intelligent agents that learn from their users",
        "An interface agent is software that watches its user and learns a profile of interests. "
        "With machine learning, intelligent agents filter news, sort messages and suggest pages. "
        "The agent improves from feedback, as reinforcement learning algorithms do from rewards. "
        "Good software agents explain their decisions, so that people come to trust the program.",
    ),
    Article(
        "code.example",
        "Building a software agent with a language model",
        "A coding agent is a loop of software that calls a language model and runs its tools. "
        "The framework gives autonomous agents memory, a planner and access to an interpreter. "
        "Developers test these AI agents on programming benchmarks and log each step of the code. "
        "Several agents can share one task, with one program reviewing the work of another.",
    ),
]

TRAVEL = [
    Article(
        "holidays.example",
        "What a travel agent can book for you",
        "A travel agent books flights, hotels and cruises, and knows which resorts suit a family. "
        "Package holidays include airport transfers, guided tours and a room near the beach. "
        "Good travel agents find cheap fares in the low season and rebook a cancelled flight. "
        "Ask the agency about visas and luggage before you pay for the trip.",
    ),
    Article(
        "islands.example",
        "A week of island hopping in Greece",
        "Ferries link the Greek islands all summer, so a holiday can take in three in one trip. "
        "Book a hotel near the harbour, travel light and keep a day for the beach. "
        "Tourists crowd the famous resorts in August, when flights and rooms cost the most. "
        "A travel guide helps to plan the tour, from the airport to the last sunset cruise.",
    ),
    Article(
        "rail.example",
        "Touring Europe by night train",
        "Night trains let travellers leave Vienna after dinner and wake up on holiday in Venice. "
        "Book a sleeper cabin early, since it saves both a flight and a night in a hotel. "
        "A rail pass suits a long trip, and tourists can travel with as much luggage as they like. "
        "Plan the tour around cities whose stations lie close to the sights.",
    ),
]

BAKING = [
    Article(
        "bread.example",
        "Keeping a sourdough starter alive",
        "A sourdough starter is flour and water in which wild yeast and bacteria ferment. "
        "Feed it every day, and bake when it has doubled and smells pleasantly sour. "
        "Rye flour speeds up the fermentation, while the fridge slows it between baking days. "
        "A lively starter raises bread dough without any commercial yeast.",
    ),
    Article(
        "oven.example",
        "Baking sourdough bread with a crisp crust",
        "Steam in the oven keeps the crust soft while a sourdough loaf rises. "
        "Bake the bread in a covered iron pot, then lift the lid to let it brown. "
        "Score the dough with a blade, and dust the basket with rice flour so that nothing sticks. "
        "Let the loaf cool before you slice it, or the crumb will be gummy.",
    ),
    Article(
        "flour.example",
        "Hydration and gluten in sourdough baking",
        "Wetter dough gives sourdough bread an open crumb, but is harder to shape. "
        "Strong flour forms more gluten, and folding the dough builds it without kneading. "
        "Bakers weigh water, salt and starter as percentages of the flour. "
        "A long cold proof deepens the flavour of the loaf before baking.",
    ),
]

ASTRONOMY = [
    Article(
        "sky.example",
        "Choosing a first telescope",
        "The aperture of a telescope decides how faint a galaxy or a nebula it can show. "
        "A small reflector reveals the rings of Saturn, the moons of Jupiter and lunar craters. "
        "Amateur astronomers drive to dark skies, where star clusters stand out. "
        "A steady mount matters more than magnification when you observe the planets.",
    ),
    Article(
        "stars.example",
        "How astronomers find planets around other stars",
        "When a planet passes in front of its star, a space telescope sees the light dim. "
        "Astronomers time these transits to measure the orbit and the size of the exoplanet. "
        "The wobble of the star gives its mass, and the spectrum shows an atmosphere. "
        "Thousands of planets are now known in our galaxy.",
    ),
    Article(
        "cosmos.example",
        "The life and death of massive stars",
        "A massive star burns through its hydrogen in a few million years and ends as a supernova. "
        "Its core collapses into a neutron star or a black hole. "
        "Telescopes show the glowing nebula that spreads through the galaxy afterwards. "
        "Astronomers trace the iron in planets back to such exploding stars.",
    ),
]

ALL = [*SOFTWARE, *TRAVEL, *BAKING, *ASTRONOMY]

# Results for the query "agents", as (sense, address, title, snippet), in an engine's order.
AGENTS_RESULTS = [
    ("travel", "https://trips.example/agents", "Find travel agents near you",
     "Our travel agents book flights, hotels and cruises for your next holiday."),
    ("insurance", "https://cover.example/agents", "Local insurance agents",
     "Compare quotes for car, home and life insurance from licensed agents."),
    ("software", "https://ai.example/agents", "Intelligent software agents: an introduction",
     "Autonomous programs that perceive, plan and act on behalf of their users."),
    ("property", "https://homes.example/agents", "Real estate agents in your area",
     "Buy or sell a house with experienced property agents and brokers."),
    ("travel", "https://cruise.example/agents", "Cruise agents and holiday deals",
     "Specialist agents for Caribbean cruises, resorts and package tours."),
    ("software", "https://systems.example/mas", "Multi-agent systems",
     "How software agents communicate, negotiate and cooperate in artificial intelligence."),
    ("insurance", "https://policy.example/careers", "Careers for insurance agents",
     "What agents earn selling policies, and how to get an insurance licence."),
    ("software", "https://tools.example/agents", "A framework for building AI agents",
     "An open source library for agents that use language models, tools and memory."),
]  # fmt: skip


def publish(web, articles=ALL):
    for article in articles:
        web[article.url] = article.html


def _german(site, *titles):
    return [Article(site, title, "") for title in titles]


# For a reader whose model knows only English.
BREAD = _german(
    "brot.example",
    "Wie man ein Sauerteigbrot mit Roggenmehl backen kann",
    "Der Sauerteig braucht nur Mehl und Wasser, und das Brot geht auf",
    "Warum das Brot mit Sauerteig nicht aufgeht und was beim Backen hilft",
)
BREAD_NEWS, *GERMAN_NEWS = _german(
    "zeitung.example",
    "So kann man das Brot mit Sauerteig und Roggenmehl backen",
    "Warum die Bahn auch in der nächsten Woche nicht fahren kann",
    "Wie es nach der Wahl in Bayern mit der Regierung weitergeht",
    "Der Trainer braucht nur noch einen Sieg, und das Team steigt auf",
    "Was man über das neue Gesetz und die Steuer wissen muss",
)
