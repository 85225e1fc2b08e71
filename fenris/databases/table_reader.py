"""Reading a table, from wherever the settings say that it is."""

import os
from collections.abc import Sequence
from pathlib import Path

from fenris.core.context import Context, DatabaseResult
from fenris.core.decoding import stamp
from fenris.core.file_names import is_secondary
from fenris.core.problems import FenrisError
from fenris.core.result import Result, T, combined, problem_in
from fenris.databases.table_format import TableFormat
from fenris.databases.table_location import WrongSettings, locate, table_key
from fenris.tables.table import Table


def read_table(context: Context, table: TableFormat[T]) -> Result[T | None]:
    missing = Result(None, unreadable=table.alert_subjects)
    try:
        location = locate(context.workspace, context.settings, table, context.table_files)
    except WrongSettings:
        return missing
    except FenrisError as error:
        return combined(missing.value, [context.bad_setting(str(error)), missing])
    if location.database:
        answer: DatabaseResult[Result[T]] = context.database_result(table_key(location))
        outage = context.database_error(answer, f"tables.{table.name}", "its figures are left out")
        if answer.value:
            return answer.value
        return combined(None, [outage, missing])
    path = location.paths[0]
    if not os.path.lexists(path):
        if table.name not in context.settings.tables:
            return Result(None)
        fault = f"tables.{table.name}.path: there is no file {path}; make it, or correct the path"
        return combined(missing.value, [context.bad_setting(fault), missing])
    found = read_file(context, location.format, location.paths)
    # `script > file` empties it first, which is not the end of an alert's condition.
    return combined(found.value, [found, missing]) if _is_blank(path) else found


def read_file(
    context: Context, table: TableFormat[T], paths: Sequence[Path], depends_on: object = None
) -> Result[T]:
    """`paths` are the files that share one stem. The first counts."""
    path = paths[0]
    theirs = tuple(column.mapped_to for column in table.columns)
    found = context.memo.parsed(
        f"{table.name}:{path}",
        (stamp(path), theirs, depends_on),
        lambda: table.parse(Table.read(path, table.columns, table.layout)),
    )
    return combined(found.value, [found, *passed_over(paths)])


def passed_over(paths: Sequence[Path]) -> list[Result[None]]:
    first, *others = paths
    message = f"{first.name} has the same name and is read instead; keep one of them"
    # A workbook or an archive is often kept on purpose, beside the text that was saved from it.
    return [
        Result(None, notices=(f"{path}: {message}",))
        if is_secondary(path) and not is_secondary(first)
        else problem_in(path, message)
        for path in others
    ]


def _is_blank(path: Path) -> bool:
    try:
        return path.stat().st_size == 0
    except OSError:
        return True
