"""The lines of an export file. docs/database.md describes them for users."""

from typing import Annotated, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    FailFast,
    Field,
    TypeAdapter,
)

from agent.search.query import one_line
from agent.search.rules import Rule
from profile_store.records import DAY

VERSION = 2
MOST_TERMS = 10_000

Time = Annotated[float, Field(ge=0, lt=2**33)]
Share = Annotated[float, Field(ge=0, le=1)]
Amount = Annotated[float, Field(ge=0, lt=1e9)]
Id = Annotated[int, Field(gt=0, lt=2**24)]
Hour = Annotated[int, Field(ge=0, le=24)]
Printable = Annotated[str, AfterValidator(one_line)]
# A report on each of a million wrong members would take gigabytes.
type Many[T] = Annotated[list[T], FailFast()]


def _few(terms: object) -> object:
    """Checked first, for the same reason. A dictionary cannot be made to fail fast."""
    if isinstance(terms, dict) and len(terms) > MOST_TERMS:
        raise ValueError(f"a page has at most {MOST_TERMS:,} terms")
    return terms


class Line(BaseModel):
    model_config = ConfigDict(
        from_attributes=True, ser_json_bytes="base64", val_json_bytes="base64"
    )


class Header(Line):
    format: Literal["personal-searcher"] = "personal-searcher"
    version: int = VERSION


class QuietHours(Line):
    start: Hour
    end: Hour
    workdays_only: bool


class Topic(Line):
    type: Literal["topic"] = "topic"
    id: Id
    parent_id: Id | None
    label: str
    pinned: bool
    muted: bool
    named_by_user: bool
    placed_by_user: bool
    shaped_by_user: bool
    quiet_hours: QuietHours | None = None
    standing_search: str | None = None
    search_from_label: bool | None = None


class Visit(Line):
    at: Time
    utc_offset: Annotated[int, Field(gt=-DAY, lt=DAY)]
    seconds: Amount
    interest: Share
    text_digest: Annotated[int, Field(ge=0, lt=2**48)] = 0
    rating: Literal[-1, 0, 1] = 0
    gave_folder: bool = False


class Text(Line):
    title: str
    text: str
    emphasis: str


class LinkSuccess(Line):
    from_site: Printable
    at: Time


class Case(Line):
    model: str
    terms: Annotated[dict[str, Amount], BeforeValidator(_few)]
    vector: bytes


class Page(Line):
    type: Literal["page"] = "page"
    url: str
    title: str
    text: str = ""
    emphasis: str = ""
    language: str
    read_at: Time
    interest: Share
    rating: Literal[-1, 0, 1]
    reason: str
    source: str
    folder: Annotated[tuple[str, ...], FailFast()]
    successes: Amount
    failures: Amount
    topic_id: Id | None
    placed_by_user: bool
    visits: Many[Visit] = []
    earlier_texts: Many[Text] = []
    link_successes: Many[LinkSuccess] = []
    case: Case | None = None


class SiteRule(Line):
    type: Literal["site_rule"] = "site_rule"
    site: Printable
    rule: Rule


class Feed(Line):
    type: Literal["feed"] = "feed"
    url: str
    title: Printable
    trusted: bool


class Click(Line):
    type: Literal["click"] = "click"
    key: str
    site: Printable
    at: Time
    rank: Id
    plain_rank: Id


class SiteVisit(Line):
    type: Literal["site_visit"] = "site_visit"
    key: str
    site: Printable
    at: Time


class FollowedLink(Line):
    type: Literal["followed_link"] = "followed_link"
    key: str
    site: Printable
    at: Time
    title: Printable
    from_site: Printable = ""


class Forgotten(Line):
    type: Literal["forgotten"] = "forgotten"
    digest: str
    since: Time
    until: Time


class End(Line):
    """The last line, so that a file that was cut short is not taken for a whole one."""

    type: Literal["end"] = "end"


header = TypeAdapter(Header)
Record = Topic | Page | SiteRule | Feed | Click | SiteVisit | FollowedLink | Forgotten | End
records: TypeAdapter[Record] = TypeAdapter(Annotated[Record, Field(discriminator="type")])
