"""Which of a report's counts and temperatures are believed. The odd values are real drives'."""

import pytest

from fenris.drives.origin import Source
from fenris.drives.rules.health import Health
from fenris.drives.rules.history import Reading
from fenris.drives.sata.choice import Attribute
from fenris.drives.smart.ata_health import with_attributes
from fenris.drives.smart.json_report import sample_of
from tests.hardware import ata_report, nvme_report


@pytest.mark.parametrize(
    ("model", "attribute", "expected"),
    [
        ("", (5, "Retired_Block_Count", 100, 43), {"reallocated": 43}),
        ("", (5, "Reallocated_Sector_Ct", 100, 2000 << 32), {"reallocated": 0}),
        ("", (197, "Current_Pending_Sector", 100, 1684300900), {}),
        ("", (197, "Current_Pending_ECC_Cnt", 100, 1), {}),
        ("CT500MX500SSD1", (197, "Current_Pending_Sector", 100, 1), {}),
        ("", (197, "", 200, 8), {"pending": 8}),
        ("", (198, "Host_Reads_GiB", 100, 900), {}),
        ("OCZ-VECTOR", (198, "", 100, 900), {}),
        ("", (199, "SATA_CRC_Error_Count", 100, 131_094), {"crc_errors": 22}),
        ("", (187, "Uncorrectable_Error_Cnt", 85, 146_106), {"media_errors": 146_106}),
        ("INTEL SSDSC2CW120A3", (187, "Uncorrectable_Error_Cnt", 110, 900), {}),
        ("", (179, "Used_Rsvd_Blk_Cnt_Tot", 81, 400, 10), {"spare": 81, "spare_threshold": 10}),
        ("", (179, "Used_Rsvd_Blk_Cnt_Tot", 253, 0, 0), {}),
        ("", (232, "", 100, 0), {}),
    ],
)
def test_a_count_goes_by_id_name_and_model(model, attribute, expected):
    assert with_attributes(Reading(0), [Attribute(*attribute)], model).health == Health(**expected)


@pytest.mark.parametrize(
    ("raw", "expected"),
    [(36, 36), (57 << 32 | 24 << 16 | 36, 36), (0, None), (128, None), (99, None)],
)
def test_a_temperature_is_unpacked_and_must_be_possible(raw, expected):
    report = ata_report([(194, "Temperature_Celsius", 64, raw)], smart_status={"passed": True})
    assert sample_of(report, Source.IMPORT).reading.temperature == expected


@pytest.mark.parametrize(
    ("stated", "statistic", "expected"), [(70, 55, 70), (100, 70, 70), (127, 40, None)]
)
def test_a_limit_is_the_lowest_that_is_believable(stated, statistic, expected):
    heat = {"current": 30, "op_limit_max": stated}
    report = ata_report(statistics=[(5, 88, statistic)], temperature=heat)
    assert sample_of(report, Source.IMPORT).temperature_limit == expected


def test_nvme_gives_its_temperature_and_firmware():
    sample = sample_of(nvme_report(temperature=48) | {"firmware_version": "3B2Q"}, Source.IMPORT, 1)
    assert (sample.reading.temperature, sample.firmware) == (48, "3B2Q")
