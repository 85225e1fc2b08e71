"""Changing some frontmatter values and no other character, and changing them back."""

import json
import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any

import yaml

from fenris.formats import frontmatter
from fenris.formats.frontmatter import Entry, Frontmatter
from fenris.values.problems import BadInput
from fenris.values.times import iso

Value = str | int | float | datetime | None
# For each key, the source text that followed it; None for a key that the patch added.
Replaced = dict[str, str | None]

_WORDS = re.compile(r"[A-Za-z][\w./-]*(?: [\w./-]+)*", re.ASCII)


def patch(text: str, changes: Mapping[str, Value], encoding: str = "utf-8") -> tuple[str, Replaced]:
    original = current = _parsed(text)
    replaced: Replaced = {}
    for key, value in changes.items():
        entry = current.entries.get(key)
        if entry is None and value is None and key not in current.values:
            continue
        replaced[key] = entry and text[entry.key_end : entry.value_end]
        if entry is None:
            text = _append(text, current, key, scalar(value, encoding=encoding))
        else:
            text = _replace(text, entry, value, encoding)
        current = _parsed(text)
    _check(original, current, {key: as_cell(changes[key]) for key in replaced})
    return text, replaced


def revert(text: str, replaced: Replaced) -> str:
    """Put back what a patch replaced. Whatever else has changed since stays."""
    original = current = _parsed(text)
    for key, source in reversed(replaced.items()):
        entry = current.entries.get(key)
        if entry is not None and source is None:
            text = _remove(text, current, entry)
        elif entry is not None:
            text = f"{text[: entry.key_end]}{source}{text[entry.value_end :]}"
        current = _parsed(text)
    _check(original, current, {key: current.values.get(key) for key in replaced})
    return text


def document(values: Mapping[str, Any], body: str) -> str:
    """A new file. Lists and maps are written inline."""
    lines = (f"{key}: {_inline(value)}\n" for key, value in values.items())
    return f"---\n{''.join(lines)}---\n" + (f"\n{body.strip()}\n" if body.strip() else "")


def scalar(value: Value, quote: str = "", encoding: str = "utf-8") -> str:
    """YAML that any reader takes for this value."""
    if value is None:
        return "null"
    text = as_cell(value) or ""
    if not isinstance(value, str):
        return f"{quote}{text}{quote}"
    if not quote and _WORDS.fullmatch(text) and yaml.safe_load(text) == text:
        return text
    if quote == "'" and text.isascii() and text.isprintable():
        return "'" + text.replace("'", "''") + "'"
    return '"' + "".join(_escaped(character, encoding) for character in text) + '"'


def as_cell(value: Value) -> str | None:
    if isinstance(value, datetime):
        return iso(value)
    return None if value is None else str(value)


def _inline(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_inline, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{scalar(k)}: {_inline(v)}" for k, v in value.items()) + "}"
    return scalar(value)


def _escaped(character: str, encoding: str) -> str:
    if character.isascii() and character != "\x7f":
        return json.dumps(character)[1:-1]
    encoded = character.encode(encoding, "ignore")
    # In Windows-1252, a byte that could continue a UTF-8 sequence might make the file read as that.
    if character.isprintable() and encoded and (encoding != "cp1252" or encoded[0] >= 0xC0):
        return character
    return f"\\U{ord(character):08x}"


def _replace(text: str, entry: Entry, value: Value, encoding: str) -> str:
    old = text[entry.value_start : entry.value_end]
    if old.startswith("&"):
        raise BadInput(
            f"{entry.key} has a YAML anchor, which others may use; remove it", entry.line
        )
    new = scalar(value, old[0] if old.startswith(("'", '"')) else "", encoding)
    gap = text[entry.key_end : entry.value_start]
    if not old or "\n" in gap:
        gap = gap.partition(":")[0] + ": "
    return f"{text[: entry.key_end]}{gap}{new}{text[entry.value_end :]}"


def _append(text: str, parsed: Frontmatter, key: str, value: str) -> str:
    if parsed.inline:
        addition = f", {key}: {value}"
    else:
        first = next(iter(parsed.entries.values())).key_start
        indent = re.sub(r"\S.*", "", text[text.rfind("\n", 0, first) + 1 : first])
        newline = "\r\n" if text.endswith("\r\n", 0, parsed.end) else "\n"
        addition = f"{indent}{key}: {value}{newline}"
    return f"{text[: parsed.end]}{addition}{text[parsed.end :]}"


def _remove(text: str, parsed: Frontmatter, entry: Entry) -> str:
    if parsed.inline:
        return text[: text.rfind(",", 0, entry.key_start)] + text[entry.value_end :]
    start = text.rfind("\n", 0, entry.key_start) + 1
    return text[:start] + text[text.index("\n", entry.value_end) + 1 :]


def _parsed(text: str) -> Frontmatter:
    parsed = frontmatter.parse(text)
    if parsed is None or not parsed.entries:
        raise BadInput("it has no frontmatter any more; restore the lines between ---")
    return parsed


def _check(before: Frontmatter, after: Frontmatter, meant: Mapping[str, Any]) -> None:
    def filled(values: Mapping[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in values.items() if value is not None}

    if filled(after.values) != filled({**before.values, **meant}) or after.body != before.body:
        raise BadInput("a patch would change other values too (a YAML anchor?); edit it by hand")
