"""Saying what a stored value looks like. A shape is a test that any value may be put to."""

import json
import math
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from datetime import datetime
from typing import Any

Shape = Callable[[Any], bool]

_UNDECODED = re.compile("[\udc80-\udcff]")  # what a byte that is not UTF-8 is read as


def anything(value: Any) -> bool:
    return True


def whole(value: Any) -> bool:
    return type(value) is int


def number(value: Any) -> bool:
    return type(value) is int or (type(value) is float and math.isfinite(value))


def string(value: Any) -> bool:
    """Within JSON, whose escapes can hold any file's name."""
    return type(value) is str


def text(value: Any) -> bool:
    return type(value) is str and (value.isascii() or not _UNDECODED.search(value))


def iso_time(value: Any) -> bool:
    try:
        return datetime.fromisoformat(value).tzinfo is not None
    except (TypeError, ValueError):
        return False


def between(low: int, high: int) -> Shape:
    return lambda value: type(value) is int and low <= value <= high


def matching(pattern: str) -> Shape:
    match = re.compile(pattern).fullmatch
    return lambda value: type(value) is str and match(value) is not None


def one_of(choices: Iterable[object]) -> Shape:
    return tuple(choices).__contains__


def optional(shape: Shape) -> Shape:
    return lambda value: value is None or shape(value)


def either(*shapes: Shape) -> Shape:
    return lambda value: any(shape(value) for shape in shapes)


def list_of(item: Shape) -> Shape:
    return lambda value: type(value) is list and all(map(item, value))


def sequence(*items: Shape, at_least: int | None = None) -> Shape:
    """A list with a shape for each place. Older releases stored some of them shorter."""
    lengths = range(len(items) if at_least is None else at_least, len(items) + 1)
    return lambda value: (
        type(value) is list
        and len(value) in lengths
        and all(shape(item) for shape, item in zip(items, value, strict=False))
    )


def map_of(item: Shape, key: Shape = string) -> Shape:
    return lambda value: (
        type(value) is dict and all(map(key, value)) and all(map(item, value.values()))
    )


def record(shapes: Mapping[str, Shape], may_lack: Collection[str] = ()) -> Shape:
    """An object with these keys and no others."""
    needed = shapes.keys() - may_lack
    return lambda value: (
        type(value) is dict
        and needed <= value.keys() <= shapes.keys()
        and all(shapes[key](item) for key, item in value.items())
    )


def as_json(shape: Shape) -> Shape:
    def fits(value: Any) -> bool:
        try:
            return text(value) and shape(json.loads(value))
        except ValueError:
            return False

    return fits
