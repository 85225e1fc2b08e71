"""The settings, with their types, limits and defaults."""

import os
from dataclasses import field
from datetime import date
from pathlib import Path
from typing import Annotated, Any, ClassVar, NamedTuple

from fenris.core.figures import MB
from fenris.core.problems import BadInput, Problem
from fenris.core.records import Record
from fenris.drives.rules.regime import REGIME_CAP_DAYS

SETTINGS_LIMIT = MB
TABLES = ("trades", "hypotheses", "predictions", "verdicts", "prices")
MOST_DAYS = 36_500
NO_SUCH_TABLE = f"there is no such table; use one of {', '.join(TABLES)}"
MEANINGS = ("open", "acted", "acted_modified", "skipped", "dismissed")
NO_SUCH_MEANING = f"it should be one of {', '.join(MEANINGS)}; correct it"

Place = tuple[str | int, ...]


class _Checked(Record):
    """pydantic checks these classes, but is imported only when there is a file to check."""

    __pydantic_config__: ClassVar[dict[str, object]] = {"extra": "forbid", "allow_inf_nan": False}


class _Limits:
    """pydantic's constraints on a type, and what to say when a value breaks them."""

    def __init__(self, cause: str, **constraints: int | str) -> None:
        self._cause, self._constraints = cause, constraints

    def __get_pydantic_core_schema__(self, source: type, handler: Any) -> object:
        from pydantic_core.core_schema import chain_schema, custom_error_schema

        limited = handler(source) | self._constraints
        explained = custom_error_schema(limited, "limits", custom_error_message=self._cause)
        return chain_schema([handler(source), explained])


Days = Annotated[
    int, _Limits(f"it should be from 1 to {MOST_DAYS:,} days; correct it", ge=1, le=MOST_DAYS)
]
Seconds = Annotated[float, _Limits("it should be from 1 to 60 seconds; correct it", ge=1, le=60)]
Weight = Annotated[float, _Limits("a weight is zero or more; correct it", ge=0)]
StatusMeaning = Annotated[str, _Limits(NO_SUCH_MEANING, pattern=f"^({'|'.join(MEANINGS)})$")]
TableName = Annotated[str, _Limits(NO_SUCH_TABLE, pattern=f"^({'|'.join(TABLES)})$")]


class DriveSettings(_Checked):
    sample: bool = True
    live_seconds: Seconds = 2
    regime_cap_days: Days = REGIME_CAP_DAYS
    export_to: str | None = None
    prometheus: str | None = None
    units: dict[str, Any] = field(default_factory=dict)  # checked in `_conflicts`

    @property
    def unit_sizes(self) -> dict[str, int]:
        """In bytes, by serial or model."""
        return {name: _unit_size(unit) for name, unit in self.units.items()}


def _unit_size(unit: object) -> int:
    """0 if it is no size."""
    from fenris.core.numbers import parse_size

    try:
        return parse_size(str(unit))
    except BadInput:
        return 0


class DoorSettings(_Checked):
    path: str | None = None
    database: str | None = None
    table: str = "recommendations"
    match: dict[str, str | int | bool] = field(default_factory=dict)
    exclude: dict[str, str | list[str]] = field(default_factory=dict)
    window_days: Days | None = None
    read_only: bool = False
    weights: dict[str, Weight] = field(default_factory=dict)
    corpus: str | None = None
    subfolders: bool | None = None  # while it is unset, recs that lie in one get a notice
    statuses: dict[str, StatusMeaning] = field(default_factory=dict)


class TableSettings(_Checked):
    """With neither source, it stands for settings that are wrong."""

    path: str | None = None
    database: str | None = None
    table: str | None = None
    columns: dict[str, str] = field(default_factory=dict)  # ours = "theirs"


class AlertSettings(_Checked):
    notify: list[str] = field(default_factory=list)


class DriftSettings(_Checked):
    door: str = "finance"
    model: str = "Xenova/all-MiniLM-L6-v2"


class LiftSettings(_Checked):
    cutoff: date | None = None
    lookback_days: Days | None = None


class Settings(_Checked):
    theme: str | None = None
    demo: bool = False
    drives: DriveSettings = field(default_factory=DriveSettings)
    doors: dict[str, DoorSettings] = field(default_factory=dict)
    tables: dict[TableName, TableSettings] = field(default_factory=dict)
    alerts: AlertSettings = field(default_factory=AlertSettings)
    drift: DriftSettings = field(default_factory=DriftSettings)
    lift: LiftSettings = field(default_factory=LiftSettings)
    keys: dict[str, str] = field(default_factory=dict)

    @property
    def has_databases(self) -> bool:
        doors, tables = self.doors.values(), self.tables.values()
        return any(door.database for door in doors) or any(table.database for table in tables)


class Loaded(NamedTuple):
    settings: Settings
    problems: tuple[Problem, ...] = ()
    broken: bool = False  # nothing in it could be read, so what is read-only is unknown
    notices: tuple[str, ...] = ()
    is_secret: bool = False  # so it must not go to disk


def resolve(path: str, base: Path) -> Path:
    return Path(os.path.normpath(base / os.path.expanduser(path.replace("\0", ""))))


def is_door_name(name: str) -> bool:
    return name.isprintable() and "/" not in name and name[:1] not in ("", ".")
