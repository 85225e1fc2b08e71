"""Every format that `import` knows: how it is recognised, and its reader or what to do instead."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from fenris.drives.importers import (
    backblaze,
    crystal_text,
    mmc_utils,
    nvme_cli,
    readings_table,
    scrutiny,
    smartctl_reports,
    smartd,
)
from fenris.drives.importers.document import Document, Found

Test = Callable[[Document], bool]
Reader = Callable[[Document], Iterable[Found]]

MAKE_A_REPORT = "import the output of `smartctl -x`, or the text of CrystalDiskInfo's Edit > Copy"
AS_TEXT = "save the report in it as plain text"
UNPACK = "unpack it, and import what it holds"


class Format(NamedTuple):
    name: str
    recognises: Test
    reader: Reader | None = None
    instead: str = MAKE_A_REPORT  # if it has no reader
    mixes: bool = False  # whether one paste may hold it beside other formats


def _starts(signature: bytes) -> Test:
    return lambda document: bool(re.match(signature, document.data, re.DOTALL))


def _says(words: str) -> Test:
    return lambda document: bool(re.search(words, document.head, re.MULTILINE | re.IGNORECASE))


def _attribute_log(document: Document) -> Iterable[Found]:
    options = document.options
    return smartd.samples(document.name, document.text, options.zone, document.note)


_ZIPPED_OFFICE = rb"PK\x03\x04.{26}(?:\[Content_Types\]|_rels/|docProps/|xl/|word/|mimetype)"
_PICTURE = rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF.{4}WEBP|BM.{4}\0{4}|II\*\0|.{4}ftyp(?:hei|avif)"
_ARCHIVE = (
    rb"PK\x03\x04|\x1f\x8b|\xfd7zXZ|BZh\d1AY|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|.{257}ustar"
)

# The first that fits decides.
FORMATS = (
    Format("a picture", _starts(_PICTURE)),
    Format("a PDF", _starts(rb"%PDF-"), instead=AS_TEXT),
    Format("a rich text document", _starts(rb"\{\\rtf"), instead=AS_TEXT),
    Format(
        "an Office document",
        _starts(_ZIPPED_OFFICE + rb"|\xd0\xcf\x11\xe0"),
        instead="save it as CSV or plain text",
    ),
    Format("an archive or a compressed file", _starts(_ARCHIVE), instead=UNPACK),
    Format(
        "an SQLite database",
        _starts(rb"SQLite format 3\0"),
        instead=f"export it as CSV or, if it is Scrutiny's, {scrutiny.REMEDY}",
    ),
    Format("smartd's attribute log", lambda each: smartd.is_log(each.head), _attribute_log),
    Format(
        "smartd's state file",
        _says(r"\A# smartd state file"),
        instead="import the attrlog file beside it; smartd writes one for NVMe only from 7.5 on",
    ),
    Format("a readings table", readings_table.is_table, readings_table.samples),
    Format("Backblaze's table", backblaze.is_table, backblaze.samples),
    Format("smartctl's JSON", smartctl_reports.is_json, smartctl_reports.from_json, mixes=True),
    Format("smartctl's text", smartctl_reports.is_text, smartctl_reports.from_text, mixes=True),
    Format("nvme-cli's health log", nvme_cli.is_output, nvme_cli.samples, mixes=True),
    Format("mmc-utils' EXT_CSD", mmc_utils.is_output, mmc_utils.samples, mixes=True),
    Format("CrystalDiskInfo's text", crystal_text.is_text, crystal_text.samples, mixes=True),
    Format("Scrutiny's JSON", scrutiny.is_answer, scrutiny.samples, mixes=True),
    Format(
        "a page of smartctl_exporter's metrics",
        _says(r"^(?:# (?:HELP|TYPE) )?smartctl_device"),
        instead="set drives.prometheus to a Prometheus that scrapes it, or import `smartctl -x`",
    ),
    Format("a page of Prometheus metrics", _says(r"^# TYPE \w+ (?:gauge|counter)")),
    Format("a Hard Disk Sentinel report", _says(r"Hard Disk (?:Sentinel|Model ID)|HDD Model ID")),
    Format("an HWiNFO report or log", _says(r"HWiNFO|Total Host Writes \[GB\]")),
    Format(
        "a Samsung Magician export",
        _says(r"Samsung Magician|Description\W+Threshold\W+Current Value\W+Worst Value"),
    ),
    Format("a CrystalDiskMark result", _says(r"CrystalDiskMark \d")),
    Format("a list of devices", _says(r"^\S+ -d \S+ # "), instead="run smartctl -x on one of them"),
    Format("a DriveDx report", _says(r"DriveDx")),
    Format(
        "one of CrystalDiskInfo's logs on its own",
        _says(r"\A\d{4}/\d\d/\d\d \d\d:\d\d:\d\d,\d+\s*$"),
        instead="import its whole Smart folder, with the files under their own names",
    ),
    Format("a web page", _says(r"\A\s*<(?:!doctype html|html)"), instead=AS_TEXT),
    Format("a table that lacks a column", readings_table.resembles_table, readings_table.samples),
)
