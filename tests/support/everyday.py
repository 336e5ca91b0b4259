"""A few ordinary searches, written and graded by a model, for someone who has read `READER`.

Each result is a grade from 0 to 3, an address, a title and a snippet. No curve is fitted on them.
"""

# ruff: noqa: E501
import json

from tests.support.pages import ASTRONOMY, BAKING, SOFTWARE

READER = SOFTWARE + BAKING + ASTRONOMY

_SEARCHES = {
    "how long to proof sourdough": """
    duckduckgo
    3 loaves.example/proofing-times | How long to proof sourdough | Bulk and final proof times for sourdough at each room temperature, with a chart.
    3 cooks.example/q/4411/sourdough-proof | How long should sourdough proof? | Four to six hours at 24 degrees, or overnight in the fridge.
    1 clips.example/watch/8812 | My morning routine | Coffee, a walk, and the sourdough that I forgot to proof.
    2 mill.example/blog/overproofed-bread | Is my dough overproofed? | The poke test tells when a sourdough loaf has proofed long enough.
    1 shop.example/baskets | Proofing baskets | Round and oval bannetons for sourdough, with free delivery.
    mwmbl
    0 spirits.example/proof | What does proof mean on a bottle? | How alcohol strength came to be measured.
    3 crumb.example/how-long-to-proof-sourdough | How long to proof sourdough bread | A baker's guide to how long sourdough should proof, warm or cold.
    0 maths.example/long-proofs | The longest proof | A computer proof of two hundred terabytes.
    wikipedia
    2 Proofing (baking technique) | Proofing is the final rise of shaped bread dough, such as sourdough, before baking.
    0 Long Island | Long Island is a populous island in the state of New York.
    """,
    "replace bicycle chain": """
    duckduckgo
    3 spokes.example/replace-bicycle-chain | How to replace a bicycle chain | Measure the wear, size the new chain and join it with a quick link.
    2 riders.example/t/chain-change | First chain change | Which tool do I need to replace the chain on my bicycle?
    1 parts.example/chains | Bicycle chains | Chains for 8 to 12 speeds, from the leading makers.
    3 workshop.example/guides/chain-replacement | Chain replacement, step by step | Remove the old bicycle chain and fit a new one in ten minutes.
    mwmbl
    0 ledger.example/chain | Will the block chain replace banks? |
    0 hotels.example/ | A chain of budget hotels | Rooms in forty cities.
    3 fixit.example/replace-a-bicycle-chain | Replace a bicycle chain | When and how to replace the chain of a road or mountain bicycle.
    wikipedia
    2 Bicycle chain | A bicycle chain is a roller chain that transfers power from the pedals to the drive wheel.
    0 Supply chain | A supply chain is a system of facilities that turn raw materials into products.
    """,
    "lumenpost": """
    duckduckgo
    2 apps.example/lumenpost | Lumenpost for your phone | Read and write your Lumenpost mail anywhere.
    3 lumenpost.example/ | Lumenpost | Private email, calendars and contacts.
    2 lumenpost.example/help | Lumenpost help | Set up your account and import old mail.
    1 reviews.example/lumenpost | Lumenpost reviews | What customers say of the mail service.
    mwmbl
    0 lamps.example/lumen | How many lumens does a lamp post need? |
    wikipedia
    0 Lumen (unit) | The lumen is the unit of luminous flux.
    """,
    "jupiter moons telescope": """
    duckduckgo
    3 skyguide.example/jupiter-moons | See Jupiter's moons with a small telescope | Io, Europa, Ganymede and Callisto show in any telescope. Here is when to look.
    1 optics.example/telescopes | Telescopes for beginners | Our range shows the Moon, Jupiter and Saturn.
    3 almanac.example/tools/jupiter-moons | Jupiter's moons tonight | Where each of the four large moons will be in your telescope.
    2 stargazers.example/t/91 | What magnification for Jupiter? | At 50 times a telescope shows the moons and two cloud belts.
    mwmbl
    0 homes.example/jupiter-florida | Homes for sale in Jupiter, Florida | Three bedrooms near the beach.
    0 stars.example/horoscope | Jupiter enters your sign |
    wikipedia
    3 Galilean moons | The four largest moons of Jupiter, first seen through a telescope by Galileo in 1610.
    0 Sailor Jupiter | Sailor Jupiter is a fictional character in the Sailor Moon series.
    """,
    "council tax bands": """
    duckduckgo
    3 state.example/council-tax-bands | Check your council tax band | Find the council tax band of a home, and challenge it.
    2 money.example/council-tax-reclaim | Are you in the wrong council tax band? | Thousands of homes are, and can claim money back.
    2 borough.example/tax/bands | Council tax bands and charges | This year's charges for bands A to H.
    1 news.example/2019/tax-rise | Council tax to rise | Bills in every band go up in April.
    mwmbl
    0 gigs.example/bands | Wedding bands for hire | Live music for your day.
    0 fitness.example/resistance-bands | Resistance bands |
    3 advice.example/council-tax-bands-explained | Council tax bands explained | How council tax bands are set and what each one pays.
    wikipedia
    2 Council Tax | Council Tax is a local tax on homes, each of which is put in one of eight bands by its value.
    0 The Style Council | The Style Council were an English band formed in 1982.
    """,
    "agent framework python tutorial": """
    duckduckgo
    3 learn.example/python-agent-tutorial | Build an agent in Python: a tutorial | Install the framework, define tools and run your first agent.
    3 docs.framework.example/tutorial | Tutorial | Write a Python agent with this framework in twenty lines.
    2 blog.example/agent-frameworks-compared | Five Python agent frameworks compared | Which framework suits autonomous software agents that plan and act.
    1 courses.example/python | Learn Python | A tutorial for beginners, with a chapter on agent frameworks.
    mwmbl
    0 reptiles.example/python-care | Ball python care tutorial | Heat, humidity and feeding.
    0 law.example/framework | The legal framework for estate agents |
    wikipedia
    1 Software agent | A software agent is a computer program that acts for a user.
    0 Monty Python | Monty Python were a British comedy troupe.
    """,
}


def searches():
    """As the lines of an episodes file."""
    for query, lists in _SEARCHES.items():
        engines = {}
        for line in map(str.strip, lists.strip().splitlines()):
            if line.isalpha():
                engine, results = line, engines.setdefault(line, [])
                continue
            fields = [field.strip() for field in line[2:].split("|")]
            if engine == "wikipedia":
                fields.insert(0, f"en.wikipedia.org/wiki/{fields[0].replace(' ', '_')}")
            address, title, snippet = fields
            result = {"url": f"https://{address}", "title": title, "snippet": snippet}
            results.append(result | {"grade": int(line[0])})
        yield {"type": "search", "query": query, "engines": engines}


def write(path):
    pages = ({"type": "page", "url": a.url, "title": a.title, "text": a.text} for a in READER)
    path.write_text("".join(f"{json.dumps(line)}\n" for line in (*pages, *searches())))
    return path
