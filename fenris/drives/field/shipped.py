"""The tables that ship with Fenris. Each lies beside its module, and opens with its credit."""

import csv
from collections.abc import Iterator
from functools import cache
from pathlib import Path


@cache
def lines(module_file: str) -> list[str]:
    text = Path(module_file).with_suffix(".csv").read_text(encoding="utf-8")
    return [line for line in text.splitlines() if not line.startswith("#")]


def rows(module_file: str) -> Iterator[dict[str, str]]:
    return csv.DictReader(lines(module_file))
