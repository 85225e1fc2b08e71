"""Undoing what a chat window or a word processor does to YAML's spaces, dashes and quotes."""

import re

ZERO_WIDTH = "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"
SPACES = "\u00a0\u2002\u2003\u2007\u2009\u200a\u202f\u3000"
DASHES = "\u2010\u2011\u2012\u2013\u2014\u2015\u2212"
DOUBLE_QUOTES = "\u201c\u201d\u201e"
SINGLE_QUOTES = "\u2018\u2019"
BLANKS = f" \t{SPACES}{ZERO_WIDTH}"

_ANY = re.compile(f"[{ZERO_WIDTH}{SPACES}{DASHES}{DOUBLE_QUOTES}{SINGLE_QUOTES}]")
_AS_SPACES = str.maketrans(dict.fromkeys(SPACES + ZERO_WIDTH, " "))
_AS_SEEN = str.maketrans(
    dict.fromkeys(SPACES, " ") | dict.fromkeys(DASHES, "-") | dict.fromkeys(ZERO_WIDTH, "")
)
_ITEM = f"[-{DASHES}][{BLANKS}]+"
_KEY = f"[{DOUBLE_QUOTES}{SINGLE_QUOTES}\"']?\\w[^:#]*:(?=[{BLANKS}]|$)"
_LINE = re.compile(f"(?P<lead>[{BLANKS}]*(?:{_ITEM})?)(?P<key>{_KEY})?(?P<value>.*)")
_QUOTED = {
    '"': re.compile(f'[{DOUBLE_QUOTES}]([^{DOUBLE_QUOTES}"\\\\]*)[{DOUBLE_QUOTES}]'),
    "'": re.compile(f"[{SINGLE_QUOTES}]([^{SINGLE_QUOTES}']*)[{SINGLE_QUOTES}]"),
}


def as_seen(text: str) -> str:
    """Return the text with plain spaces and dashes, and without zero-width characters."""
    return text if text.isascii() else text.translate(_AS_SEEN)


def straightened(source: str) -> str:
    """Return the YAML with plain punctuation around its values, which keep their text and
    offsets."""
    if source.isascii() or not _ANY.search(source):
        return source
    lines = []
    value_column = None  # a line that is indented past it continues a value
    for whole in source.split("\n"):
        line = whole.removesuffix("\r")
        text = line.lstrip(BLANKS)
        indent = as_seen(line.removesuffix(text))
        if not text or (value_column is not None and len(indent) > value_column):
            line = indent + text
        else:
            line, value_column = _straightened_line(line)
        lines.append(_in_place_of(whole, line))
    return "\n".join(lines)


def _in_place_of(old: str, new: str) -> str:
    ending = "\r" if old.endswith("\r") else ""
    return new.ljust(len(old) - len(ending)) + ending


def _straightened_line(line: str) -> tuple[str, int | None]:
    parts = _LINE.match(line)
    assert parts is not None
    lead, key, value = as_seen(parts["lead"]), parts["key"], parts["value"]
    width = parts.start("value")
    if key:
        head = (lead + as_seen(key[:-1])).ljust(width - 1) + ":"
    else:
        head = lead.ljust(width) if lead.strip() else lead
    text = value.strip(BLANKS)
    gap = value[: len(value) - len(value.lstrip(BLANKS))].translate(_AS_SPACES)
    column = len(lead) if key else len(lead) - len(lead.lstrip())
    has_value = bool(text) and not text.startswith("#")
    return head + gap + _straightened_value(text), column if has_value else None


def _straightened_value(value: str) -> str:
    is_bracketed = value.startswith(("[", "{")) and not {'"', "'"} & set(value)
    for quote, quoted in _QUOTED.items():
        first = quoted.match(value)
        if is_bracketed:
            value = quoted.sub(rf"{quote}\1{quote}", value).translate(_AS_SPACES)
        elif first and re.fullmatch(r"(\s+#.*)?", rest := value[first.end() :]):
            return f"{quote}{first[1]}{quote}{rest.translate(_AS_SPACES)}"
    return re.sub(f"[{SPACES}](?=# )", " ", value)
