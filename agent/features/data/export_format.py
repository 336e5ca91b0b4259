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

from agent.core.rules import Rule
from agent.text.query import one_line
from profile_store.queries import State
from profile_store.records import DAY

VERSION = 2
MAX_TERMS = 10_000

Time = Annotated[float, Field(ge=0, lt=2**33)]
Share = Annotated[float, Field(ge=0, le=1)]
Amount = Annotated[float, Field(ge=0, lt=1e9)]
Id = Annotated[int, Field(gt=0, lt=2**24)]
Hour = Annotated[int, Field(ge=0, le=24)]
Printable = Annotated[str, AfterValidator(one_line)]
# Stop at the first invalid item, since reporting a million of them would take gigabytes.
type Many[T] = Annotated[list[T], FailFast()]


def _limit_terms(terms: object) -> object:
    """Reject a huge dictionary before validating it, since `FailFast` does not apply to one."""
    if isinstance(terms, dict) and len(terms) > MAX_TERMS:
        raise ValueError(f"a page has at most {MAX_TERMS:,} terms")
    return terms


class Line(BaseModel):
    model_config = ConfigDict(
        from_attributes=True, ser_json_bytes="base64", val_json_bytes="base64"
    )


class HeaderLine(Line):
    format: Literal["personal-searcher"] = "personal-searcher"
    version: int = VERSION


class QuietHoursLine(Line):
    start: Hour
    end: Hour
    workdays_only: bool


class QueryLine(Line):
    text: Printable
    state: State
    typed: bool


class TopicLine(Line):
    type: Literal["topic"] = "topic"
    id: Id
    parent_id: Id | None
    label: str
    pinned: bool
    muted: bool
    named_by_user: bool
    placed_by_user: bool
    shaped_by_user: bool
    quiet_hours: QuietHoursLine | None = None
    standing_search: str | None = None
    search_from_label: bool | None = None
    search_evolves: bool = False
    search_queries: Many[QueryLine] = []


class VisitLine(Line):
    at: Time
    utc_offset: Annotated[int, Field(gt=-DAY, lt=DAY)]
    seconds: Amount
    interest: Share
    text_digest: Annotated[int, Field(ge=0, lt=2**48)] = 0
    rating: Literal[-1, 0, 1] = 0
    gave_folder: bool = False
    seen_only: bool = False


class TextLine(Line):
    title: str
    text: str
    emphasis: str


class LinkSuccessLine(Line):
    from_site: Printable
    at: Time


class AliasLine(Line):
    key: str
    at: Time


class CaseLine(Line):
    model: str
    terms: Annotated[dict[str, Amount], BeforeValidator(_limit_terms)]
    vector: bytes


class PageLine(Line):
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
    seen_only: bool = False
    note: str = ""
    aliases: Many[AliasLine] = []
    visits: Many[VisitLine] = []
    earlier_texts: Many[TextLine] = []
    link_successes: Many[LinkSuccessLine] = []
    case: CaseLine | None = None


class SiteRuleLine(Line):
    type: Literal["site_rule"] = "site_rule"
    site: Printable
    rule: Rule


class RuleListLine(Line):
    type: Literal["rule_list"] = "rule_list"
    source: Printable
    updated_at: Time
    text: str


class FeedLine(Line):
    type: Literal["feed"] = "feed"
    url: str
    title: Printable
    trusted: bool


class PageEventLine(Line):
    type: str
    key: str
    site: Printable
    at: Time


class ClickLine(PageEventLine):
    type: Literal["click"] = "click"
    rank: Id
    plain_rank: Id


class FollowedLinkLine(PageEventLine):
    type: Literal["followed_link"] = "followed_link"
    title: Printable
    from_site: Printable = ""


class ForgottenLine(Line):
    type: Literal["forgotten"] = "forgotten"
    digest: str
    since: Time
    until: Time


class EndLine(Line):
    """The last line, so that a file that was cut short is not taken for a whole one."""

    type: Literal["end"] = "end"


header = TypeAdapter(HeaderLine)
Record = (
    TopicLine
    | PageLine
    | SiteRuleLine
    | RuleListLine
    | FeedLine
    | ClickLine
    | FollowedLinkLine
    | ForgottenLine
    | EndLine
)
records: TypeAdapter[Record] = TypeAdapter(Annotated[Record, Field(discriminator="type")])
