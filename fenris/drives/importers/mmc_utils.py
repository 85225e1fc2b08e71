"""The output of `mmc extcsd read`, which names no drive and no time."""

import re
from collections.abc import Iterator

from fenris.drives.importers.document import Document, Found
from fenris.drives.origin import Source
from fenris.drives.rules.health import EMMC
from fenris.drives.sample import NoReading, Sample
from fenris.drives.smart import ext_csd

NO_WEAR = "this eMMC gives no estimate of its wear; those before version 5.0 have none"
SECTOR = 512
ESTIMATES = ("EXT_CSD_DEVICE_LIFE_TIME_EST_TYP_A", "EXT_CSD_DEVICE_LIFE_TIME_EST_TYP_B")
PRE_EOL, SECTORS = "EXT_CSD_PRE_EOL_INFO", "SEC_COUNT"

_HEADING = re.compile(r"^Extended CSD rev \d", re.MULTILINE)
# The digits are counted, so that a line which is cut short is not read as a smaller number.
_BYTE = re.compile(rf"\[({'|'.join((*ESTIMATES, PRE_EOL))})\]: +0x([0-9a-fA-F]{{2}})\b")
_FIELD = re.compile(rf"{_BYTE.pattern}|\[({SECTORS}): 0x([0-9a-f]{{8}})\]")


def is_output(document: Document) -> bool:
    return bool(_HEADING.search(document.plain) or _BYTE.search(document.plain))


def samples(document: Document) -> Iterator[Found]:
    # With no model, the sample joins the live drive that has the serial given by `--serial`.
    model = None if document.options.serial else EMMC
    for fields in _by_device(document.plain):
        estimates = [fields[name] for name in ESTIMATES if name in fields]
        sample = Sample(
            model=model,
            serial=None,
            reading=ext_csd.reading(0, estimates, fields.get(PRE_EOL)),
            source=Source.IMPORT,
            capacity=fields.get(SECTORS, 0) * SECTOR or None,
            advice=ext_csd.NO_TOTAL,
            firmware=ext_csd.firmware(""),
        )
        yield document.dated(sample) if sample.says_something else NoReading(NO_WEAR)


def _by_device(text: str) -> Iterator[dict[str, int]]:
    """Yield the fields of each device. They end where one of them comes again."""
    fields: dict[str, int] = {}
    for found in _FIELD.finditer(text):
        name, digits = filter(None, found.groups())
        if name in fields:
            yield fields
            fields = {}
        fields[name] = int(digits, 16)
    yield fields
