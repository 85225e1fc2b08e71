"""Where a markdown file's frontmatter and body are."""

import re
from typing import NamedTuple

from frontmatter import detect_format
from frontmatter.default_handlers import BaseHandler, JSONHandler, YAMLHandler

from fenris.core.problems import BadInput
from fenris.recs.markdown.lookalikes import BLANKS, DASHES, ZERO_WIDTH, as_seen

_GAP = f"[{ZERO_WIDTH}]*"
LINE_END = f"[{BLANKS}\r]*$"
# Smart punctuation turns --- into a long dash, with or without a hyphen beside it.
RULE = f"{_GAP}(?:-{_GAP}-{_GAP}-+|-{{0,2}}[{DASHES}][-{DASHES}]*)"
RULE_LINE = re.compile(f"^{RULE}{LINE_END}", re.MULTILINE)

YAML = YAMLHandler(RULE_LINE)
JSON = JSONHandler(re.compile(r"^[{}](?=[ \t\r]*$)", re.MULTILINE))  # its own knows no CRLF
TOML = BaseHandler(re.compile(r"^\+{3,}\s*$", re.MULTILINE))  # its own needs another package
HANDLERS = YAML, JSON, TOML

_BLANK = re.compile(f"[\\s{ZERO_WIDTH}]*")
_BLANK_LINES = re.compile(f"(?:[{BLANKS}\r]*\n)*")
# At the start of a line, or in quotes as JSON has it.
_REC_KEY = re.compile(
    r"""(?:^['\u2018]?|["“])(id|status|title)["”'\u2019]? ?[:\uff1a] *(\S[^\n,]*)""",
    re.IGNORECASE | re.MULTILINE,
)
_KEY = re.compile(r"""\s*["']?\w[\w -]*["']?\s*:""")
_TOML_REC_KEY = re.compile(r"""^\s*["']?(?:id|status)["']?\s*=""", re.MULTILINE | re.IGNORECASE)


class Block(NamedTuple):
    """The frontmatter without its fences. The offsets count characters."""

    start: int
    end: int
    body: str
    in_braces: bool = False  # JSON with no other fence


def at_top(text: str, position: int = 0) -> Block | None:
    """Frontmatter as every tool knows it."""
    opening = past(_BLANK, text, position)
    start = next_line(text, opening)
    handler = detect_format(text[opening:start], HANDLERS)
    if handler is None or handler.FM_BOUNDARY is None:
        if re.match(r"-{3,}\r\w[\w -]*:", text):
            raise BadInput("its lines end in a bare CR; save it with LF or CRLF line ends", 1)
        return None
    closing = handler.FM_BOUNDARY.search(text, start)
    end = closing.start() if closing else len(text)
    if handler is TOML:
        if _TOML_REC_KEY.search(text, start, end):
            remedy = "write it as YAML, with `key: value` lines between ---"
            cause = "TOML frontmatter (+++) is not supported"
            raise BadInput(f"{cause}; {remedy}", line_at(text, opening))
        return None
    # In a note, a lone dash may be an ornament.
    if text[opening] in DASHES and not has_rec_key(text[start:end]):
        return None
    if closing is None:
        if _KEY.match(as_seen(text[start:])):
            remedy = f"end it with a line of {handler.END_DELIMITER or '}'}"
            raise BadInput(f"the frontmatter is never closed; {remedy}", line_at(text, opening))
        return None
    body = text[past_blank_lines(text, closing.end()) :].rstrip("\r\n")
    if handler is JSON:
        return Block(opening, closing.end(), body, in_braces=True)
    return Block(start, end, body)


def has_rec_key(source: str) -> bool:
    return any(key.lower() != "title" for key, _ in _REC_KEY.findall(as_seen(source)))


def is_rec(source: str) -> bool:
    """Much that is no rec has an `id` or a `status`. Little has a `status` and a name, and a
    note that does, as a heading of `Title:` and `Status:`, has capitals and no open status."""
    keys = {key.lower(): (key, value) for key, value in _REC_KEY.findall(as_seen(source))}
    if "status" not in keys or len(keys) == 1:
        return False
    key, value = keys["status"]
    return key.islower() or "id" in keys or value.lower().startswith("open")


def past(pattern: re.Pattern[str], text: str, start: int) -> int:
    found = pattern.match(text, start)
    return found.end() if found else start


def past_blank_lines(text: str, start: int) -> int:
    return past(_BLANK_LINES, text, start)


def next_line(text: str, position: int) -> int:
    return text.find("\n", position) + 1 or len(text)


def line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1
