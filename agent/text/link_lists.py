"""Tells a front page or a list of links, which leads to other pages, from a page with content."""

import numpy as np

from agent.base.addresses import path_of
from agent.text.block_features import Features, Mask, is_typed
from agent.text.blocks import Outline
from agent.text.signs import Signs

HEADLINE_CHARACTERS = 25
LIST_HEADLINES = 8
FRONT_PAGE_HEADLINES = 20  # With these, a site's root is a front page even if it has whole posts.
INDEX_LINKS = 30
TEASER_CHARACTERS = 600
MOSTLY = 0.55


def headlines_of(outline: Outline, page: Features) -> Mask:
    """The blocks that are a link of several words. A thread repeats one over every post."""
    first = {block.text: index for index, block in reversed(list(enumerate(outline.blocks)))}
    is_first = np.isin(np.arange(len(outline.blocks)), list(first.values()))
    is_long = page.size * page.linked >= HEADLINE_CHARACTERS
    return np.asarray(is_first & is_long & (page.linked >= 0.5))


def is_link_list(page: Features, kept: Mask, headlines: Mask, url: str, signs: Signs) -> bool:
    """Whether the main text is mostly headlines with their teasers, or else mostly short links."""
    is_root = path_of(url).strip("/") == "" and "?" not in url
    if is_root and headlines.sum() >= FRONT_PAGE_HEADLINES:
        return True
    if is_typed(signs, "thread"):
        return False
    teasers = headlines.copy()
    is_teaser = page.in_boxes(page.size) <= TEASER_CHARACTERS * (page.in_boxes(headlines + 0.0) > 0)
    for boxes in page.ancestors[:3]:
        teasers |= is_teaser[boxes]
    # Some sites declare every page an article, so that only raises the bar.
    is_article = is_typed(signs, "article") and not is_root
    prose = page.prose @ (kept & page.is_sentence & (is_article | ~teasers))
    text, links = page.size @ kept, page.size * page.linked
    if headlines.sum() >= LIST_HEADLINES and page.size @ (kept & teasers) >= MOSTLY * text:
        return bool(page.size @ headlines > 0.8 * prose)
    is_index = (kept & (page.linked >= 0.5)).sum() >= INDEX_LINKS
    return bool(is_index and links @ kept >= MOSTLY * text)
