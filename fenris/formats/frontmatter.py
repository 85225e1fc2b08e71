"""A markdown file's YAML frontmatter: every value as the text that was typed, and its place.

YAML's own types are never applied. They turn `010` into 8, `no` into false and `12:30` into 750.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml
from frontmatter.default_handlers import YAMLHandler

from fenris.values.figures import KB, size
from fenris.values.problems import BadInput
from fenris.values.text import word

FRONTMATTER_LIMIT = 256 * KB
DEPTH_LIMIT = 32
NULLS = frozenset({"", "~", "null", "Null", "NULL"})
MERGE_KEY = "<<"

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_KEY = re.compile(r"""\s*["']?\w[\w -]*["']?\s*:""")


class Entry(NamedTuple):
    """A top-level key. The offsets count characters from the start of the file."""

    key: str
    value: Any
    line: int
    key_start: int
    key_end: int
    value_start: int
    value_end: int


class Frontmatter(NamedTuple):
    entries: dict[str, Entry]  # by `word(key)`
    values: dict[str, Any]  # likewise, with what `<<` merges in
    end: int  # where one more key goes
    inline: bool  # written as {key: value}
    body: str


def parse(text: str) -> Frontmatter | None:
    """None if the text has no frontmatter."""
    fences = YAMLHandler.FM_BOUNDARY
    opening = fences.match(text, len(text) - len(text.lstrip()))
    if opening is None:
        if re.match(r"-{3,}\r\w[\w -]*:", text):
            raise BadInput("its lines end in a bare CR; save it with LF or CRLF line ends", 1)
        return None
    closing = fences.search(text, opening.end())
    start = text.find("\n", opening.start()) + 1
    if closing is None:
        if _KEY.match(text, start):
            raise BadInput("the frontmatter is never closed; end it with a line of ---", 1)
        return None
    if closing.start() - start > FRONTMATTER_LIMIT:
        raise _too_large()
    reader = _Reader(text[start : closing.start()], start, text.count("\n", 0, start) + 1)
    return reader.frontmatter(body=text[closing.end() :].strip("\r\n"))


def _too_large() -> BadInput:
    limit = size(FRONTMATTER_LIMIT)
    return BadInput(f"the frontmatter is, or expands to, over {limit}; move text to the body", 1)


def _too_deep() -> BadInput:
    return BadInput(f"the frontmatter is nested over {DEPTH_LIMIT} deep; flatten it", 1)


class _Reader:
    """Builds values from the parser's events, so that limits apply before memory is spent."""

    def __init__(self, source: str, offset: int, first_line: int) -> None:
        self._source = source
        self._offset = offset
        self._first_line = first_line
        self._events: Iterator[Any] = iter(())
        self._anchors: dict[str, tuple[Any, int, int]] = {}  # value, expanded size, depth
        self._spent = 0
        self._deepest = 0
        self._end = 0  # of the last value read

    def frontmatter(self, body: str) -> Frontmatter | None:
        try:
            self._events = yaml.parse(self._source, Loader=_LOADER)
            root = next((e for e in self._events if isinstance(e, yaml.NodeEvent)), None)
            if not isinstance(root, yaml.MappingStartEvent):
                return None
            entries = self._top_level()
            inline = bool(root.flow_style)
            last = max((entry.value_end for entry in entries.values()), default=0)
            end = last if inline else self._offset + len(self._source)
            for _ in self._events:
                pass  # what follows the keys must be valid too
        except (yaml.YAMLError, UnicodeError) as error:
            raise self._broken(error) from error
        values = {name: entry.value for name, entry in entries.items()}
        merged = {word(key): value for key, value in _merged(values.pop(MERGE_KEY, None)).items()}
        return Frontmatter(entries, merged | values, end, inline, body)

    def _top_level(self) -> dict[str, Entry]:
        entries: dict[str, Entry] = {}
        for entry in self._entries(depth=1):
            name = word(entry.key) or entry.key
            if name in entries:
                raise BadInput(f"{entry.key} is given twice; remove one", entry.line)
            entries[name] = entry
        return entries

    def _entries(self, depth: int) -> Iterator[Entry]:
        for key_event in self._until(yaml.MappingEndEvent):
            key = self._value(key_event, depth)
            key_end, event = self._end, next(self._events)
            value = self._value(event, depth)
            key_mark, at = key_event.start_mark, self._offset
            places = at + key_mark.index, at + key_end, at + event.start_mark.index, at + self._end
            yield Entry(str(key), value, self._first_line + key_mark.line, *places)

    def _until(self, closing: type) -> Iterator[Any]:
        while not isinstance(event := next(self._events), closing):
            yield event
        # A block's end is marked after any comments that follow it; a bracket's is exact.
        bracket: Any = event
        if bracket.end_mark.index > bracket.start_mark.index:
            self._end = bracket.end_mark.index

    def _value(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event, depth)
        if isinstance(event, yaml.ScalarEvent) and not event.anchor:
            return self._scalar(event, depth)  # nearly all are, and need none of what follows
        spent, deepest, self._deepest = self._spent, self._deepest, depth
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            value = self._scalar(event, depth)
        elif isinstance(event, yaml.SequenceStartEvent):
            self._spend(1, depth + 1)
            value = [self._value(item, depth + 1) for item in self._until(yaml.SequenceEndEvent)]
        else:
            self._spend(1, depth + 1)
            value = {entry.key: entry.value for entry in self._entries(depth + 1)}
            value = _merged(value.pop(MERGE_KEY, None)) | value
        if event.anchor:
            self._anchors[event.anchor] = value, self._spent - spent, self._deepest - depth
        self._deepest = max(deepest, self._deepest)
        return value

    def _scalar(self, event: Any, depth: int) -> str | None:
        self._spend(len(event.value) or 1, depth)
        start, self._end = event.start_mark.index, event.end_mark.index
        if event.style in ("|", ">"):
            self._end = start + len(self._source[start : self._end].rstrip())
        return None if not event.style and event.value in NULLS else event.value

    def _alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self._anchors:
            line = self._first_line + event.start_mark.line
            raise BadInput(f"*{event.anchor} names no anchor; put the value in quotes", line)
        value, expanded, nesting = self._anchors[event.anchor]
        self._spend(expanded, depth + nesting)
        self._end = event.end_mark.index
        return value

    def _spend(self, characters: int, depth: int) -> None:
        self._spent += characters
        self._deepest = max(self._deepest, depth)
        if self._spent > FRONTMATTER_LIMIT:
            raise _too_large()
        if depth > DEPTH_LIMIT:
            raise _too_deep()

    def _broken(self, error: Exception) -> BadInput:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or "a character that YAML does not allow"
        if "nesting depth" in cause:  # libyaml reads ahead, and meets its own limit first
            return _too_deep()
        line = self._first_line + (mark.line if mark else 0)
        return BadInput(f"broken YAML ({cause}); put a value with : or # in quotes", line)


def _merged(maps: Any) -> dict[str, Any]:
    listed = maps if isinstance(maps, list) else [maps]
    return {k: v for each in reversed(listed) if isinstance(each, dict) for k, v in each.items()}
