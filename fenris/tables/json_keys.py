"""JSON objects as records. Each names its own columns, but a key means the same in all."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from fenris.core.problems import BadInput
from fenris.tables import cells
from fenris.tables.bodies import WHOLE_ROW
from fenris.tables.completion import Completion
from fenris.tables.matching import ColumnHeading, Matcher

# Keys that are data, such as ids, could be millions.
UNKNOWN_KEYS_LISTED = 200

Objects = Iterable[tuple[int | None, Mapping[str, Any] | BadInput]]


class JsonKeys:
    def __init__(self, matcher: Matcher, objects: Callable[[], Objects]) -> None:
        self.headings: list[ColumnHeading] = []  # those met so far
        self._matcher, self._objects = matcher, objects
        self._columns: dict[str, str | None] = {}
        self._completion = Completion((), ())
        self._has_met_all = False

    def records(self) -> Iterator[tuple[int | None, dict[str, Any] | BadInput]]:
        columns = self._columns
        for line, found in self._objects():
            if isinstance(found, BadInput):
                yield line, found
                continue
            if not self._has_met_all and not found.keys() <= columns.keys():
                self._meet(found)
            record = {
                # A vector's hundreds of numbers are cells already.
                name: value if isinstance(value, list) else cells.from_python(value)
                for key, value in found.items()
                if (name := columns.get(key))
            }
            self._completion.apply(record)
            record[WHOLE_ROW] = found
            yield line, record

    def _meet(self, new: Iterable[str]) -> None:
        """The whole file is searched only for a key whose meaning depends on the others."""
        keys = dict.fromkeys((*self._columns, *new))
        if len(keys) > UNKNOWN_KEYS_LISTED or not all(map(self._matcher.is_plain, new)):
            keys, self._has_met_all = self._all_keys(), True
        self.headings[:] = self._matcher.match(list(keys))
        self._columns.update((heading.text, heading.column) for heading in self.headings)
        self._completion = Completion(self.headings, self._matcher.columns)

    def _all_keys(self) -> dict[str, None]:
        keys: dict[str, None] = {}
        for _, found in self._objects():
            for key in () if isinstance(found, BadInput) else found:
                if len(keys) < UNKNOWN_KEYS_LISTED or self._matcher.named_in([key]):
                    keys[key] = None
        return keys
