"""What a sound row of `state.db` is. Reading and repair both go by this.

SQLite checks its own pages, but not what they hold: any column can come back with any type. These
shapes take all that any release has written, and nothing that its readers would stumble on.
"""

import math
import zlib
from array import array
from collections.abc import Callable, Mapping
from typing import Any

from fenris.alerts.rules import DeliveryFailure
from fenris.core.state.shapes import (
    Shape,
    anything,
    as_json,
    between,
    either,
    iso_time,
    list_of,
    map_of,
    matching,
    number,
    one_of,
    optional,
    record,
    sequence,
    string,
    text,
    whole,
)
from fenris.core.times import DAY
from fenris.drives.rules.health import Health
from fenris.recs.rules.rec import Disposition, Status
from fenris.recs.rules.vocabularies import StatusMeaning
from fenris.value.rules.answers import AnswerKind

Row = Mapping[str, Any]

LARGEST_INTEGER = 2**63 - 1
EARLIEST, LATEST = -(2**32), 2**34  # 1833 and 2514, well outside the dates that Fenris takes
SOURCES = (
    *("smartctl", "the system service", "udisks", "the kernel's counter"),
    *("an import", "Prometheus", "a day file"),
)
LONGEST_VECTOR = 1000  # a model's are about 1 long

TIME = between(EARLIEST, LATEST)
DAY_NUMBER = between(EARLIEST // DAY, LATEST // DAY)
ROW_NUMBER = between(0, 2**32)
COUNT = between(0, LARGEST_INTEGER)
FLAG = one_of((0, 1))
DIGITS = matching("[0-9]{1,300}")
STRINGS = list_of(string)
COUNTS_BY_NAME = map_of(whole)


def _is_weight(value: Any) -> bool:
    return number(value) and value >= 0


def _is_vector(value: Any) -> bool:
    if type(value) is not bytes or len(value) % array("f").itemsize:
        return False
    return math.hypot(*array("f", value)) < LONGEST_VECTOR


def _is_packed(value: Any) -> bool:
    """zlib's checksum vouches for what is inside."""
    try:
        return bool(zlib.decompress(value))
    except (TypeError, zlib.error):
        return False


# How a SATA drive is read: a Pin, or in format 1 a bare Choice.
_COUNTER, _BASIS = sequence(string, between(1, LARGEST_INTEGER)), between(0, 4)
_WEAR = optional(either(string, sequence(string, FLAG)))
_CHOICE = sequence(list_of(_COUNTER), _WEAR, FLAG, _BASIS, _BASIS, at_least=3)
_LEARNED, _START = sequence(_COUNTER, whole), sequence(string, whole, COUNTS_BY_NAME)
_PIN = record(
    {
        "findings": sequence(
            _CHOICE, optional(_LEARNED), optional(_START), TIME, optional(whole), COUNTS_BY_NAME
        ),
        "odometer": sequence(TIME, whole, whole, whole),
        "flag_unit": optional(whole),
        "setting_unit": optional(whole),
        "legacy": optional(_CHOICE),
        "legacy_until": whole,
    }
)

_OUTCOME = map_of(optional(number))
_STATE_PARTS = {
    "status": one_of(Status),
    "disposition": one_of(Disposition),
    "acted_at": iso_time,
    "fit": whole,
    "note": string,
    "snoozed_until": iso_time,
    "snooze_count": whole,
    "outcome": sequence(_OUTCOME, _OUTCOME, _OUTCOME),
    "written_as": one_of(StatusMeaning),
}
_STATE = as_json(record(_STATE_PARTS, may_lack=_STATE_PARTS))
_GROUNDS = record(
    {"ratings": COUNT, "trades": COUNT}
    | dict.fromkeys(("mean_fit", "weighted_hit_rate", "lift"), optional(number))
)

TABLES: dict[str, dict[str, Shape]] = {
    "drives": {
        "number": ROW_NUMBER,
        **dict.fromkeys(("id", "key"), text),
        "source": one_of(SOURCES),
        **dict.fromkeys(("model", "serial", "host", "path", "advice", "firmware"), optional(text)),
        **dict.fromkeys(("capacity", "temperature_limit", "power_cycles"), optional(whole)),
        **dict.fromkeys(("since_boot_seconds", "awake_seconds"), optional(whole)),
        **dict.fromkeys(("replaces", "spins"), FLAG),
        "counter_rules": optional(as_json(either(_PIN, _CHOICE))),
        "attached": optional(FLAG),
        "newest": optional(TIME),
    },
    "readings": {
        **dict.fromkeys(("number", "drive"), ROW_NUMBER),
        **dict.fromkeys(("percent_used", "power_on_hours", "temperature"), optional(whole)),
        **dict.fromkeys(Health._fields, optional(whole)),
        **dict.fromkeys(("boot_bytes", "awake_seconds"), COUNT),
        "at": TIME,
        "counter": optional(DIGITS),
        "boot": optional(text),
        "set_aside": FLAG,
        "misread": optional(as_json(sequence(optional(whole), optional(whole)))),
    },
    "raw_values": {"reading": ROW_NUMBER, "packed": _is_packed},
    "ratings": {
        "key": text,
        "bytes": matching("[1-9][0-9]{0,299}"),
        "source": optional(text),
        "at": TIME,
    },
    "writers": {
        "day": DAY_NUMBER,
        "drive": ROW_NUMBER,
        "name": text,
        "bytes": COUNT,
        "estimated": FLAG,
    },
    "journal": {
        "number": ROW_NUMBER,
        **dict.fromkeys(("batch", "action", "door", "rec"), text),
        **dict.fromkeys(("before", "after"), _STATE),
        "at": TIME,
        "actor": optional(text),
        "replaced": as_json(map_of(optional(string))),
        "modified_ns": optional(whole),
        "undone": FLAG,
    },
    "agreements": {
        **dict.fromkeys(("door", "rec"), text),
        "state": optional(_STATE),
        "row_id": optional(text),
        "owed": FLAG,
        "retired": as_json(list_of(sequence(one_of(Disposition), iso_time))),
    },
    "weights": {
        **dict.fromkeys(("proposal", "door", "signal", "evidence"), text),
        "weight": _is_weight,
        "at": TIME,
        "kind": one_of(AnswerKind),
        "old_weight": optional(_is_weight),
        "others": optional(as_json(list_of(sequence(string, _is_weight, _is_weight)))),
        "counted": optional(as_json(sequence(STRINGS, STRINGS))),
        "reverts": optional(text),
    },
    "alerts": {
        "id": ROW_NUMBER,
        **dict.fromkeys(("kind", "subject", "text"), text),
        **dict.fromkeys(("acknowledged_at", "ended_at"), optional(TIME)),
        "at": TIME,
        "unsent": as_json(STRINGS),
    },
    "chunks": {**dict.fromkeys(("door", "digest", "file"), text), "at": TIME, "vector": _is_vector},
    "notices": {"key": text, "text": text, "until": optional(TIME)},
    "remembered": {"key": text, "value": text},
}

_MOMENT = sequence(TIME, whole)
_DELIVERY = {
    **dict.fromkeys(("alert", "tries", "unanswered"), COUNT),
    **dict.fromkeys(("reached", "urls"), STRINGS),
    "receiver": string,
    "tried_at": TIME,
    "failure": optional(one_of(DeliveryFailure)),
}
_SNAPSHOT = {
    "boot": string,
    "at": number,
    "groups": map_of(sequence(whole, COUNTS_BY_NAME, COUNTS_BY_NAME, at_least=2)),
    "processes": map_of(sequence(*[whole] * 8, at_least=4), key=DIGITS),
}
_INTERNAL = dict.fromkeys(("host", "path", "identity"), string) | {"missing_since": optional(TIME)}
_ADVICE_EVIDENCE = {
    "sustained_rise": sequence(DAY_NUMBER, whole),
    "short_lifespan": anything,
    "fast_wear": whole,
}


def _is_advice(value: Any) -> bool:
    def last_on(signal: str) -> Shape:
        about = optional(_ADVICE_EVIDENCE.get(signal, COUNTS_BY_NAME))
        return record({"day": DAY_NUMBER, "about": about}, may_lack={"about"})

    return type(value) is dict and all(last_on(signal)(last) for signal, last in value.items())


# By key, or by the first word of a key. One that is not here is not read any more.
REMEMBERED: dict[str, Shape] = {
    "advised": _is_advice,
    "blind_spot": optional(string),
    "blind_spot_remedy": record({"remedy": string, "commands": STRINGS}),
    "corpora": map_of(whole),
    "deliveries": list_of(record(_DELIVERY)),
    "feeds": map_of(sequence(_MOMENT, optional(_MOMENT))),
    "fleet": TIME,
    "fleet changes": map_of(sequence(TIME, whole)),
    "fleet labels": map_of(STRINGS),
    "fleet tallies": map_of(sequence(TIME, optional(whole), list_of(whole), FLAG)),
    "imported_trade_ids": map_of(string),
    "internal_drives": map_of(record(_INTERNAL)),
    "misread drives": STRINGS,
    "mount_points": map_of(STRINGS),
    "paused": FLAG,
    "readings_epoch": string,
    "receivers": STRINGS,
    "refused_logins": map_of(sequence(string, TIME, COUNT)),
    "removed_trade_ids": STRINGS,
    "resumed_at": TIME,
    "sampled_at": TIME,
    "spaces": map_of(record({"used": whole, "size": whole, "written": optional(whole)})),
    "taken_over_trade_ids": STRINGS,
    "trade_currencies": map_of(string),
    "writers_since_boot": record(
        {"day": DAY_NUMBER, "drives": map_of(list_of(sequence(string, whole, FLAG)), key=DIGITS)}
    ),
    "writers_snapshot": record(_SNAPSHOT, may_lack={"at"}),
}


def _fits_its_key(row: Row) -> bool:
    key = row["key"]
    shape = REMEMBERED.get(key) or REMEMBERED.get(key.partition(" ")[0], anything)
    return as_json(shape)(row["value"])


def _is_answer(row: Row) -> bool:
    if row.get("counted") is None:  # format 1, whose table may not have the column yet
        return as_json(STRINGS)(row["evidence"])
    return row["others"] is not None and as_json(_GROUNDS)(row["evidence"])


# Where one column's shape depends on another. These tables are always read with all their columns.
WHOLE_ROWS: dict[str, Callable[[Row], bool]] = {"remembered": _fits_its_key, "weights": _is_answer}


def is_sound_row(table: str, row: Row) -> bool:
    shapes, fits_together = TABLES[table], WHOLE_ROWS.get(table, anything)
    return all(shapes[column](value) for column, value in row.items()) and fits_together(row)


def mended(table: str, row: Row) -> Row | None:
    """What is kept of a row that is not sound. Only a drive is worth keeping in part: all its
    readings hang on it."""
    if table != "drives" or not ROW_NUMBER(row["number"]):
        return None
    blank = blank_drive(row["number"])
    return {name: cell if TABLES[table][name](cell) else blank[name] for name, cell in row.items()}


def blank_drive(number: int) -> dict[str, Any]:
    named = {"number": number, "id": f"recovered-{number}", "key": "", "source": "an import"}
    return dict.fromkeys(TABLES["drives"]) | named | {"replaces": 0, "spins": 0}
