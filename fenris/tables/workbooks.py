"""A workbook's sheet as comma-separated text, whose lines are numbered as its rows are."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from fenris.core.dates import is_serial
from fenris.core.problems import BadInput
from fenris.core.text import one_line, quoted, some, word
from fenris.tables.workbook_xml import (
    DAMAGED,
    STRAY_CELL,
    UNCALCULATED,
    counts_from_1904,
    number_text,
    spelt_out,
)

SHEET_NAME_LENGTH = 31
BINARY = (
    "in this format, a cell with an error reads as empty, and 11% as 0.11; "
    "save it as .xlsx to have them told apart"
)
FROM_1904 = (
    "its dates count from 1904, so a date that shows as a plain number is read four years early; "
    "if it has any, format them as dates"
)

_ERROR = re.compile(r"#(?:N/A|[A-Z/0_]+[!?])")
# Given bytes and no file name, calamine takes an encrypted workbook for an unknown format.
ENCRYPTION_MARKS = (
    "EncryptedPackage\0".encode("utf_16_le"),  # the one stream of an .xlsx or .xlsb
    rb"<manifest:encryption-data\b",  # in the manifest of an .ods
    # In an .xls, a FilePass record follows the first record, or a WriteProtect after that.
    rb"\x09\x08\x10\x00\x00\x06\x05\x00.{12}(?:\x86\x00\x00\x00)?\x2f\x00",
)


class Sheet(NamedTuple):
    name: str
    is_visible: bool
    text: str
    faults: dict[str, str]  # what stands in place of a value, by the cell's address


def sheet_text(
    data: bytes, stem: str, fits: Callable[[str], bool], limit: int
) -> tuple[str, list[str]]:
    """The sheet that fits, and notices of what was not read."""
    spelt = spelt_out(data, limit)
    if any(re.search(mark, spelt or data, re.DOTALL) for mark in ENCRYPTION_MARKS):
        raise BadInput("the workbook has a password; save a copy without one")
    sheets = [sheet for sheet in _sheets(spelt or data) if sheet.text.strip(',"\n')]
    if not sheets:
        return "", []
    fitting = [sheet for sheet in sheets if _is_fit(sheet, fits)]
    taken = _chosen(fitting, stem[:SHEET_NAME_LENGTH]) if fitting else sheets[0]
    notices = list(_fault_notices(taken))
    if spelt and counts_from_1904(spelt) and any(map(is_serial, re.split("[,\n]", taken.text))):
        notices.append(FROM_1904)
    if others := [quoted(sheet.name) for sheet in sheets if sheet is not taken]:
        why = "" if fitting else "; none of them is headed as it should be"
        notices.append(f"the sheet {quoted(taken.name)} is read, and not {some(others)}{why}")
    return taken.text, notices if spelt else [*notices, BINARY]


def _is_fit(sheet: Sheet, fits: Callable[[str], bool]) -> bool:
    try:
        return fits(sheet.text)
    except BadInput:
        return False


def _chosen(fitting: Sequence[Sheet], stem: str) -> Sheet:
    named = [sheet for sheet in fitting if word(sheet.name) == word(stem)]
    best = named or [sheet for sheet in fitting if sheet.is_visible] or fitting
    if len(best) > 1:
        names = some([quoted(sheet.name) for sheet in best])
        remedy = f"put the rows in one sheet, or name the one to read {quoted(stem)}"
        raise BadInput(f"the sheets {names} could each be the table; {remedy}")
    return best[0]


def _sheets(data: bytes) -> Iterator[Sheet]:
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            for about in book.sheets_metadata:
                if about.typ == SheetTypeEnum.WorkSheet:
                    rows = book.get_sheet_by_name(about.name).to_python(skip_empty_area=False)
                    yield _sheet(about.name, about.visible == SheetVisibleEnum.Visible, rows)
    except BaseException as error:
        # A panic in calamine is no Exception, and its class can't be imported.
        is_panic = type(error).__name__ == "PanicException"
        if not is_panic and not isinstance(error, CalamineError | OSError | ValueError):
            raise
        raise BadInput(STRAY_CELL if "Cell limit" in str(error) else DAMAGED) from error


def _sheet(name: str, is_visible: bool, rows: Sequence[Sequence[object]]) -> Sheet:
    out, faults = io.StringIO(), {}
    writer = csv.writer(out, lineterminator="\n")
    for number, row in enumerate(rows, 1):
        cells = [_cell(value) for value in row]
        writer.writerow(cells)
        for column, cell in enumerate(cells):
            if cell.startswith("#") and _ERROR.fullmatch(cell):
                faults[f"{_letters(column)}{number}"] = cell
    return Sheet(name, is_visible, out.getvalue(), faults)


def _cell(value: object) -> str:
    if isinstance(value, str):
        return one_line(value)
    if isinstance(value, bool):
        return str(value).lower()
    return number_text(value) if isinstance(value, float) else str(value)  # dates come out as ISO


def _letters(column: int) -> str:
    before, last = divmod(column, 26)
    return (_letters(before - 1) if before else "") + chr(ord("A") + last)


def _fault_notices(sheet: Sheet) -> Iterator[str]:
    if errors := [f"{at} ({cell})" for at, cell in sheet.faults.items() if cell != UNCALCULATED]:
        yield f"an error stands in place of a value in {some(errors)}; mend the formula"
    if formulas := [at for at, cell in sheet.faults.items() if cell == UNCALCULATED]:
        remedy = "open the workbook in a spreadsheet, recalculate it and save it"
        yield f"no value is stored for the formula in {some(formulas)}; {remedy}"
