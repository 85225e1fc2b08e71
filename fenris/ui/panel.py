"""A panel, and the items in it that can be selected, opened and acted on."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from fenris.core.report import Section
from fenris.core.workspace import Workspace
from fenris.ui.document import Block, Line, Page


class SelectionState(NamedTuple):
    """What the user relies on when pressing a key on an item. Figures that keep moving are left
    out."""

    name: str
    substance: object = None


@dataclass(frozen=True)
class Item(ABC):
    """One entry of a list. Equal items draw alike, so only changed ones are repainted.

    An open detail outlives its Report, so each method that takes a `section` is given the newest
    one of the class `reads`, and finds the item's data in it again.
    """

    reads: ClassVar[type[Section]]

    @property
    @abstractmethod
    def key(self) -> str:
        """The identity that the selection follows from one Report to the next."""

    @abstractmethod
    def lines(self, width: int, expanded: bool) -> Iterable[Line]: ...

    def page(self, workspace: Workspace, section: Any) -> Page | None:
        """Return the detail, which may be slow to read, or None once the item has gone."""
        return None

    def opens(self, section: Any) -> "Item":
        """Return the item whose detail `enter` shows."""
        return self

    def explain(self, section: Any) -> Sequence[Block]:
        """Return what the item's words and figures mean, for `?`."""
        return ()

    def actions(self, section: Any) -> Sequence[str]:
        """Return the names of the keys that act on the item."""
        return ()

    def selection_state(self, section: Any) -> SelectionState | None:
        """Return what a key on the item relies on, or None if the item has gone or no key changes
        it."""
        return None

    def copyable(self, section: Any) -> Sequence[str]:
        """Return the item's paths and suggested commands, each ready to be pasted into a shell."""
        return ()

    def search_text(self) -> str:
        return ""


class Panel(NamedTuple):
    """A titled list of items."""

    title: str
    items: Sequence[Item]
    hint: str = ""  # how to feed it, for when it has no items


class ListPage(NamedTuple):
    """A list that fills the screen."""

    title: str
    above: Sequence[Block]
    items: Sequence[Item]
    actions: Sequence[str] = ()  # the keys that work whatever is selected
