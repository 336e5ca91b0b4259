"""Main text against the true text of real pages, its time, and the flag for lists of links.

The shipped weights have seen every page, so their score is too good. The score that counts is that
of weights fitted here without a third of the sites, on those sites.
"""

import statistics
import time
from collections import defaultdict
from unittest import mock

from agent.text import main_text
from agent.text.extraction import extract
from tests.benchmarks.extraction_fit import examples, fit
from tests.benchmarks.extraction_pages import f1, news_pages, typed_pages
from tests.benchmarks.harness import Row

LIMITS = {"all": (0.78, 0.84), "forum": (0.74, 0.83), "article": (0.93, 0.94)}
LISTS = ("listing", "collection")


def run(bench):
    samples = list(typed_pages(bench.shared))
    pages, baselines, timing = _timed(samples)
    yield timing
    yield from _rows("fitted", samples, pages, baselines)

    others = (each for each in (*samples, *news_pages(bench.shared)) if not each.is_held_out)
    held_out = [each for each in samples if each.is_held_out]
    with mock.patch.object(main_text, "fitted", return_value=fit(map(examples, others))):
        pages = [extract(each.html, each.url) for each in held_out]
    yield from _rows("held-out", held_out, pages, baselines)


def _timed(samples):
    import trafilatura

    extract(samples[0].html, samples[0].url)
    trafilatura.extract(samples[0].html)
    pages, baselines, seconds = [], {}, [0.0, 0.0]
    for sample in samples:
        start = time.process_time()
        pages.append(extract(sample.html, sample.url))
        middle = time.process_time()
        baselines[sample] = trafilatura.extract(sample.html) or ""
        seconds[0] += middle - start
        seconds[1] += time.process_time() - middle
    ours, theirs = (1000 * each / len(samples) for each in seconds)
    row = Row("Extracting a page", ours, "ms", theirs, "trafilatura", floor=1.5, target=0.7)
    return pages, baselines, row


def _rows(part, samples, pages, baselines):
    scores, flags = defaultdict(list), defaultdict(list)
    for sample, page in zip(samples, pages, strict=True):
        ours = 0 if page.private else f1(page.document.text, sample.text)
        for kind in ("all", sample.kind):
            scores[kind].append((ours, f1(baselines[sample], sample.text)))
        flags[sample.kind in LISTS].append(page.is_link_list)
    for kind, pairs in scores.items():
        ours, baseline = map(statistics.mean, zip(*pairs, strict=True))
        floor, target = LIMITS.get(kind, (None, None))
        yield Row(
            f"Main text, {len(pairs)} {part} pages: {kind}", ours, "F1",
            against=f"trafilatura: {baseline:.3f}", floor=floor, target=target,
            higher_is_better=True,
        )  # fmt: skip
    for is_list, name in ((True, "listings and collections"), (False, "other pages")):
        work = f"Taken for lists of links, of {len(flags[is_list])} {part} {name}"
        yield Row(work, sum(flags[is_list]), "pages")
