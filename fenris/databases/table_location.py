"""Where a table is, and what its columns are called there: the same for readers and writers."""

from collections.abc import Mapping
from pathlib import Path
from typing import Generic, NamedTuple

from fenris.core.problems import BadInput, FenrisError
from fenris.core.result import T, T_co
from fenris.core.settings import Settings, resolve
from fenris.core.workspace import Workspace
from fenris.databases.table_format import TableFormat
from fenris.tables.columns import mapped


class Location(NamedTuple, Generic[T_co]):
    """Either `paths` or `database` is set."""

    format: TableFormat[T_co]  # each of its columns has the user's own `heading`
    paths: tuple[Path, ...] = ()  # files that share a stem; the first counts, and may not exist
    database: str | None = None  # as the settings have it, so perhaps `env:NAME`
    tables: tuple[str, ...] = ()  # in the database, the first of these that exists counts


def locate(
    workspace: Workspace,
    settings: Settings,
    table: TableFormat[T],
    own_files: Mapping[str, list[Path]] | None = None,
) -> Location[T]:
    """Raises if the table's settings are wrong, so that nothing goes to or comes from a wrong
    place. `own_files` is `workspace.tables()`, for a caller that has it already."""
    source = settings.tables.get(table.name)
    if source is None:
        files = workspace.tables() if own_files is None else own_files
        return Location(table, tuple(files.get(table.name, [workspace.root / f"{table.name}.csv"])))
    try:
        table = table._replace(columns=mapped(table.columns, source.columns))
    except BadInput as error:
        raise FenrisError(f"tables.{table.name}.columns: {error}") from error
    if source.path:
        return Location(table, (resolve(source.path, workspace.root),))
    if source.database:
        names = (source.table,) if source.table else (table.name, *table.other_names)
        return Location(table, database=source.database, tables=names)
    raise WrongSettings(f"tables.{table.name} is wrong in {workspace.settings_file}; mend it first")


class WrongSettings(FenrisError):
    """Loading the settings has already said what is wrong with them."""


def table_key(location: Location[object]) -> str:
    theirs = [column.heading for column in location.format.columns]
    return repr((location.format.name, location.database, location.tables, theirs))
