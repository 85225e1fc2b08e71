"""Workbooks with a password. The files are generated, and have only what marks them as such."""

import io
import zipfile

import pytest

from fenris.tables.files import COMPOUND
from tests.support import workbook

XLS_START = COMPOUND + bytes(508) + bytes.fromhex("0908100000060500") + b"\n" * 12
FILE_PASS, WRITE_PROTECT = bytes.fromhex("2f003600"), bytes.fromhex("86000000")


def encrypted_ods():
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("content.xml", bytes(range(256)))
        archive.writestr("META-INF/manifest.xml", '<manifest:encryption-data checksum="x"/>')
    return out.getvalue()


FILES = {
    "xlsx": (COMPOUND + bytes(508) + "EncryptedPackage\0".encode("utf_16_le"), "has a password"),
    "ods": (encrypted_ods(), "has a password"),
    "xls": (XLS_START + FILE_PASS, "has a password"),
    "protected.xls": (XLS_START + WRITE_PROTECT + FILE_PASS, "has a password"),
    "cut.xls": (XLS_START + WRITE_PROTECT, "damaged"),
}


@pytest.mark.parametrize("kind", FILES)
def test_a_workbook_with_a_password_is_told_from_a_damaged_one(space, kind):
    data, cause = FILES[kind]
    space.write(f"trades.{kind.rpartition('.')[2]}", data)
    [(_, _, message)] = space.problems()
    assert cause in message


def test_a_cell_that_quotes_a_mark_is_no_password(space):
    rows = [
        ["id", "ticker", "realized_pnl"],
        ["t1", "<manifest:encryption-data EncryptedPackage", 5],
    ]
    space.write("trades.xlsx", workbook(rows))
    assert [trade["pnl"] for trade in space.json("trade", "list")] == [5]
