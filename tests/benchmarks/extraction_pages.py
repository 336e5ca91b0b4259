"""Real pages with their true main text, split by site, and the measure of an extracted text."""

import gzip
import json
import re
import zlib
from collections import Counter
from dataclasses import dataclass
from urllib.parse import urlsplit

from w3lib.encoding import html_to_unicode


@dataclass(frozen=True)
class Sample:
    url: str
    kind: str
    html: str
    text: str

    @property
    def lot(self):
        """A number that all pages of a site share, so that no site is on both sides of a split."""
        return zlib.crc32((urlsplit(self.url).hostname or "").removeprefix("www.").encode())

    @property
    def is_held_out(self):
        return self.kind != "news" and self.lot % 3 == 0


def typed_pages(shared):
    """495 pages of seven types, from WCXB (Foley, 2026; CC BY 4.0)."""
    for file in sorted((shared / "extraction").glob("*.jsonl.gz")):
        with gzip.open(file, "rt", encoding="utf-8") as lines:
            for page in map(json.loads, lines):
                yield Sample(page["url"], page["kind"], page["html"], page["text"])


def news_pages(shared):
    """61 articles from Zyte's article extraction benchmark (MIT)."""
    folder = shared / "pages" / "articles"
    for name, truth in json.loads((folder / "ground-truth.json").read_bytes()).items():
        html = html_to_unicode("", gzip.decompress((folder / f"{name}.html.gz").read_bytes()))[1]
        yield Sample(truth["url"], "news", html, truth["articleBody"])


def words_of(text):
    return re.findall(r"\w+", text.lower())


def f1(text, truth):
    ours, true = Counter(words_of(text)), Counter(words_of(truth))
    return 2 * (ours & true).total() / (ours.total() + true.total() or 1)
