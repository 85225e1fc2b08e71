"""The Report: all that the screen, the text and the JSON are made from, in sections."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple, TypeVar

from fenris.core.conditions import NOTHING_UNREADABLE, Condition, Unreadable
from fenris.core.problems import Problem
from fenris.core.settings import Settings

S = TypeVar("S", bound="Section")


class Basis(NamedTuple):
    """What all sections of one Report were read under."""

    root: str
    settings: Settings
    settings_broken: bool
    as_of: bool  # --now has chosen the moment


@dataclass(frozen=True, kw_only=True)
class Section:
    """One subject's part of a Report. The subject adds its fields, and sees nothing else."""

    basis: Basis
    now: datetime = field(compare=False)
    conditions: tuple[Condition, ...] = ()  # those that it raises
    # The Reader fills in the rest. These three are its own, and those of the sections before it.
    problems: tuple[Problem, ...] = ()
    notices: tuple[str, ...] = ()
    unreadable: Unreadable = NOTHING_UNREADABLE
    annexes: tuple[Any, ...] = ()  # what later subjects add to its pages

    @property
    def root(self) -> str:
        return self.basis.root

    @property
    def settings(self) -> Settings:
        return self.basis.settings

    @property
    def settings_broken(self) -> bool:
        return self.basis.settings_broken

    @property
    def as_of(self) -> bool:
        return self.basis.as_of


@dataclass(frozen=True, kw_only=True)
class Report(Section):
    """Every section, with the problems and notices of them all."""

    sections: Mapping[str, Section]  # by the subject's package
    valid_until: datetime = field(compare=False)
    accounts: tuple[Any, ...] = ()  # what became of the columns and rows of each table

    def __getitem__(self, kind: type[S]) -> S:
        """Return the section of that class. The Report itself is the section of no subject."""
        return next(each for each in (self, *self.sections.values()) if isinstance(each, kind))

    def says_the_same(self, other: "Report") -> bool:
        return self == other and self.now.date() == other.now.date()
