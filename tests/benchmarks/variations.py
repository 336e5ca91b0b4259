"""The shared episodes, and variations on them that are more like everyday use.

The shared searches have 97 results, an ambiguous query, and pages read that are snippets holding
the query. Real ones often have none of that. Each variation changes one thing and keeps the labels.
"""

import random
import re
from collections import Counter
from dataclasses import replace
from zlib import crc32

from agent.evaluation import episodes
from agent.evaluation.episodes import Episode, EpisodeFile, Reading
from agent.text.terms import is_stop_word, words

FILES = ("search", "links", "topics", "ratings", "languages")
LANGUAGES = ("deu_Latn", "spa_Latn", "zho_Hans")
FOLDS = 5
ARTICLES_READ = 3
NEUTRAL_WORDS = ("guide", "review", "history", "photos", "facts", "latest", "explained", "2008")


def load(shared):
    files = {name: episodes.load(shared / "relevance" / f"{name}.jsonl.gz") for name in FILES}
    return files | {"everyday": episodes.load(shared / "everyday" / "searches.jsonl.gz")}


def fold_of(episode):
    """One of five parts, by the query or else by the episode. A variation is in its source's."""
    if episode.query and not episode.id.startswith("articles"):
        return crc32(_own_query(episode).encode()) % FOLDS
    return crc32(episode.id.encode()) % FOLDS


def is_held_out(episode):
    """Nothing is fitted or chosen on these."""
    return fold_of(episode) == FOLDS - 1


def _own_query(episode):
    return episode.query.rpartition(" ")[0] if episode.id.startswith("longer") else episode.query


def readings_on_query(episode, files):
    """The places in `episode.read` of the pages that are in some sense of its query."""
    if episode.id.startswith("articles"):
        return list(range(ARTICLES_READ))
    alike = (each for each in files["search"].episodes if each.query == _own_query(episode))
    results = {page for each in alike for page in each.candidates}
    return [n for n, reading in enumerate(episode.read) if reading.page.split()[0] in results]


def searches(files):
    """Every search episode, shared or varied, in files."""
    found = [files["search"], varied(files), longer_queries(files), rival_senses(files)]
    found += [short_lists(files, found[1]), reading_depths(files)]
    return [EpisodeFile(f.pages, [e for e in f.episodes if e.task == "search"]) for f in found]


def reading_depths(files):
    """Much was read in one sense; or a single page, without the query, which is no interest."""
    chance, pages, made = random.Random(6), dict(files["search"].pages), []
    for episode in (each for each in files["search"].episodes if each.group == "search-60"):
        others = [page for page in episode.candidates if page not in episode.relevant]
        meant, others = (
            chance.sample(episode.relevant, len(episode.relevant)),
            _some(chance, others, 8),
        )
        mixed = [page for page in episode.candidates if page in (*others, *meant[:2])]
        if len(meant) >= 12:
            read = episode.read + [Reading(page=page, days_ago=5) for page in meant[2:20]]
            made.append(_as("much read", episode, read=read, candidates=mixed))
            changes = {"read": read, "candidates": others, "relevant": []}
            made.append(_as("much read, sense missing", episode, **changes))
        own = readings_on_query(episode, files)[1:]
        read = [each for n, each in enumerate(_without_query(episode, pages)) if n not in own]
        made.append(_as("one stray page", episode, read=read, candidates=mixed, relevant=[]))
    return EpisodeFile(pages, made)


def short_lists(files, varied):
    """An engine's first page, which has one or two results in the reader's sense, or none."""
    chance, made = random.Random(5), []
    for episode in (*files["search"].episodes, *varied.episodes):
        is_long = episode.group == "long pages read"
        if is_long or episode.group in ("search-60", "search-600"):
            others = [page for page in episode.candidates if page not in episode.relevant]
            few = chance.sample(others, chance.randint(5, 9))
            few += chance.sample(episode.relevant, chance.randint(1, 2))
            group = "long pages, short list" if is_long else "one or two in the sense"
            made.append(_as(group, episode, candidates=[p for p in episode.candidates if p in few]))
            without = _some(chance, others, chance.choice([8, 12, 30]))
            made.append(_as("sense missing", episode, candidates=without, relevant=[]))
    return EpisodeFile(varied.pages, made)


def varied(files):
    chance = random.Random(1)
    pages = files["search"].pages | files["topics"].pages | files["links"].pages
    made = [
        *_searches(files, pages, chance),
        *_articles(files, pages, chance),
        *_links(files, pages, chance),
    ]
    return EpisodeFile(pages, made)


def rival_senses(files):
    """Something was read, or liked, on a second sense of the query as well."""
    chance = random.Random(1)
    searches = [each for each in files["search"].episodes if each.group.startswith("search")]
    made = []
    for episode in (each for each in searches if each.group == "search-60"):
        alike = [other for other in searches if other.query == episode.query]
        if rivals := [other for other in alike if set(other.relevant).isdisjoint(episode.relevant)]:
            rival = chance.choice(rivals)
            results = {page for other in alike for page in other.candidates}
            read = [reading for reading in rival.read if reading.page in results]
            shown = [page for page in episode.candidates if page in rival.candidates]
            second = [page for page in rival.relevant if page in shown]
            for group, more, relevant in (
                ("two senses read", read, second),
                ("a result of another sense liked", [Reading(page=second[0], rating=1)], second),
                ("a result of another sense read", [Reading(page=second[0], days_ago=15)], []),
            ):
                changes = {"read": episode.read + more, "relevant": episode.relevant + relevant}
                made.append(_as(group, episode, candidates=shown, **changes))
    return EpisodeFile(files["search"].pages, made)


def longer_queries(files):
    """The query has one more word, which names a sense or says nothing about it."""
    chance = random.Random(1)
    pages = dict(files["search"].pages)
    searches = [each for each in files["search"].episodes if each.group.startswith("search")]

    def holding(word, results):
        """Engines return most results with the word, and some without."""
        return [
            _changed(pages, page, word, title=f"{pages[page].title} {word}")
            if chance.random() < 0.7
            else page
            for page in results
        ]

    def asking(group, word, relevant, others):
        results = chance.sample(relevant + others, len(relevant + others))
        changes = {"id": f"longer {episode.id}", "query": f"{episode.query} {word}"}
        return _as(group, episode, candidates=results, relevant=relevant, **changes)

    made = []
    for episode in (each for each in searches if each.group != "search-600"):
        meant, others = (
            episode.relevant,
            [p for p in episode.candidates if p not in episode.relevant],
        )
        word, few = chance.choice(NEUTRAL_WORDS), _some(chance, episode.candidates, 30)
        own = [meant[0], *(page for page in few if page in meant[1:])]
        rest = holding(word, [page for page in few if page not in meant])
        made.append(asking("a neutral word added", word, holding(word, own), rest))
        word = _telling_word(pages, meant, others)
        made.append(asking("the usual sense named", word, meant[:18], chance.sample(others, 3)))

        alike = [other for other in searches if other.query == episode.query]
        if rivals := [other for other in alike if set(other.relevant).isdisjoint(meant)]:
            asked = chance.choice(rivals).relevant
            word = _telling_word(pages, asked, [p for p in episode.candidates if p not in asked])
            strays = chance.sample(meant, chance.randint(0, 3))
            strays = holding(word, strays) if chance.random() < 0.5 else strays
            made.append(asking("another sense named", word, [], asked[:18] + strays))
            mixed = asked[:8] + [page for page in few if page not in asked][:10] + meant[:4]
            made.append(
                asking("another sense named, among many", word, [], [*dict.fromkeys(mixed)])
            )
    return EpisodeFile(pages, made)


def _telling_word(pages, inside, outside):
    counts = Counter()
    for sign, results in ((1, inside), (-1, outside)):
        for page in results:
            found = dict.fromkeys(words(f"{pages[page].title} {pages[page].text}"), sign)
            counts.update({word: n for word, n in found.items() if not is_stop_word(word)})
    return counts.most_common(1)[0][0]


def bilingual(files):
    """A reader of English and of a language that the English model lacks."""
    chance = random.Random(1)
    pages = files["search"].pages | files["links"].pages | files["languages"].pages
    strangers = [episode for episode in files["search"].episodes if episode.group == "stranger"]
    made = []
    for episode in files["languages"].episodes:
        read = chance.choice(files["links"].episodes).read + episode.read
        few = _some(chance, episode.candidates, chance.randint(5, 30))
        made.append(_as("foreign links", episode, read=read, candidates=few))
        made.append(_as("foreign entries", episode, read=read, task="pages"))
        search = chance.choice(strangers)
        poor = [page for page in episode.candidates if page not in episode.relevant]
        results = search.candidates[:40] + chance.sample(poor, 6)
        read = search.read + episode.read
        made.append(_as("stranger, two languages", search, read=read, candidates=results))
    return EpisodeFile(pages, made)


def _as(group, episode, **changes):
    return episode.model_copy(update={"group": group, **changes})


def _some(chance, candidates, count):
    kept = set(chance.sample(candidates, min(count, len(candidates))))
    return [page for page in candidates if page in kept]


def _changed(pages, page, change, **fields):
    pages[f"{page} {change}"] = replace(pages[page], **fields)
    return f"{page} {change}"


def _without_query(episode, pages):
    words = [word for word in re.findall(r"\w+", episode.query) if word not in ("the", "of", "on")]
    query = re.compile("|".join(rf"\b{word}\w*" for word in words), re.IGNORECASE)
    for reading in episode.read:
        page = pages[reading.page]
        title, text = query.sub("", page.title), query.sub("", page.text)
        masked = _changed(pages, reading.page, episode.query, title=title, text=text)
        yield reading.model_copy(update={"page": masked})


def _searches(files, pages, chance):
    by_query = {}
    for episode in files["search"].episodes:
        by_query.setdefault(episode.query, []).append(episode)
    for episode in files["search"].episodes:
        results = episode.candidates
        if episode.group == "search-60":
            yield _as("query word unread", episode, read=list(_without_query(episode, pages)))
            for fewest, most in ((5, 14), (15, 40)):
                few = _some(chance, results, chance.randint(fewest, most) - 1)
                few = [page for page in results if page in few or page == episode.relevant[0]]
                yield _as(f"{fewest}-{most} results", episode, candidates=few)
            meant = [page for page in results if page in episode.relevant]
            own = {each for other in by_query[episode.query] for each in other.candidates}
            read = [reading for reading in episode.read if reading.page in own]
            yield _as("1-3 pages read", episode, read=read[: chance.randint(1, 3)])
            again = [reading.page for reading in read[: chance.randint(1, 2)]]
            good = again + chance.sample(meant, chance.randint(1, 4))
            poor = chance.sample([page for page in results if page not in meant], 6)
            mixed = chance.sample(good + poor, len(good + poor))
            yield _as("results read before", episode, candidates=mixed, relevant=good)
            yield _as("one sense only", episode, candidates=meant[:20])
        if episode.group == "search-600":
            own = {each for other in by_query[episode.query] for each in other.candidates}
            others = [reading for reading in episode.read if reading.page not in own]
            read = others[-chance.choice([20, 60, 600]) :]
            yield _as("stranger, any size", episode, read=read, relevant=[])
        if episode.group == "stranger":
            first = results[: chance.randint(10, 40)]
            read = episode.read[-chance.choice([5, 20, 60]) :]
            yield _as("stranger, small", episode, candidates=first, read=read)
            read = chance.sample(chance.choice(files["topics"].episodes).read, 100)
            yield _as("stranger, articles", episode, candidates=first, read=read)
            category = chance.choice(chance.choice(files["topics"].episodes).topics)
            read = [Reading(page=page) for page in chance.sample(category, chance.randint(1, 6))]
            yield _as("stranger, one interest", episode, candidates=first, read=read)


def _articles(files, pages, chance):
    """Whole articles were read, and the candidates are snippets of other articles.

    For a search, every snippet's title gains an unrelated query, which the pages read lack.
    """
    queries = sorted({episode.query for episode in files["search"].episodes})

    def snippets(articles, query="", starts=(900,)):
        return [
            _changed(
                pages,
                page,
                f"{start} {query}",
                title=f"{query.title()} {pages[page].title}".strip(),
                text=pages[page].text[start : start + 180].partition(" ")[2],
            )
            for page in articles
            for start in starts
        ]

    def made(group, task, read, relevant, others, query=None):
        return Episode(
            type="episode",
            id=f"articles {episode.id}",
            group=group,
            task=task,
            query=query,
            read=[Reading(page=page, days_ago=chance.uniform(0, 30)) for page in read + also_read],
            candidates=chance.sample(relevant + others, len(relevant + others)),
            relevant=relevant,
        )

    for episode in files["topics"].episodes:
        for category in episode.topics:
            rest = [other for other in episode.topics if other is not category]
            chance.shuffle(rest)
            own = chance.sample(category, len(category))
            also_read = chance.sample([page for other in rest[:4] for page in other], 24)
            unread = chance.sample([page for other in rest[4:] for page in other], 24)
            yield made("feed entries", "pages", own[:6], snippets(own[6:11]), snippets(unread))

            # One sense: the articles that have most words in common with one of them.
            seed, query = _long_words(pages[own[0]]), chance.choice(queries)
            kin = sorted(own, key=lambda page: -len(seed & _long_words(pages[page])))
            relevant = snippets([kin[0], *kin[4:6]], query, (400, 900))
            others = snippets(unread[:12], query, (400, 900))
            yield made(
                "long pages read", "search", kin[1 : 1 + ARTICLES_READ], relevant, others, query
            )


def _long_words(page):
    return set(re.findall(r"[a-z]{6,}", page.text))


def _links(files, pages, chance):
    large = [episode for episode in files["search"].episodes if episode.group == "search-600"]
    for episode in files["links"].episodes:
        start = chance.randrange(len(episode.candidates) - 12)
        yield _as("a dozen links", episode, candidates=episode.candidates[start : start + 12])
        noise = chance.choice(large).read[-270:]
        yield _as("links, many interests", episode, read=episode.read + noise)
        yield _as("three links", episode, candidates=episode.candidates[start : start + 3])

    # Headlines on the sense that was read about, among those of queries that were not; and among
    # traps, which use the same word in another sense.
    searches = [episode for episode in files["search"].episodes if episode.group == "search-20"]
    for episode in searches:
        read = {reading.page for reading in episode.read}
        known = {other.query for other in searches if read.intersection(other.candidates)}
        unknown = [other for other in searches if other.query not in known]
        strangers = [chance.choice(other.candidates) for other in chance.sample(unknown, 10)]
        traps = chance.sample([p for p in episode.candidates if p not in episode.relevant], 3)
        meant = chance.sample(episode.relevant, chance.choice([1, 2, 3, 5]))
        for group, task, chosen in (
            ("headlines", "links", meant + strangers),
            ("headlines and traps", "links", meant + traps + strangers[:6]),
            ("headlines, all good", "links", meant),
            ("headlines, none good", "links", strangers[: chance.randint(1, 10)]),
            ("entries and traps", "pages", meant + traps + strangers[:6]),
        ):
            shown = {
                _changed(pages, page, "title", text="") if task == "links" else page: page in meant
                for page in chance.sample(chosen, len(chosen))
            }
            relevant = [page for page, is_meant in shown.items() if is_meant]
            varied = _as(group, episode, task=task, candidates=list(shown), relevant=relevant)
            yield varied
            if group == "headlines":
                articles = chance.choice(files["topics"].episodes).read
                yield _as("headlines, many interests", varied, read=episode.read + articles)
