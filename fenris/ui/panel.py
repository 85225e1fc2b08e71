"""A panel, and the items in it that can be selected, opened and acted on."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fenris.core.records import Record
from fenris.core.workspace import Workspace
from fenris.drives.section import Report
from fenris.ui.document import Block, Line, Page


class SelectionState(NamedTuple):
    """What the user goes by in pressing a key on an item. Figures that move are no part of it."""

    name: str
    substance: object = None


class Item(Record, ABC):
    """Equal items draw alike, so only changed ones repaint.

    An open detail outlives its Report, so `page` and `actions` find their subject again.
    """

    @property
    @abstractmethod
    def key(self) -> str:
        """What the selection follows from one Report to the next."""

    @abstractmethod
    def lines(self, width: int, expanded: bool) -> Iterable[Line]: ...

    def page(self, workspace: Workspace, report: Report) -> Page | None:
        """Its detail, which may be slow to read. None once its subject has gone."""
        return None

    def opens(self, report: Report) -> "Item":
        """Whose detail `enter` shows."""
        return self

    def explain(self, report: Report) -> Sequence[Block]:
        """What its words and figures mean, for `?`."""
        return ()

    def actions(self, report: Report) -> Sequence[str]:
        """The names of the keys that act on it."""
        return ()

    def gist(self, report: Report) -> SelectionState | None:
        """None once its subject has gone, or if no key changes anything through it."""
        return None

    def copyable(self, report: Report) -> Sequence[str]:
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
