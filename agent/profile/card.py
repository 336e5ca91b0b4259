"""A card: some of a person's topics, in words that they can read before they hand it over."""

import re
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)

from agent.base.addresses import is_web
from agent.base.errors import Failure
from agent.profile.experience_manager import storable_line
from agent.profile.topics.edits import MAX_LEVELS
from agent.profile.topics.labels import MAX_LENGTH
from agent.text.bounded_json import in_plain_words
from agent.text.document import Document

FORMAT = "personal-searcher-card"
MAX_BYTES = 500_000
MAX_TOPICS = 300
MAX_TERMS = 30
MAX_RECOMMENDATIONS = 200
MAX_TITLE = 500


def _web_address(url: str) -> str:
    if not is_web(url):
        raise ValueError("it is not an http or https address")
    return url


type Words = Annotated[str, StringConstraints(max_length=MAX_LENGTH), AfterValidator(storable_line)]
type Id = Annotated[int, Field(ge=1, lt=2**31)]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True)


class CardTopic(_Part):
    id: Id
    parent: Id | None = None
    label: Annotated[Words, Field(min_length=1)]
    terms: Annotated[list[Words], Field(max_length=MAX_TERMS)] = []

    @property
    def document(self) -> Document:
        return Document(title=self.label, text=", ".join(self.terms))


class Recommendation(_Part):
    url: Annotated[str, StringConstraints(max_length=8000), AfterValidator(_web_address)]
    title: Annotated[
        str, StringConstraints(max_length=MAX_TITLE), AfterValidator(storable_line)
    ] = ""


class Card(_Part):
    format: Literal["personal-searcher-card"]
    version: Literal[1]
    name: Words = ""
    topics: Annotated[list[CardTopic], Field(max_length=MAX_TOPICS)]
    recommendations: Annotated[list[Recommendation], Field(max_length=MAX_RECOMMENDATIONS)] = []

    @model_validator(mode="after")
    def _is_a_tree(self) -> Self:
        levels: dict[int | None, int] = {None: 0}
        for topic in self.topics:
            if topic.id in levels:
                raise ValueError(f"two topics have the id {topic.id}")
            if topic.parent not in levels:
                raise ValueError(f"topic {topic.id} must come after its parent, {topic.parent}")
            levels[topic.id] = levels[topic.parent] + 1
        if max(levels.values()) > MAX_LEVELS:
            raise ValueError(f"its topics are nested more than {MAX_LEVELS} deep")
        return self


def is_card(content: str) -> bool:
    """Whether the text claims to be a card, even a damaged one."""
    return bool(re.search(rf'"format"\s*:\s*"{FORMAT}"', content)) and content.lstrip()[0] == "{"


def read(content: str) -> Card:
    """A card from someone else, which may hold anything."""
    if len(content) > MAX_BYTES:
        raise Failure(f"A card can be {MAX_BYTES // 1000} kB at most.")
    if FORMAT not in content:
        raise Failure(
            "That is not a card; `personal-searcher card make` writes one.",
            on_page="That is not a card. Ask for the file that “Download the card” gives.",
        )
    try:
        return Card.model_validate_json(content)
    except ValidationError as error:
        raise Failure(f"That card cannot be read: {problem_in(error)}.") from error


def problem_in(error: ValidationError) -> str:
    first = error.errors()[0]
    if first["loc"] == ("version",) and first["type"] == "literal_error":
        return "its version is not the number 1, so a newer program may have made it"
    place = " ".join(str(each + 1) if isinstance(each, int) else each for each in first["loc"])
    message = in_plain_words(first["msg"]).removeprefix("Value error, ")
    return f"{place}: {message}" if place else message
