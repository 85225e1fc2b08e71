"""The content of a file or a pipe, in the forms that the importers ask for."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import tzinfo
from functools import cached_property
from typing import Any

from fenris.core.decoding import decode
from fenris.core.problems import BadInput
from fenris.drives.origin import Source
from fenris.drives.sample import NoReading, Note, Sample
from fenris.drives.smart.json_report import NO_TIME, NVME_LOG, SmartctlJson, sample_of

HEAD = 20_000  # characters, within which a table or a log shows what it is
OF_NOW = "it has no time, so it was taken to be of now; if it is older, give --time"
NO_NVME_COUNT = "its line of data units written is missing; import the whole health log"

_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_MARGIN = re.compile(r"^(?:[ \t>\ufeff]|`+|\[(?:code|quote)\]|<pre>|<code>)+", re.M | re.I)
# smartctl puts the size in brackets after the count. nvme-cli's groups of digits are of three.
_CUT_SHORT = re.compile(r"Data Units Written:[^\[]*|(?i:data.units.written)\s+:.*\d[,.]\d{0,2}")
_JSON_START = re.compile(r'^(?:\{\s*["}]|\[\s*\{)|\A\s*\{', re.MULTILINE)
_JSON_NEXT = re.compile(r"\s*\{")

# What a reader yields: a sample, or why one part of the file gives none.
Found = Sample | BadInput

# smartctl's names for attributes, by a pattern of the model. Others are judged by their number.
NAMES = {
    r"": {
        9: "Power_On_Hours",
        177: "Wear_Leveling_Count",
        233: "Media_Wearout_Indicator",
        241: "Total_LBAs_Written",
    },
    r"samsung": {179: "Used_Rsvd_Blk_Cnt_Tot"},
    r"crucial|micron|^ct\d+[bm]x|^mtfd": {
        202: "Percent_Lifetime_Remain",
        246: "Total_LBAs_Written",
    },
    r"intel|^ssdsc": {225: "Host_Writes_32MiB", 232: "Available_Reservd_Space"},
}


@dataclass(frozen=True)
class Options:
    """What the user gives on the command line, for files that leave it out."""

    time: int | None = None
    serial: str | None = None
    zone: tzinfo | None = None
    unit: int | None = None


@dataclass
class Document:
    """One file or paste that is being imported."""

    name: str
    data: bytes
    options: Options
    note: Note
    piped_at: int | None = None

    @cached_property
    def text(self) -> str:
        decoded = decode(self.data)
        for notice in decoded.notices("the file"):
            self.note(notice)
        return decoded.text

    @property
    def head(self) -> str:
        return self.text[:HEAD]

    @cached_property
    def plain(self) -> str:
        """The text without what a terminal, a mail or a forum adds to its lines."""
        text = self.text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
        text = _MARGIN.sub("", _COLOUR.sub("", text))
        whole_lines, _, last = text.rpartition("\n")
        if _CUT_SHORT.fullmatch(last):
            self.note("its last line ends within a number, and was left out; copy it again")
            return whole_lines
        return text

    @cached_property
    def json(self) -> list[Any]:
        """The JSON values in the text: alone, in a list, end to end, or among prompts and prose."""
        return list(self._json_values())

    def sample(self, report: SmartctlJson) -> Found:
        """Return the sample of a report in the layout of smartctl's JSON, or why it has none."""
        stand_in = self.options.time or self.piped_at
        log = report.get(NVME_LOG) if isinstance(report, dict) else None
        is_cut = isinstance(log, dict) and log.get("data_units_written") is None
        try:
            sample = sample_of(report, Source.IMPORT, stand_in)
        except BadInput as error:
            return NoReading(NO_NVME_COUNT) if is_cut else error
        if self.piped_at and not self.options.time and not _has_time(report):
            self.note(OF_NOW)
        return sample._replace(advice=NO_NVME_COUNT) if is_cut else sample

    def dated(self, sample: Sample) -> Found:
        """Give a time to the sample of a format that states none."""
        if self.options.time:
            return sample.dated(self.options.time)
        if not self.piped_at:
            return NoReading(NO_TIME)
        self.note(OF_NOW)
        return sample.dated(self.piped_at)

    def _json_values(self) -> Iterator[Any]:
        text, decoder = self.plain, json.JSONDecoder()
        start = _JSON_START.search(text)
        while start:
            opening = start.end() - len(start[0].lstrip())
            try:
                value, end = decoder.raw_decode(text, opening)
            except (ValueError, RecursionError) as error:
                line = getattr(error, "lineno", text.count("\n", 0, opening) + 1)
                rest = "the rest of the file was left out"
                yield NoReading(f"broken JSON at line {line}: {rest}; make the report again")
                return
            yield from value if isinstance(value, list) else [value]
            start = _JSON_NEXT.match(text, end) or _JSON_START.search(text, end)


def _has_time(report: SmartctlJson) -> bool:
    local_time = report.get("local_time")
    return isinstance(local_time, dict) and bool(local_time.get("time_t"))


def names_for(model: str) -> dict[int, str]:
    """Return smartctl's names for a model's attributes, for formats that give only numbers."""
    fitting = (names for maker, names in NAMES.items() if re.search(maker, model, re.IGNORECASE))
    return {id_: name for names in fitting for id_, name in names.items()}
