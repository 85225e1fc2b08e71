"""Finding the one thing that a user's words mean."""

from collections.abc import Callable, Iterable, Sequence

from fenris.core.problems import FenrisError
from fenris.core.result import T
from fenris.core.text import quoted

CANDIDATES_NAMED = 6


def only(
    items: Sequence[T],
    tests: Sequence[Callable[[T], bool]],
    typed: str,
    noun: str,
    name: Callable[[T], str],
    hint: str,
) -> T:
    """The one item that passes the strictest test that any passes."""
    for test in tests:
        found = [item for item in items if typed and test(item)]
        if len(found) == 1:
            return found[0]
        if found:
            choices = listed_names(map(name, found))
            raise FenrisError(f"{quoted(typed)} fits {len(found)} {noun}s; say which: {choices}")
    raise FenrisError(f"there is no {noun} {quoted(typed)}; {hint}")


def known_names(noun: str, names: Iterable[str], otherwise: str) -> str:
    listed = listed_names(names)
    return f"the {noun} are {listed}" if listed else f"there are no {noun} yet: {otherwise}"


def listed_names(names: Iterable[str]) -> str:
    ordered = sorted(names)
    more = ", …" if len(ordered) > CANDIDATES_NAMED else ""
    return ", ".join(ordered[:CANDIDATES_NAMED]) + more
