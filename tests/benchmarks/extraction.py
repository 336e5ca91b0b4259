"""Main text against the true text of real pages, its time, and the flag for lists of links."""

import statistics
import time
from collections import defaultdict

from agent.text.extraction import extract
from tests.benchmarks.extraction_pages import f1, typed_pages
from tests.benchmarks.harness import Row

LIMITS = {"all": (0.78, 0.84), "forum": (0.74, 0.83), "article": (0.93, 0.94)}
LISTS = ("listing", "collection")


def run(bench):
    import trafilatura

    samples = list(typed_pages(bench.shared))
    extract(samples[0].html, samples[0].url)
    trafilatura.extract(samples[0].html)
    scores, flags, seconds = defaultdict(list), defaultdict(list), [0.0, 0.0]
    for sample in samples:
        start = time.process_time()
        page = extract(sample.html, sample.url)
        middle = time.process_time()
        baseline = trafilatura.extract(sample.html) or ""
        seconds[0] += middle - start
        seconds[1] += time.process_time() - middle
        ours = 0 if page.private else f1(page.document.text, sample.text)
        for kind in ("all", sample.kind):
            scores[sample.is_held_out, kind].append((ours, f1(baseline, sample.text)))
        flags[sample.kind in LISTS].append(page.is_link_list)

    for (is_held_out, kind), pairs in sorted(scores.items()):
        ours, baseline = map(statistics.mean, zip(*pairs, strict=True))
        floor, target = LIMITS.get(kind, (None, None))
        yield Row(
            f"Main text, {len(pairs)} {'held-out' if is_held_out else 'fitted'} pages: {kind}",
            ours, "F1", against=f"trafilatura: {baseline:.3f}", floor=floor, target=target,
            higher_is_better=True,
        )  # fmt: skip
    ours, baseline = (1000 * each / len(samples) for each in seconds)
    yield Row("Extracting a page", ours, "ms", baseline, "trafilatura", floor=1.5, target=0.7)
    for is_list, name in ((True, "listings and collections"), (False, "other pages")):
        share = 100 * statistics.mean(flags[is_list])
        yield Row(f"Taken for lists of links, of {len(flags[is_list])} {name}", share, "%")
