"""Reading uBlacklist's rulesets and plain lists of hosts, and writing the user's rules as one.

Every line is judged by itself, so one file may mix the forms.
"""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from agent.base.addresses import normal_host
from agent.core.list_patterns import GROUP_SIZE, Pattern, size_of
from agent.core.listings import encoded
from agent.core.rules import Rule
from agent.text.query import one_line
from profile_store.rule_lists import HostRule

LONGEST_LINE = 4000
MOST_PATTERNS = 5000
PATTERNS_SIZE = 200_000  # RE2's instructions, for all of a list's expressions.
MOST_REPORTED = 1000
UNKNOWN = "it is not a host, a match pattern or an expression"

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.{0,5000}?\n)?---[ \t]*(\n|\Z)", re.DOTALL)
_NAME = re.compile(r"^(?:name|[#!] *title): *(.+)", re.MULTILINE | re.IGNORECASE)
_FIELD = r"(?:url|title|scheme|host|path)\b"
_NOTHING = re.compile(rf"#.*|!(?![\s!(]*(?:\$\w|{_FIELD}\s*[=^$*/])).*|\[Adblock.*\]|[\s\",;]*")
_UNBLOCKING = re.compile(r"@@(?=\|)|@\d*\s*(?!if\b)")
_CONDITION = re.compile(
    rf"(?:(?P<field>{_FIELD})\s*)?(?:(?:=~\s*)?"
    r"/(?P<regex>(?:\\.|\[(?:\\.|[^\]\\])*+\]|[^/\\\[])++)/(?P<flags>[imsu]*)"
    r'|(?P<operator>[\^$*]?=)\s*(?P<string>"(?:\\.|[^"\\])*+")\s*+(?P<any_case>[iI]?))'
    r"\s*(?:#.*)?"
)
_COMPOUND = re.compile(rf"[!($]|(?:{_FIELD}\s*[=^$*/]|/).*[&|]|.*@if\b")
_MATCH_PATTERN = re.compile(r"(\*|https?)://(\*\.|\*(?=/))?([^/*]*)(/\S*)?", re.IGNORECASE)
_HOSTS_FILE = re.compile(r"(?:0\.0\.0\.0|127\.0\.[01]\.1|255\.255\.255\.255|[\da-f]*::\S*)\s+(.+)")
_THIS_MACHINE = re.compile(r"[^.]+|localhost\.localdomain|0\.0\.0\.0")
_PLAIN = re.compile(r"\|\|(.+)\^|(?:\*?\.)?([^/]+)/?")
_HOST = re.compile(r"[\w-]+(\.[\w-]+)*", re.ASCII)
_OPERATORS = {"=": "^{}$", "^=": "^{}", "$=": "{}$", "*=": "{}"}


@dataclass
class Parsed:
    name: str = ""
    host_rules: list[HostRule] = field(default_factory=list)
    patterns: list[Pattern] = field(default_factory=list)
    skipped: int = 0
    skipped_lines: list[dict[str, object]] = field(default_factory=list)  # The first of them.

    @property
    def rules(self) -> int:
        return len(self.host_rules) + len(self.patterns)


def lines_of(text: str) -> list[str]:
    """Not `splitlines`, which would number lines differently from an editor."""
    return re.split(r"\r\n?|\n", text)


def parse(text: str) -> Parsed:
    lines = lines_of(text)
    opening = "\n".join(lines[:100])[:10_000]
    named = _NAME.search(opening)
    parsed = Parsed(one_line(named[1]).strip("\"' ")[:100] if named else "")
    front = _FRONT_MATTER.match(opening)
    first = front[0].rstrip().count("\n") + 1 if front else 0
    reader = _LineReader(is_ruleset="*://" in text or "/*" in text)
    for number, line in enumerate(lines[first:], start=first + 1):
        try:
            rules = list(reader.rules(number, line.strip().lstrip("\ufeff")))
        except ValueError as error:
            parsed.skipped += 1
            if parsed.skipped <= MOST_REPORTED:
                shown = one_line(line[:200])
                parsed.skipped_lines.append({"line": number, "text": shown, "reason": str(error)})
            continue
        for rule in rules:
            if isinstance(rule, Pattern):
                parsed.patterns.append(rule)
            else:
                parsed.host_rules.append(rule)
    return parsed


def write(rules: Mapping[str, Rule]) -> str:
    """uBlacklist highlights what we pin or raise. It cannot lower, so those become comments."""
    prefixes = {Rule.BLOCK: "", Rule.ALLOW: "@", Rule.RAISE: "@1", Rule.PIN: "@1"}
    lines = (
        f"{prefixes.get(rule, f'# {rule.participle}: ')}*://*.{site}/*\n"
        for site, rule in rules.items()
    )
    return "".join(lines)


class _LineReader:
    """Turns lines into rules, or raises ValueError with the reason why it cannot."""

    def __init__(self, is_ruleset: bool) -> None:
        self._is_ruleset = is_ruleset
        self._patterns = self._size = 0

    def rules(self, number: int, line: str) -> Iterator[HostRule | Pattern]:
        if len(line) > LONGEST_LINE and not line.startswith("#"):
            raise ValueError(f"the line is over {LONGEST_LINE:,} characters long")
        if _NOTHING.fullmatch(line):
            return
        unblocking = _UNBLOCKING.match(line)
        line, blocks = line[unblocking.end() :] if unblocking else line, not unblocking
        if (found := _CONDITION.fullmatch(line)) and (found["regex"] or found["field"]):
            yield self._pattern(number, blocks, found["field"] or "url", _expression(found))
            return
        if _COMPOUND.match(line):
            raise ValueError("conditions with &, |, !, @if or $variables are not supported")
        line = line.partition(" #")[0].partition("\t#")[0].strip("\"',; \t")
        if found := _MATCH_PATTERN.fullmatch(line):
            yield self._match_pattern(number, blocks, *found.groups(""))
        elif found := _HOSTS_FILE.fullmatch(line):
            hosts = (name for name in found[1].split() if not _THIS_MACHINE.fullmatch(name))
            yield from (HostRule(number, blocks, _host(name)) for name in hosts)
        elif (found := _PLAIN.fullmatch(line)) and "." in (host := _host(found[1] or found[2])):
            yield HostRule(number, blocks, host)
        elif "://" in line and "*" in line:
            raise ValueError("a match pattern needs the form *://*.example.com/path*")
        else:
            raise ValueError(UNKNOWN)

    def _match_pattern(
        self, number: int, blocks: bool, scheme: str, star: str, name: str, path: str
    ) -> HostRule | Pattern:
        scheme, host = scheme.lower(), "" if star == "*" else _host(name)
        if not self._is_ruleset and host and path in ("", "/"):
            return HostRule(number, blocks, host)  # Someone pasted a site's address.
        path = encoded(re.sub(r"\*+", "*", path or "/*"))
        if host and "*" not in path[:-1]:
            return HostRule(number, blocks, host, bool(star), scheme, path)
        any_host = {"": "", "*": "[^/]*", "*.": r"([^/]*\.)?"}[star]
        schemes = "https?" if scheme == "*" else scheme
        paths = ".*".join(map(re.escape, path.split("*")))
        expression = f"^{schemes}://{any_host}{re.escape(host)}{paths}$"
        return self._pattern(number, blocks, "plain url", expression)

    def _pattern(self, number: int, blocks: bool, about: str, expression: str) -> Pattern:
        self._patterns += 1  # Those that fail count too, since compiling them takes time.
        if self._patterns > MOST_PATTERNS or self._size > PATTERNS_SIZE:
            raise ValueError("the list has too many expressions")
        self._size += min(size := size_of(expression), GROUP_SIZE)
        if size > GROUP_SIZE:
            raise ValueError("the expression is too large")
        return Pattern(number, blocks, about, expression, size)


def _host(name: str) -> str:
    if _HOST.fullmatch(host := normal_host(name)):
        return host
    raise ValueError(UNKNOWN)


def _expression(condition: re.Match[str]) -> str:
    """A condition of uBlacklist's, in RE2's syntax."""
    if regex := condition["regex"]:
        flags = condition["flags"].replace("u", "")
        # JavaScript writes a character's number as \u00e9 or \u{e9}, and RE2 as \x{e9}.
        regex = re.sub(r"\\u(?:([\da-fA-F]{4})|\{(\w+)\})|\\.", _character, regex)
        return f"(?{flags}){regex}" if flags else regex
    with suppress(ValueError):
        literal = json.loads(condition["string"]).encode().decode()
        escaped = re.sub(r"[!-/:-@\[-^`{-~]", r"\\\g<0>", literal)
        flags = "(?i)" if condition["any_case"] else ""
        return flags + _OPERATORS[condition["operator"]].format(escaped)
    raise ValueError("the quoted text has an unknown escape")


def _character(escape: re.Match[str]) -> str:
    number = escape[1] or escape[2]
    return rf"\x{{{number}}}" if number else escape[0]
