"""Making a zipped workbook ready for calamine, which has no limit on what it unpacks, gives an
error or an uncalculated formula as an empty cell, and 11% as 0.11. Such cells become text."""

import io
import re
import zipfile
import zlib
from collections.abc import Container, Sequence
from decimal import Decimal
from functools import partial
from xml.etree import ElementTree

from fenris.core.figures import size
from fenris.core.problems import BadInput

UNCALCULATED = "#UNCALCULATED!"
DAMAGED = "a workbook that is damaged or cut short; open it in a spreadsheet and save it again"
STRAY_CELL = (
    "a sheet spans too many cells; delete the rows and columns beyond the table "
    "(Ctrl+End goes to the last cell), or split it"
)
BYTES_A_CELL = 32  # calamine holds every cell up to the farthest, empty or not
BUILT_IN_PERCENTAGES = ("9", "10")  # 0% and 0.00%

_FROM_1904 = re.compile(rb"""\bdate1904=["'](?:1|true)""")
# An atomic group, since Python before 3.11.5 gets a possessive one, `(...)*+`, wrong.
_CELL = re.compile(
    rb"<(?P<ns>(?:\w+:)?)c(?P<attributes>\s[^<>]*)?(?<!/)>"
    rb"(?P<body>(?>(?:[^<]++|<(?!/?(?P=ns)c\b))*))</(?P=ns)c>"
)
_ADDRESS = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Z]{1,3})(\d{1,9})["'][^<>]*(?<!/)>""")
_ATTRIBUTE = re.compile(rb"""([\w:-]+)=["']([^"']*)["']""")
_VALUE = re.compile(rb"<(?:\w+:)?v>([^<]+)<")
_FORMULA = re.compile(rb"<(?:\w+:)?f[\s/>]")
_SHARED_START = re.compile(rb"<(?:\w+:)?si[\s/>]")
_SHARED_USE = re.compile(rb"""\bt=["']s["'][^<>]*>\s*<(?:\w+:)?v>(\d{1,9})<""")
_COULD_BE_GROUPED = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
_LITERAL = re.compile(r'"[^"]*"|[\\_*].')  # in a number format
_ODS_PERCENTAGE = re.compile(rb' office:value-type="percentage" office:value="([^"]+)"')
_ODS_ERROR = re.compile(rb'(?<=<table:table-cell)[^<>]* calcext:value-type="error"[^<>]*')
_ODS_VALUE = re.compile(rb' (?:office|calcext):(?:value-type|value|string-value)="[^"]*"')
_ODS_TEXT = b' office:value-type="string" office:string-value="%b"'


def spelt_out(data: bytes, limit: int) -> bytes | None:
    """None for a workbook whose cells are not XML."""
    if not data.startswith(b"PK"):
        return None
    try:
        parts = _parts(data, limit)
        if "xl/workbook.bin" in parts:
            return None
        parts |= _ods_sheets(parts) if "content.xml" in parts else _xlsx_sheets(parts, limit)
    except (
        *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
        *(ElementTree.ParseError, ValueError, ArithmeticError, LookupError),
    ) as error:
        raise BadInput(DAMAGED) from error
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, part in parts.items():
            archive.writestr(zipfile.ZipInfo(name), part)
    return out.getvalue()


def counts_from_1904(spelt: bytes) -> bool:
    """As Excel for the Mac once did. What is spelt out is not compressed, so it can be searched."""
    return _FROM_1904.search(spelt) is not None


def _parts(data: bytes, limit: int) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
        _check_size(sum(member.file_size for member in members), limit)
        if any(member.compress_type > zipfile.ZIP_DEFLATED for member in members):
            raise BadInput(DAMAGED)
        # Asking for no more than its stated size holds a deflated member to that.
        return {each.filename: archive.open(each).read(each.file_size + 1) for each in members}


def _check_size(unpacked: int, limit: int) -> None:
    if unpacked > limit:
        raise BadInput(f"unpacked, it is over the limit of {size(limit)}; split it")


def _ods_sheets(parts: dict[str, bytes]) -> dict[str, bytes]:
    content = parts["content.xml"]
    content = _ODS_PERCENTAGE.sub(lambda cell: _ODS_TEXT % _percentage(cell[1]), content)
    error = _ODS_TEXT % b"#ERROR!"
    content = _ODS_ERROR.sub(lambda tag: error + _ODS_VALUE.sub(b"", tag[0]), content)
    return {"content.xml": content}


def _xlsx_sheets(parts: dict[str, bytes], limit: int) -> dict[str, bytes]:
    sheets = {name: part for name, part in parts.items() if name.startswith("xl/worksheets/")}
    if sum(map(_cells_spanned, sheets.values())) * BYTES_A_CELL > limit:
        raise BadInput(STRAY_CELL)
    lengths = list(map(len, _SHARED_START.split(parts.get("xl/sharedStrings.xml", b""))[1:]))
    _check_size(sum(_shared_size(sheet, lengths) for sheet in sheets.values()), limit)
    # A program that writes formulas and can't work them out stores 0, and asks for this.
    is_stale = bool(re.search(rb'fullCalcOnLoad="(1|true)"', parts.get("xl/workbook.xml", b"")))
    respell = partial(_xlsx_cell, _percent_styles(parts.get("xl/styles.xml")), is_stale)
    return {name: _CELL.sub(respell, sheet) for name, sheet in sheets.items()}


def _cells_spanned(sheet: bytes) -> int:
    height, last_column = 0, (0, b"")
    for letters, row in (address.groups() for address in _ADDRESS.finditer(sheet)):
        height, last_column = max(height, int(row)), max(last_column, (len(letters), letters))
    width = 0
    for letter in last_column[1]:
        width = width * 26 + letter - ord("A") + 1
    return height * width


def _shared_size(sheet: bytes, lengths: Sequence[int]) -> int:
    """A text is stored once, and copied into each cell that shows it."""
    return sum(lengths[int(use[1])] for use in _SHARED_USE.finditer(sheet))


def _percent_styles(styles: bytes | None) -> set[bytes]:
    if styles is None:
        return set()
    root = ElementTree.fromstring(styles)
    own = {
        each.get("numFmtId")
        for each in root.iterfind("{*}numFmts/{*}numFmt")
        if "%" in _LITERAL.sub("", each.get("formatCode", ""))
    }
    used = enumerate(root.iterfind("{*}cellXfs/{*}xf"))
    return {b"%d" % at for at, xf in used if xf.get("numFmtId") in (*BUILT_IN_PERCENTAGES, *own)}


def _xlsx_cell(percent_styles: Container[bytes], is_stale: bool, cell: re.Match[bytes]) -> bytes:
    attributes = dict(_ATTRIBUTE.findall(cell["attributes"] or b""))
    kind = attributes.get(b"t", b"n")
    value = stored[1] if (stored := _VALUE.search(cell["body"])) else None
    is_placeholder = value is None or (is_stale and value == b"0")
    if kind == b"n" and is_placeholder and _FORMULA.search(cell["body"]):
        text = UNCALCULATED.encode()
    elif kind == b"e":
        text = value or b"#ERROR!"
    elif kind == b"n" and value and attributes.get(b"s", b"0") in percent_styles:
        text = _percentage(value)
    else:
        return cell[0]
    ns, address = cell["ns"], b' r="%b"' % attributes[b"r"] if b"r" in attributes else b""
    return b'<%bc%b t="str"><%bv>%b</%bv></%bc>' % (ns, address, ns, text, ns, ns)


def _percentage(share: bytes) -> bytes:
    return f"{number_text(float(share) * 100)}%".encode()


def number_text(number: float) -> str:
    """With the 15 digits that a spreadsheet shows: any more are noise from its arithmetic."""
    digits = f"{number:.0f}" if number.is_integer() else f"{Decimal(f'{number:.15g}'):f}"
    return f"{digits}0" if _COULD_BE_GROUPED.fullmatch(digits) else digits
