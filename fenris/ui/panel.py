"""A panel, and the items in it that can be selected, opened and acted on."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from fenris.core.report import Section
from fenris.core.workspace import Workspace
from fenris.ui.document import Block, Line, Page


class SelectionState(NamedTuple):
    """What the user goes by in pressing a key on an item. Figures that move are no part of it."""

    name: str
    substance: object = None


@dataclass(frozen=True)
class Item(ABC):
    """Equal items draw alike, so only changed ones repaint.

    An open detail outlives its Report, so `page` and `actions` find their subject again.
    Each method that takes a `section` is given the newest one of the class `reads`.
    """

    reads: ClassVar[type[Section]]

    @property
    @abstractmethod
    def key(self) -> str:
        """What the selection follows from one Report to the next."""

    @abstractmethod
    def lines(self, width: int, expanded: bool) -> Iterable[Line]: ...

    def page(self, workspace: Workspace, section: Any) -> Page | None:
        """Its detail, which may be slow to read. None once its subject has gone."""
        return None

    def opens(self, section: Any) -> "Item":
        """Whose detail `enter` shows."""
        return self

    def explain(self, section: Any) -> Sequence[Block]:
        """What its words and figures mean, for `?`."""
        return ()

    def actions(self, section: Any) -> Sequence[str]:
        """The names of the keys that act on it."""
        return ()

    def gist(self, section: Any) -> SelectionState | None:
        """None once its subject has gone, or if no key changes anything through it."""
        return None

    def copyable(self, section: Any) -> Sequence[str]:
        """Its paths and suggested commands, each ready to be pasted into a shell."""
        return ()

    def search_text(self) -> str:
        return ""


class Panel(NamedTuple):
    title: str
    items: Sequence[Item]
    hint: str = ""  # how to feed it, for when it has no items


class ListPage(NamedTuple):
    """A list that fills the screen."""

    title: str
    above: Sequence[Block]
    items: Sequence[Item]
    actions: Sequence[str] = ()  # the keys that work whatever is selected
