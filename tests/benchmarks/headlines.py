"""Episodes of short texts on broad subjects, read or rated, made from the shared texts.

A sentence of an article stands for a headline, and the article's category is its label. What is
read and what is judged never come from the same article.
"""

import gzip
import random
import re

from agent.evaluation.episodes import Episode, EpisodeFile, Reading
from agent.text.document import Document

HEADLINES_PER_ARTICLE = 5
RATINGS = (20, 60, 400)
SHARES_LIKED = (0.1, 0.3, 0.6, 0.9)
WHIM = 0.15  # The share of ratings that have nothing to do with the subject.
JUDGED = 80


def read_headlines(files):
    """Readers of one to four broad subjects, who read articles, headlines or a mix of the two.

    Some have also imported a history, of which only the titles are known.
    """
    chance, pages, made = random.Random(7), dict(files["topics"].pages), []
    results = files["search"].pages
    titles = [_part(pages, page, "title", results[page].title, "") for page in list(results)[::3]]
    for source in files["topics"].episodes:
        for number in range(10):
            subjects = chance.sample(source.topics, chance.randint(1, 4))
            wanted = {page for subject in subjects for page in subject}
            known, new = _halves(chance, source)
            known = [page for page in known if page in wanted]
            short = [each for page in known for each in _headlines(pages, page)]
            short = chance.sample(short, min(len(short), chance.choice([10, 30, 200])))
            judged = chance.sample(new, chance.choice([20, 40, JUDGED]))
            for kind, read in (
                ("articles", known),
                ("headlines", short),
                ("both", known[::2] + short),
                ("articles and stray titles", known + chance.sample(titles, 130)),
            ):
                for group, task, shape in (
                    ("broad headlines", "links", _headlines),
                    ("broad headlines as entries", "pages", _headlines),
                    ("broad entries", "pages", _entries),
                    ("broad articles", "pages", lambda _, page: [page]),
                ):
                    labels = {shape(pages, page)[0]: page in wanted for page in judged}
                    name = f"headlines {source.id} {number}"
                    readings = _readings(chance, dict.fromkeys(read))
                    made.append(_episode(name, f"{group}, {kind} read", task, readings, labels))
                poor = {_headlines(pages, page)[0]: False for page in judged if page not in wanted}
                made.append(_episode(name, "broad headlines, none good", "links", readings, poor))
    return EpisodeFile(pages, made)


def rated_headlines(files):
    """Someone likes the headlines of some subjects and dislikes the rest, with some whim."""
    chance, pages, made = random.Random(8), dict(files["topics"].pages), []
    for source in files["topics"].episodes:
        for share in SHARES_LIKED:
            subjects = chance.sample(source.topics, round(share * len(source.topics)))
            wanted = {page for subject in subjects for page in subject}
            known, new = _halves(chance, source)
            likes = {
                headline: chance.random() < share if chance.random() < WHIM else page in wanted
                for page in known + new
                for headline in _headlines(pages, page)
            }
            pool = [each for page in known for each in _headlines(pages, page)]
            judged = {each: likes[each] for page in new for each in _headlines(pages, page)[:1]}
            name = f"rated {source.id} {share}"
            articles = dict.fromkeys(page for page in known if page in wanted)
            for count in RATINGS:
                rated = {each: likes[each] for each in chance.sample(pool, count)}
                for group, task, read in (
                    (f"{count} rated links", "links", rated),
                    (f"{count} rated entries", "pages", rated),
                    (f"{count} rated links, articles read", "links", rated | articles),
                ):
                    made.append(_episode(name, group, task, _readings(chance, read), judged))
    return EpisodeFile(pages, made)


def rated_papers(shared):
    """A researcher likes the papers of their own library, and dislikes their colleagues' others.

    The tastes are real and close together. A paper's most frequent words stand for its title.
    """

    def lines(name):
        with gzip.open(shared / "libraries" / f"{name}.dat.gz", "rt") as file:
            return [line.split() for line in file]

    vocabulary, papers = lines("vocabulary"), lines("mult")
    libraries = [{int(paper) for paper in line[1:]} for line in lines("users")]
    chance, pages, made = random.Random(9), {}, []

    def titled(paper):
        counts = [tuple(map(int, pair.split(":"))) for pair in papers[paper][1:]]
        words = [vocabulary[word][0] for word, _ in sorted(counts, key=lambda pair: -pair[1])[:8]]
        page = f"paper{paper}"
        pages[page] = Document(f"https://{page}.example/", " ".join(words))
        return page

    large = [library for library in libraries if len(library) >= 150]
    for number, own in enumerate(chance.sample(large, 20)):
        others = sorted(
            {paper for each in libraries if len(each & own) >= 2 for paper in each} - own
        )
        liked = chance.choice([50, 100, 150])
        labels = dict.fromkeys(chance.sample(sorted(own), liked), True)
        labels |= dict.fromkeys(chance.sample(others, min(len(others), 400 - liked)), False)
        shuffled = [(titled(p), labels[p]) for p in chance.sample(list(labels), len(labels))]
        shuffled = [(page, label) for page, label in shuffled if pages[page].title]
        for count in (30, 300):
            read, judged = _readings(chance, dict(shuffled[:count])), dict(shuffled[-100:])
            task = "links" if number % 2 else "pages"
            made.append(_episode(f"papers {number}", f"{count} rated papers", task, read, judged))
    return EpisodeFile(pages, made)


def _episode(name, group, task, read, labels):
    relevant = [page for page, is_wanted in labels.items() if is_wanted]
    return Episode(
        type="episode",
        id=name,
        group=group,
        task=task,
        read=read,
        candidates=list(labels),
        relevant=relevant,
    )


def _readings(chance, likes):
    """From each page to whether it was liked, or None if it was only read."""
    ratings = {True: 1, False: -1, None: None}
    read = [
        Reading(page=page, days_ago=chance.uniform(0, 30), rating=ratings[liked])
        for page, liked in likes.items()
    ]
    return sorted(read, key=lambda reading: -reading.days_ago)


def _halves(chance, source):
    articles = [page for subject in source.topics for page in subject]
    chance.shuffle(articles)
    return articles[::2], articles[1::2]


def _sentences(article):
    """Cut to the length of a headline. The first is skipped, since it defines the subject."""
    found = [each.split() for each in re.split(r"(?<=[a-z)]\.) (?=[A-Z])", article.text)[1:-1]]
    return [" ".join(words[:14]) for words in found if len(words) >= 8] or [article.title]


def _headlines(pages, page):
    sentences = _sentences(pages[page])[:HEADLINES_PER_ARTICLE]
    return [_part(pages, page, f"headline{n}", each, "") for n, each in enumerate(sentences)]


def _entries(pages, page):
    summary = pages[page].text[1000:1250].partition(" ")[2]
    return [_part(pages, page, "entry", _sentences(pages[page])[0], summary)]


def _part(pages, page, part, title, text):
    pages[f"{page} {part}"] = Document(f"https://{page}-{part}.example/", title, text)
    return f"{page} {part}"
