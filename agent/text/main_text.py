"""Chooses the blocks that are a page's main text.

A model makes the first choice. Rules then keep the promises that a model only keeps on average:
every post of a thread, the code and the headings within the text, and all of a simple page.
"""

from dataclasses import dataclass

import numpy as np

from agent.base.addresses import path_of
from agent.text.block_features import Column, Features, Mask, by_group, is_addressed, is_typed
from agent.text.block_model import BlockModel, fitted
from agent.text.blocks import Block, Kind, Outline
from agent.text.link_lists import headlines_of, is_link_list
from agent.text.signs import Signs

FEW_BLOCKS = 30  # Such a page has hardly any template, and is unlike those that the model knows.
# With this much prose of its own, a page is not there for its comments. Less will do if it
# declares itself an article, or has the address of one.
OWN_PROSE = {"declared": 1000, "addressed": 2500, "unknown": 8000}
LONG_DOCUMENT = 30_000  # Characters.
MOSTLY = 0.6
REPEAT_CHARACTERS = 40  # Shorter blocks, such as names and labels, recur by right.

_FURNITURE = ("menu", "footer", "side", "consent", "overlay", "advert", "related", "share", "trail")


@dataclass(frozen=True)
class MainText:
    blocks: list[Block]
    is_link_list: bool = False


def main_text(
    outline: Outline, url: str, title: str, signs: Signs, model: BlockModel | None = None
) -> MainText:
    if not outline.blocks:
        return MainText([])
    page = Features(outline)
    chances = (model or fitted()).chances(page.table(url, title, signs))
    # A consent dialogue can be many times as long as the page under it.
    is_dialogue = page.within("overlay", "hidden", share=0.95)
    chances[is_dialogue & page.within("consent", share=0.95)] /= 100
    # A box that holds most of the page is its layout, whatever its name: "with-sidebar".
    content = ~page.within(*_FURNITURE, share=0.5) & ~page.within("hidden", share=0.5)
    unlinked = content & (page.linked < 0.5)

    is_thread = is_typed(signs, "thread") or is_addressed(url, "thread")
    comments = page.within("comment")
    lead = page.prose @ (_likeliest(page, chances) & ~comments)
    if lead >= OWN_PROSE[_as_article(url, signs)] and not is_thread:
        kept = _likeliest(page, chances * ~comments)
        unlinked &= ~comments
    else:
        kept = _likeliest(page, chances)
        if is_thread or page.within("comment", "reply").any():
            kept |= _posts(page, kept) & unlinked
    kept |= _passages(page, kept) & unlinked
    if is_addressed(url, "manual") or page.size @ kept >= LONG_DOCUMENT:
        kept |= _body(page, kept) & ~comments
    if len(kept) <= FEW_BLOCKS:
        kept |= unlinked
    kept |= _gaps(page, kept) & content

    headlines = headlines_of(outline, page) & content
    if is_list := is_link_list(page, kept, headlines, url, signs):
        kept |= headlines & (page.size @ (kept & headlines) < page.size @ headlines / 10)
    return MainText(_without_repeats(outline, page, kept), is_list)


def _as_article(url: str, signs: Signs) -> str:
    if is_typed(signs, "article"):
        return "declared"
    return "addressed" if is_addressed(path_of(url), "article") else "unknown"


def _likeliest(page: Features, chances: Column) -> Mask:
    """The choice with the best expected F1, so that a page of doubtful blocks still has a text."""
    order = np.argsort(-chances)
    right = np.cumsum((chances * page.size)[order])
    last = order[np.argmax(right / (np.cumsum(page.size[order]) + right[-1]))]
    return np.asarray(chances >= chances[last])


def _posts(page: Features, kept: Mask) -> Mask:
    """Sentences in replies, and every block, however short, that is styled like a chosen post."""
    is_said = (page.prose > 0) & (page.is_sentence | (page.kind == Kind.ITEM) | (page.size > 150))
    posts = page.within("comment", "reply") & is_said
    for groups in (page.path, page.style):
        has_prose = by_group(groups, page.prose * kept) > 0
        posts |= has_prose & (by_group(groups, page.size * kept) > by_group(groups, page.size) / 2)
    return np.asarray(posts & ~page.within("signature", share=0.5))


def _passages(page: Features, kept: Mask) -> Mask:
    """The other sentences, lists and tables of a post or a section that was mostly chosen."""
    is_chosen = page.in_boxes(page.size * kept) > MOSTLY * page.in_boxes(page.size)
    is_listed = np.isin(page.kind, (Kind.ITEM, Kind.ROW))
    is_text = is_listed | (page.is_sentence & (page.prose > 0))
    near, far = (is_chosen[boxes] for boxes in page.ancestors[:2])
    return np.asarray((is_text & near) | (is_listed & far))


def _body(page: Features, kept: Mask) -> Mask:
    """All between the first and the last choice in a reference page's body.

    Its sections are named for their subjects, which may be "cookies", "menu" or "related objects".
    """
    held = page.in_boxes(page.size * kept)
    body = np.flatnonzero(held >= 0.9 * held[0])[-1]
    chosen = np.flatnonzero(kept[page.start[body] : page.end[body]]) + page.start[body]
    between = np.zeros_like(kept)
    between[chosen[0] : chosen[-1]] = True
    is_dense = held[body] > MOSTLY * (page.size @ between)
    return np.asarray(between & is_dense & (page.linked < 0.5))


def _gaps(page: Features, kept: Mask) -> Mask:
    """Code amid the text, the heading over a kept block, and a lone hole between its siblings."""
    after, before = np.append(kept[1:], False), np.append(False, kept[:-1])
    parent = page.ancestors[0]
    is_code = page.kind == Kind.CODE
    is_amid = page.in_boxes(page.size * kept) > page.in_boxes(page.size * ~is_code) / 2
    code = is_code & (is_amid[parent] | is_amid[page.ancestors[1]] | before)
    heading = (page.kind == Kind.HEADING) & after
    hole = before & after & (parent == np.roll(parent, 1)) & (parent == np.roll(parent, -1))
    return np.asarray(code | heading | (hole & (page.linked < 0.5)))


def _without_repeats(outline: Outline, page: Features, kept: Mask) -> list[Block]:
    """Replies quote earlier posts, and pages hold a copy of a passage for each size of screen.

    Reference pages repeat themselves on purpose, in code, tables and definitions.
    """
    seen, blocks = set(), []
    may_repeat = np.isin(page.kind, (Kind.CODE, Kind.ROW, Kind.HEADING)) | page.within("definition")
    for index in np.flatnonzero(kept):
        block = outline.blocks[index]
        is_new = len(block.text) < REPEAT_CHARACTERS or block.text not in seen
        if is_new or may_repeat[index]:
            blocks.append(block)
        seen.add(block.text)
    return blocks
