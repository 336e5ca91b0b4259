"""Reading an export: into an empty profile it is restored, and into any other it is merged.

In a merge, this machine's own decisions stand, and its own topics take the new pages, except
those that the other's user had put in a topic of their own making.
"""

import hashlib
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import batched, islice
from pathlib import Path

from agent.base.addresses import is_web, key_of, site_of, stripped
from agent.base.config import Settings
from agent.base.errors import Failure
from agent.base.observation import Observation
from agent.base.progress import Progress
from agent.core.agent import Agent
from agent.core.learner import case_of
from agent.core.recording import Tally, admit
from agent.features.data import export_format as lines
from agent.features.data import labels, page_histories
from agent.features.data.restored_topics import adopt, edited_only_here
from agent.profile.cases import pack
from agent.profile.experience_manager import SAME_VISIT, storable_line, storable_text
from agent.profile.page_history import PageHistory, texts_to_keep, with_text_attributed
from agent.text import json_lines
from agent.text.document import Document
from profile_store import erasure, experiences, feedback, state, transfer
from profile_store.database import Connection
from profile_store.records import Experience, Text, Visit

EXPORT = "export"


def restore(agent: Agent, path: Path, progress: Progress) -> Tally:
    """All of the file is taken, or none of it."""
    topics: list[lines.TopicLine] = []
    members: defaultdict[int | None, list[str]] = defaultdict(list)
    plain: list[lines.Record] = []
    for record in _read(path):
        if isinstance(record, lines.TopicLine):
            topics.append(record)
        elif isinstance(record, lines.PageLine):
            members[record.topic_id].append(key_of(record.url))
        elif record.type in transfer.PLAIN:
            plain.append(record)
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()

    tally, total = Tally(), sum(map(len, members.values()))
    is_cut = False
    with agent.learner.rewriting() as db:
        whole = experiences.is_empty(db)
        # Learning moves topics on, so the same file's edits could land elsewhere a second time.
        merged = state.get(db, "merged") or []
        is_new = whole or digest not in merged
        topic_ids = adopt(db, topics, members, whole) if is_new else {}
        staying = edited_only_here(db, set(topic_ids.values()))
        pages = (record for record in _read(path) if isinstance(record, lines.PageLine))
        for batch in batched(pages, transfer.BATCH):
            is_cut |= _add(agent, db, batch, topic_ids, staying, whole, tally)
            progress("Restoring", tally.learned + tally.skipped.total(), total)
        if is_new:
            _add_plain(agent.settings, db, plain, whole)
            state.put(db, "merged", [*merged, digest])
    if topic_ids:
        with agent.learner.changing() as (db, profile):  # It drops the topics that got no page.
            if is_cut:  # The file's labels may hold the words of what was kept out.
                labels.renew(db, profile, agent.describer)
                erasure.overwrite(db)
        erasure.scrub(agent.store)
    return tally


def _add_plain(
    settings: Settings, db: Connection, records: Sequence[lines.Record], whole: bool
) -> None:
    rows = defaultdict(list)
    for record in records:
        if isinstance(record, lines.ClickLine | lines.SiteVisitLine | lines.FollowedLinkLine):
            places = [record.key, getattr(record, "from_site", "")]
            if not all(_is_admitted(settings, db, place, record.at) for place in places):
                continue
        if isinstance(record, lines.FeedLine) and not is_web(record.url):
            continue
        if whole or not isinstance(record, lines.ForgottenLine):
            rows[record.type].append(record.model_dump(mode="json", exclude={"type"}))
    for kind, offered in rows.items():
        transfer.add_missing(db, kind, offered)


def _is_admitted(settings: Settings, db: Connection, key: str, at: float) -> bool:
    seen = Observation(f"https://{key}", at, source=EXPORT)
    return not key or bool(admit(db, [seen], settings.privacy, Counter()))


def _read(path: Path) -> Iterator[lines.Record]:
    place, record = path.name, None
    try:
        placed = json_lines.placed(path)
        for place, line in islice(placed, 1):
            if json_lines.parsed(lines.header, place, line).version > lines.VERSION:
                raise Failure(f"{path.name} is from a newer version; upgrade to import it.")
        for place, line in placed:
            yield (record := json_lines.parsed(lines.records, place, line))
        if not isinstance(record, lines.EndLine):
            raise Failure(f"{place}: the file was cut short after this line.")
    except Failure as failure:
        raise Failure(f"{failure} Nothing was taken.") from failure


def _add(
    agent: Agent,
    db: Connection,
    pages: Sequence[lines.PageLine],
    topic_ids: Mapping[int | None, int],
    staying: Collection[int | None],
    whole: bool,
    tally: Tally,
) -> bool:
    """Tells whether a page or a visit was kept out."""
    model = agent.describer.model
    size = len(pack(agent.describer.describe([Document(title="size")])[0].vector))
    stored = experiences.by_key(db, (key_of(page.url) for page in pages)).values()
    known = {each.experience.key: each for each in page_histories.load(db, stored)}
    is_cut = False
    for page in pages:
        if not (times := _admitted_times(agent.settings, db, page, tally.skipped)):
            is_cut = True
            continue
        old = known.get(key := key_of(page.url))
        id = old.experience.id if old else experiences.next_id(db)
        new, case = _history(page, id, topic_ids), page.case
        if refused := {visit.at for visit in page.visits} - times:
            new, case, is_cut = new.without(refused), None, True
        credited = feedback.link_successes_of(db, [id])[id] if old else []
        if old:
            tally.skipped["duplicate"] += 1
            stays = old.experience.topic_id in staying
            new = _merge_histories(old, new, len(credited), stays)
        else:
            tally.learned += 1
        if new != old:
            page_histories.save(db, [new])
        known[key] = new
        for line in page.link_successes:
            success = feedback.LinkSuccess(**dict(line))
            if success not in credited and _is_admitted(
                agent.settings, db, line.from_site, line.at
            ):
                feedback.add_link_success(db, [id], success)
                [known[key]] = page_histories.load(db, experiences.by_id(db, [id]).values())
        if whole and case and (case.model, len(case.vector)) == (model, size):
            studied = case_of(new.experience, case.vector)
            experiences.save_cases(db, [studied], {id: case.terms}, model)
    return is_cut


def _history(page: lines.PageLine, id: int, topic_ids: Mapping[int | None, int]) -> PageHistory:
    text = _text(page)
    visits = [Visit(id, **dict(visit)) for visit in page.visits]
    earlier = texts_to_keep(visits, map(_text, page.earlier_texts), text)
    return PageHistory(_experience(page, id, topic_ids), text, earlier, visits)


def _text(line: lines.PageLine | lines.TextLine) -> Text:
    return Text(storable_line(line.title), storable_text(line.text), storable_text(line.emphasis))


def _merge_histories(
    ours: PageHistory, theirs: PageHistory, link_successes: int, stays: bool
) -> PageHistory:
    old, new = ours.experience, theirs.experience
    is_better = (bool(theirs.text.text), new.read_at) > (bool(ours.text.text), old.read_at)
    text = theirs.text if is_better else ours.text
    # Their own count leaves out what sites reported, and ours includes it.
    new = replace(new, successes=new.successes + link_successes)
    new = replace(_merge(old, new, stays), title=text.title)
    had = sorted(visit.at for visit in ours.visits)
    added = [v for v in with_text_attributed(theirs.visits, theirs.text) if _is_new(v.at, had)]
    if new == old and not (is_better or added):
        return ours
    if new != old or is_better:
        new = replace(new, model="")
    visits = with_text_attributed(ours.visits, ours.text) + added
    every_text = [*ours.earlier_texts, *theirs.earlier_texts, ours.text, theirs.text]
    return PageHistory(new, text, texts_to_keep(visits, every_text, text), visits)


def _is_new(at: float, had: Sequence[float]) -> bool:
    return bisect_left(had, at - SAME_VISIT) == bisect_right(had, at + SAME_VISIT)


def _admitted_times(
    settings: Settings, db: Connection, page: lines.PageLine, skipped: Counter[str]
) -> set[float]:
    """The times of the page's visits that the privacy rules and forgetting let in."""
    times = [visit.at for visit in page.visits] or [page.read_at]
    seen = [Observation(page.url, at, source=EXPORT, dated=bool(page.visits)) for at in times]
    refusals: Counter[str] = Counter()
    admitted = {each.at for _, each in admit(db, seen, settings.privacy, refusals)}
    if not admitted:
        skipped[next(iter(refusals))] += 1
    return admitted


def _experience(page: lines.PageLine, id: int, topic_ids: Mapping[int | None, int]) -> Experience:
    topic_id = topic_ids.get(page.topic_id)
    return Experience(
        id=id,
        key=key_of(page.url),
        url=stripped(page.url),
        site=site_of(page.url),
        title=storable_line(page.title),
        language=storable_line(page.language),
        read_at=page.read_at,
        interest=page.interest,
        rating=page.rating,
        reason=storable_line(page.reason),
        source=storable_line(page.source),
        folder=tuple(filter(None, map(storable_line, page.folder))),
        successes=max(0, page.successes - len(page.link_successes)),
        failures=page.failures,
        topic_id=topic_id,
        placed_by_user=page.placed_by_user and (topic_id is not None or page.topic_id is None),
    )


def _merge(ours: Experience, theirs: Experience, stays: bool) -> Experience:
    later, earlier = (theirs, ours) if theirs.read_at > ours.read_at else (ours, theirs)
    is_placed = theirs.topic_id or theirs.placed_by_user
    placed = theirs if is_placed and not (stays or ours.placed_by_user) else ours
    return replace(
        ours,
        read_at=later.read_at,
        interest=max(ours.interest, theirs.interest),
        rating=later.rating or earlier.rating,
        folder=ours.folder or theirs.folder,
        # Not sums: two machines that were merged before share part of their record.
        successes=max(ours.successes, theirs.successes),
        failures=max(ours.failures, theirs.failures),
        topic_id=placed.topic_id,
        placed_by_user=placed.placed_by_user,
    )
