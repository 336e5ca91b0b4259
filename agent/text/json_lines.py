"""Reading JSON Lines, plain or gzipped, in which one bad line spoils the file."""

import gzip
import zlib
from collections.abc import Iterator
from functools import partial
from io import BufferedReader, TextIOWrapper
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from agent.base.errors import Failure
from agent.text import bounded_json

LONGEST_LINE = 50_000_000  # Characters: room for five versions of the longest page, escaped.
_ANY_JSON: TypeAdapter[Any] = TypeAdapter(Any)
_GZIP = b"\x1f\x8b"


def placed(path: Path) -> Iterator[tuple[str, str]]:
    """Yield (place, line) for each line that is not blank. A place is "pages.jsonl, line 7"."""
    try:
        with path.open("rb") as raw, _as_text(raw) as text:
            for number, line in enumerate(iter(partial(text.readline, LONGEST_LINE), ""), start=1):
                place = f"{path.name}, line {number}"
                if len(line) == LONGEST_LINE:
                    raise Failure(f"{place}: a line may hold {LONGEST_LINE:,} characters.")
                if line := line.strip():
                    yield place, line
    except UnicodeError as error:
        raise Failure(f"{path.name} is not UTF-8 text; save it as UTF-8.") from error
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise Failure(f"{path.name} is damaged ({error}).") from error
    except OSError as error:
        raise Failure(f"Cannot read {path}: {error.strerror}.") from error


def parsed[T](kind: TypeAdapter[T], place: str, line: str) -> T:
    # Given the JSON itself, pydantic would copy the whole line into each error that it finds.
    try:
        bounded_json.check(line)
        return kind.validate_python(_ANY_JSON.validate_json(line))
    except bounded_json.LimitError as error:
        raise Failure(f"{place}: {error}.") from error
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        problem = bounded_json.in_plain_words(first["msg"]).replace("line 1 column", "column")
        raise Failure(f"{place}: {field:.80}{': ' if field else ''}{problem:.200}.") from error


def _as_text(raw: BufferedReader) -> TextIOWrapper:
    if raw.peek().startswith(_GZIP):
        return gzip.open(raw, "rt", encoding="utf-8-sig")
    return TextIOWrapper(raw, "utf-8-sig")
