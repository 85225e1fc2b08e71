"""What other apps' databases held when last asked. A Report never waits for them."""

from typing import TYPE_CHECKING, Any, Generic, NamedTuple

from fenris.core.result import Result, T, T_co
from fenris.core.settings import DoorSettings
from fenris.core.workspace import DoorSpec

if TYPE_CHECKING:
    from fenris.databases.table_location import Location
    from fenris.recs.rows.rows import Rows
    from fenris.recs.rules.merge import Agreement

STATUS_SECONDS = 3.0
PATIENT_SECONDS = 20.0


class DoorRows(NamedTuple):
    rows: "Rows"
    agreed: "dict[str, Agreement]"  # as they were before the rows were read


class DatabaseResult(NamedTuple, Generic[T_co]):
    """It has neither a value nor an error until the database has been asked."""

    value: T_co | None = None
    error: str | None = None
    may_pass: bool = False  # the error may go away by itself; any other needs the user


class DatabaseResults:
    def __init__(self) -> None:
        # A key holds its settings, so that nothing answers for those that have changed since.
        self.by_key: dict[str, DatabaseResult[Any]] = {}

    def door(self, spec: DoorSpec) -> DatabaseResult[DoorRows]:
        return self.by_key.get(door_key(spec.name, spec.settings), DatabaseResult())

    def table(self, location: "Location[T]") -> DatabaseResult[Result[T]]:
        return self.by_key.get(table_key(location), DatabaseResult())


def door_key(name: str, settings: DoorSettings) -> str:
    return repr((name, settings))


def table_key(location: "Location[object]") -> str:
    theirs = [column.heading for column in location.format.columns]
    return repr((location.format.name, location.database, location.tables, theirs))
