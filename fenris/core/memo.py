"""Doing work once: sections are kept in memory, and parsed inputs on disk as well."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple, cast

from fenris.core.cache import CacheFile
from fenris.core.result import T
from fenris.core.times import NEVER


class _Built(NamedTuple):
    inputs: object
    value: object
    built_at: datetime
    valid_until: datetime


@dataclass
class _Input:
    value: Any
    unsaved_changes: int = 0
    is_worth_caching: bool = False


class _Parsed(NamedTuple):
    fingerprint: object
    content: object


class Memo:
    """What a Reader remembers from one Report to the next."""

    def __init__(self, cache: CacheFile) -> None:
        self._cache = cache
        self._sections: dict[Hashable, _Built] = {}
        self._inputs: dict[str, _Input] = {}
        self._used: set[Hashable] = set()

    def section(
        self,
        key: Hashable,
        inputs: object,
        now: datetime,
        build: Callable[[], T],
        valid_until: Callable[[T], datetime] | None = None,
    ) -> T:
        """Return the value last built for this key, unless its inputs have changed or its time has
        passed. A rebuilt value that equals the old one keeps the old one's identity."""
        self._used.add(key)
        old = self._sections.get(key)
        if old and old.inputs == inputs:
            # So that the next comparison is one of identity.
            self._sections[key] = old._replace(inputs=inputs)
            if valid_until is None or old.built_at <= now < old.valid_until:
                return cast(T, old.value)
        value = build()
        if old and old.value == value:
            value = old.value
        expiry = valid_until(value) if valid_until else NEVER
        self._sections[key] = _Built(inputs, value, now, expiry)
        return value

    def incremental(
        self, key: str, advance: Callable[[T | None], tuple[T, int]], changes_worth_caching: int
    ) -> T:
        """Return an input that `advance` brings up to date from its last value. `advance` also
        counts the changes, and enough of them make the input worth caching again."""
        known = self._input(key)
        value, changes = advance(known.value)
        known.unsaved_changes += changes
        needed = 1 if known.value is None else changes_worth_caching
        known.is_worth_caching |= known.unsaved_changes >= needed
        known.value = value
        return value

    def parsed(
        self,
        key: str,
        fingerprint: object,
        parse: Callable[[], T],
        is_secret: Callable[[T], bool] = lambda _: False,
    ) -> T:
        """Return an input, which is parsed again only when its fingerprint changes. A secret is
        never cached on disk."""
        known = self._input(key)
        if known.value is None or known.value.fingerprint != fingerprint:
            content = parse()
            known.value = _Parsed(fingerprint, content)
            known.is_worth_caching = not is_secret(content)
        return cast(T, known.value.content)

    def keep(self, key: str) -> None:
        """Hold on to an input that this Report may not need to ask for."""
        self._used.add(key)

    def finish(self) -> datetime:
        """Forget what this Report did not use, and return when time alone will change the
        Report."""
        self._sections = {k: v for k, v in self._sections.items() if k in self._used}
        self._inputs = {k: v for k, v in self._inputs.items() if k in self._used}
        self._used = set()
        return min((section.valid_until for section in self._sections.values()), default=NEVER)

    def take_unsaved(self) -> dict[str, object]:
        """Return the inputs that are worth caching. They are not returned again until they
        change."""
        due = {key: known.value for key, known in self._inputs.items() if known.is_worth_caching}
        self._inputs |= {key: _Input(value) for key, value in due.items()}
        return due

    def _input(self, key: str) -> _Input:
        self.keep(key)
        if key not in self._inputs:
            self._inputs[key] = _Input(self._cache.load(key))
        return self._inputs[key]
