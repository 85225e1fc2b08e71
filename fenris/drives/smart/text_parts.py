"""Where one of smartctl's text reports ends and the next begins, with or without their banners."""

import re
from collections.abc import Iterator
from enum import IntEnum


class Stage(IntEnum):
    """The parts of a report, in the order that they come."""

    BANNER = 0
    INFORMATION = 1
    IDENTITY = 2
    VALUES = 3


# Lines that one report has only once. The group's name says which kind of line it is.
_LANDMARK = re.compile(
    r"^(?:(?P<banner>smartctl \d+\.\d+ )"
    r"|(?P<information>=== START OF INFORMATION SECTION)"
    r"|(?P<identity>Model Family|Device Model|Model Number|Serial [Nn]umber|Local Time is):"
    r"|(?P<verdict>SMART overall-health|SMART Health Status)"
    r"|(?P<nvme>SMART/Health Information|(?:Critical Warning|Temperature|Available Spare"
    r"|Percentage Used|Data Units Read|Data Units Written|Power On Hours):)"
    r"|(?P<table>ID# ATTRIBUTE_NAME)"
    r"| *(?P<attribute>\d{1,3}) +\S+ +(?:0x[0-9a-f]{4}|[-POSRCK]{6}\+?) )",
    re.MULTILINE,
)
STAGES = {"banner": Stage.BANNER, "information": Stage.INFORMATION, "identity": Stage.IDENTITY}
# Under its heading such a line may come again: vendors' logs and some drives' tables do that.
HEADINGS = {"identity": "information", "attribute": "table"}
# No drive has both.
RIVALS = {"nvme": {"table", "attribute"}, "table": {"nvme"}, "attribute": {"nvme"}}


def parts(text: str) -> Iterator[str]:
    start, reached = 0, Stage.BANNER
    kinds: set[str] = set()
    lines: set[str] = set()
    for landmark in _LANDMARK.finditer(text):
        kind = landmark.lastgroup or ""
        line, stage = landmark[kind], STAGES.get(kind, Stage.VALUES)
        is_model = "Model" in line
        if HEADINGS.get(kind) in kinds and not is_model:
            continue
        if kind == "banner" or stage < reached or line in lines or kinds & RIVALS.get(kind, set()):
            yield text[start : landmark.start()]
            start, kinds, lines = landmark.start(), set(), set()
        reached = stage
        kinds.add(kind)
        lines.add(line)
    yield text[start:]
