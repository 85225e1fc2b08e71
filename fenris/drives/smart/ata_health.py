"""What a SATA drive's attributes say of its health, temperature, power cycles and motor.

Makers reuse attribute ids, so an attribute's name must fit too.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from fenris.drives.rules.health import Health
from fenris.drives.rules.history import Reading
from fenris.drives.sata.choice import Attribute
from fenris.drives.smart import temperatures

BYTE, WORD, WHOLE = 2**8, 2**16, 2**48
UNHARMED = 100  # a normalised value starts here or higher
NO_SENSOR = (98, 99)  # °C, from some cheap drives that have none
# These count reads, writes or the flash's own errors under the usual ids of the error counts.
OWN_IDS = re.compile(r"ocz|vertex|indilinx|radeon r7|toshiba-t[lr]1", re.IGNORECASE)

SPIN_UP_TIME, SEEK_ERROR_RATE, SPIN_RETRY_COUNT = 3, 7, 10
MECHANICAL = (SPIN_UP_TIME, SEEK_ERROR_RATE, SPIN_RETRY_COUNT)
PLACEHOLDERS = (None, 0, 100)  # normalised values

POWER_CYCLE_COUNT = 12


@dataclass(frozen=True)
class AttributeMeaning:
    """One way in which drives report a figure: an id, and a pattern for its name."""

    id: int
    name: str
    modulus: int = WHOLE  # some makers pack other figures above the low bits
    except_on: str | None = None  # found in the models on which it is something else
    needs_name: bool = False  # the id alone says too little


# Each figure is taken from the first of its attributes that the drive has.
REALLOCATED = (
    AttributeMeaning(5, r"Realloc\w+|Retired_Block_C\w+|(?:Later|New|Runtime)_Bad_Bl\w+", WORD),
)
PENDING = (
    # Crucial's goes to 1 and back in normal use, and these Kingstons keep other data there.
    AttributeMeaning(
        197,
        r"Current_Pending_Sector|Pending_Sector_Count",
        except_on=r"CT\d+[BM]X\d|Micron.?1[13]00|KINGSTON S[MN]S\d*151",
    ),
)
UNCORRECTABLE = (AttributeMeaning(198, r"Offline_Uncorrectable|Uncorrectable_Sector_Ct"),)
CRC_ERRORS = (AttributeMeaning(199, r"(?:UDMA_|SATA_)?CRC_Error(?:_Count)?", WORD),)
MEDIA_ERRORS = (
    AttributeMeaning(160, r"Uncorrectable_Error_Cnt", needs_name=True),
    # On Intel's 330 and 520 it is a rate that runs into the millions.
    AttributeMeaning(
        187, r"Reported_Uncorrect|Uncorrectable_Error_Cnt", except_on=r"SSDSC2[BC][TW]\d+A3"
    ),
    AttributeMeaning(195, r"Uncorrectable_Error_Cnt", needs_name=True),
)
SPARE = (
    AttributeMeaning(170, r"Available_Reservd_Space|Reserved_Block_Pct", needs_name=True),
    AttributeMeaning(179, r"Used_Rsvd_Blk_Cnt_Tot", needs_name=True),
    AttributeMeaning(232, r"Available_Reservd_Space|Spares_Remaining_Perc", needs_name=True),
)
TEMPERATURE = (
    AttributeMeaning(194, r"Temperature_(?:Celsius|Internal)", BYTE),
    AttributeMeaning(
        190, r"Airflow_Temperature_Cel|Temperature_(?:Case|Celsius)|Drive_Temperature", BYTE
    ),
)

MEANINGS = REALLOCATED, PENDING, UNCORRECTABLE, CRC_ERRORS, MEDIA_ERRORS, SPARE, TEMPERATURE
IDS = frozenset(meaning.id for meanings in MEANINGS for meaning in meanings)


@dataclass(frozen=True)
class _Table:
    attributes: Sequence[Attribute]
    model: str

    def health(self, known: Health) -> Health:
        spare = next(filter(_is_percentage, self._find(SPARE)), None)
        return known._replace(
            spare=spare.normalised if spare else None,
            spare_threshold=spare.threshold if spare else None,
            media_errors=self._count(MEDIA_ERRORS),
            reallocated=self._count(REALLOCATED),
            pending=self._count(PENDING),
            uncorrectable=self._count(UNCORRECTABLE),
            crc_errors=self._count(CRC_ERRORS),
        )

    def temperature(self) -> int | None:
        return temperatures.current(*(attribute.raw for attribute in self._find(TEMPERATURE)))

    def _count(self, meanings: Sequence[AttributeMeaning]) -> int | None:
        found = next(self._find(meanings), None)
        return found.raw if found and _is_count(found) else None

    def _find(self, meanings: Sequence[AttributeMeaning]) -> Iterator[Attribute]:
        """Yield the attributes that have these meanings, each with its raw value unpacked."""
        for meaning in meanings:
            for attribute in self.attributes:
                if attribute.id == meaning.id and self._means(attribute.name, meaning):
                    yield attribute._replace(raw=attribute.raw and attribute.raw % meaning.modulus)

    def _means(self, name: str, meaning: AttributeMeaning) -> bool:
        if meaning.except_on and re.search(meaning.except_on, self.model.replace("_", " ")):
            return False
        if name:
            return bool(re.fullmatch(meaning.name, name))
        return not meaning.needs_name and not OWN_IDS.search(self.model)


def with_attributes(
    reading: Reading, attributes: Sequence[Attribute], model: str | None
) -> Reading:
    """Return the reading with the health and the temperature that the attributes give.

    An attribute with an empty name, as in smartd's log, is judged by its id and the model.
    """
    table = _Table(attributes, model or "")
    temperature = reading.temperature or table.temperature()
    if temperature in NO_SENSOR:
        temperature = None
    return reading._replace(health=table.health(reading.health), temperature=temperature)


def has_spindle(attributes: Iterable[Attribute]) -> bool:
    """Return whether the attributes show a motor and heads that have been used.

    This identifies a hard disk that states no rotation rate. Many SSDs list the same attributes for
    the sake of old software, but never change their values.
    """
    listed = [each for each in attributes if each.id in MECHANICAL]
    has_moved = any(each.raw or each.normalised not in PLACEHOLDERS for each in listed)
    return len(listed) > 1 and has_moved


def power_cycles_among(attributes: Iterable[Attribute]) -> int | None:
    """Return how often the drive was switched on."""
    return next((each.raw for each in attributes if each.id == POWER_CYCLE_COUNT), None)


def _is_count(attribute: Attribute) -> bool:
    """Return whether the raw value is a plausible count of errors.

    A drive with very many errors would have lowered its normalised value for them.
    """
    is_marked_down = attribute.normalised is not None and attribute.normalised < UNHARMED
    return (attribute.raw or 0) < (WORD * BYTE if is_marked_down else WORD)


def _is_percentage(attribute: Attribute) -> bool:
    """Return whether the value is in use. An unused one is 253, or 0 with no threshold."""
    left = attribute.normalised
    return left is not None and left <= UNHARMED and bool(left or attribute.threshold)
