"""Feeds for the played web, with news on the subjects of `pages`, and a reader with habits."""

import time
from dataclasses import replace
from email.utils import formatdate
from html import escape

from profile_store.records import DAY
from tests.support.pages import ASTRONOMY, BAKING, Article
from tests.support.web import Reply


def _news(site, *stories):
    return [Article(site, title, text) for title, text in stories]


BAKING_NEWS = _news(
    "crumb.example",
    (
        "Why your sourdough loaf is dense",
        "A weak starter or a short proof leaves bread dough heavy. Feed the starter more flour "
        "and let the dough ferment longer before baking.",
    ),
    (
        "Rye bread for beginners",
        "Rye flour makes a sticky dough with little gluten, so bake this sourdough in a tin and "
        "let the loaf rest for a day.",
    ),
    (
        "Shaping a baguette, step by step",
        "Fold and roll the dough, proof it in a floured cloth, score it and bake the bread with "
        "steam for a thin crust.",
    ),
    (
        "Overnight focaccia with wild yeast",
        "A very wet sourdough needs no kneading: mix flour, water and starter, ferment it in the "
        "fridge and bake it with olive oil.",
    ),
    (
        "Dutch oven or baking stone?",
        "We baked forty sourdough loaves to see which gives bread the better crust and the higher "
        "rise in a home oven.",
    ),
    (
        "What protein does in bread flour",
        "Bakers choose strong flour because more gluten holds more water and gas, which opens the "
        "crumb of a sourdough loaf.",
    ),
    (
        "Reviving a neglected starter",
        "A sourdough culture forgotten in the fridge is rarely dead. Three feeds of flour and "
        "water bring the yeast back for baking.",
    ),
)
SKY_NEWS = _news(
    "nightsky.example",
    (
        "Saturn reaches opposition this week",
        "The planet is at its brightest, and even a small telescope shows amateur astronomers its "
        "rings and largest moons.",
    ),
    (
        "A supernova flares in a nearby galaxy",
        "Astronomers turned their telescopes to the exploding star, whose core has probably "
        "collapsed into a neutron star.",
    ),
    (
        "Water vapour found on a rocky exoplanet",
        "A space telescope took the spectrum of the planet as it passed its star, and astronomers "
        "see signs of an atmosphere.",
    ),
    (
        "Ten star clusters for winter nights",
        "Under a dark sky these clusters and nebulae are easy to observe with binoculars or a "
        "first telescope.",
    ),
    (
        "The black hole at the heart of our galaxy",
        "Astronomers tracked the orbits of massive stars for thirty years with large telescopes "
        "to weigh it.",
    ),
    (
        "How to collimate a reflector",
        "A telescope whose mirrors are aligned shows sharper stars, planets and lunar craters. "
        "Astronomers check it before observing.",
    ),
    (
        "A planet with two suns",
        "Astronomers timing transits have found a giant exoplanet in orbit around a pair of stars "
        "in our galaxy.",
    ),
)
OTHER_NEWS = _news(
    "gazette.example",
    (
        "Central bank holds interest rates",
        "Inflation eased in the autumn, and lenders expect mortgages to become cheaper next year.",
    ),
    (
        "Late goal settles the cup final",
        "The visiting football team won in extra time after their goalkeeper saved a penalty.",
    ),
    (
        "A violin concerto is rediscovered",
        "The orchestra will perform the score, which lay in an archive for two centuries.",
    ),
    (
        "Council votes for new cycle lanes",
        "Work on the roads begins in spring, despite objections from shopkeepers.",
    ),
)
_STARTED = time.time()  # So that "today" stays the same day when midnight falls inside a test.
FEEDS = {"The Crumb": BAKING_NEWS, "Night Sky Notes": SKY_NEWS, "The Gazette": OTHER_NEWS}


def rss(articles, title="News", at=None, **reply):
    items = "".join(
        f"<item><title>{escape(a.title)}</title><link>{escape(a.url)}</link>"
        f"<description>{escape(a.text)}</description><pubDate>{formatdate(at)}</pubDate></item>"
        for a in articles
    )
    channel = f"<channel><title>{escape(title)}</title>{items}</channel>"
    text = f'<?xml version="1.0"?><rss version="2.0">{channel}</rss>'
    return Reply(text, "application/rss+xml", **reply)


def publish_feeds(web):
    """Play the three feeds, and return their addresses."""
    urls = [f"https://{articles[0].site}/feed" for articles in FEEDS.values()]
    for url, (title, articles) in zip(urls, FEEDS.items(), strict=True):
        web[url] = rss(articles, title)
    return urls


def opml(urls):
    outlines = "".join(f'<outline xmlUrl="{escape(url)}"/>' for url in urls)
    return f'<opml version="2.0"><body>{outlines}</body></opml>'.encode()


def at_hour(hour, days_ago=0):
    """The Unix time of a local hour."""
    return time.mktime((*time.localtime(_STARTED - days_ago * DAY)[:3], hour, 0, 0, 0, 0, -1))


def readings_with_habits(days=12):
    """(article, time) for someone who reads of baking at seven and of the sky at nine at night."""
    return [
        (replace(articles[day % 3], site=f"day{day}.{articles[0].site}"), at_hour(hour, day))
        for day in range(1, days + 1)
        for articles, hour in ((BAKING, 7), (ASTRONOMY, 21))
    ]


def links_page(title, links):
    rows = "".join(
        f'<li><a href="{escape(u)}">{escape(text)}</a></li>' for u, text in links.items()
    )
    return f"<!doctype html><title>{title}</title><main><h1>{title}</h1><ul>{rows}</ul></main>"
