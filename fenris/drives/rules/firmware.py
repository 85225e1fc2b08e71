"""Firmware that is known to lose drives. Each row cites its source."""

import re
from typing import NamedTuple


class Defect(NamedTuple):
    """A known fault in some versions of a model's firmware, and its fix."""

    models: str  # a pattern, found anywhere in the model's name
    versions: str  # a pattern for the whole version
    effect: str  # follows "firmware VERSION"
    fixed_in: str
    updater: str
    source: str
    at_hours: int | None = None  # of power-on time, where it strikes by the clock


DESTROYS = "destroys the drive and its data"
SAMSUNG = "Samsung's bootable ISO for this model, or Samsung Magician on Windows"
DEFECTS = (
    Defect(
        models="Samsung.* 980 PRO",
        versions="3B2QGXA7",
        effect="can lock the drive read-only for good, most often the 2 TB model",
        fixed_in="5B2QGXA7",
        updater=SAMSUNG,
        source="https://nascompares.com/2023/02/02/"
        "samsung-980-pro-970-evo-plus-pm9a1-and-more-reporting-failures-everything-we-know-so-far",
    ),
    Defect(
        models="Samsung.* 990 PRO",
        versions="0B2QJXD7",
        effect="makes the drive's health fall fast, and an update does not bring it back",
        fixed_in="1B2QJXD7",
        updater=SAMSUNG,
        source="https://rossmanngroup.com/problems/samsung-990-pro-firmware-degradation",
    ),
    Defect(  # HPE's bulletin a00092491
        models="VO0480JFDGT|VO0960JFDGU|VO1920JFDGV|VO3840JFDHA|"
        "MO0400JFFCF|MO0800JFFCH|MO1600JFFCK|MO3200JFFCL|"
        "VO000480JWDAR|VO000960JWDAT|VO001920JWDAU|VO003840JWDAV|VO007680JWCNK|VO015300JWCNL|"
        "VK000960JWSSQ|VK001920JWSSR|VK003840JWSST|VK007680JWSSU|VO015300JWSSV",
        versions="HPD[0-7]",
        effect=DESTROYS,
        fixed_in="HPD8",
        updater="HPE's update for this model",
        source="https://www.zdnet.com/article/"
        "hpe-tells-users-to-patch-ssds-to-prevent-failure-after-32768-hours-of-operation/",
        at_hours=32_768,
    ),
    Defect(  # HPE's bulletin a00097382
        models="EK0800JVYPN|EO1600JVYPP|MK0800JVYPQ|MO1600JVYPR",
        versions="HPD[0-6]",
        effect=DESTROYS,
        fixed_in="HPD7",
        updater="HPE's update for this model",
        source="https://www.tomshardware.com/news/hpe-ssds-firmware-patch-brick-40000",
        at_hours=40_000,
    ),
    Defect(  # the fixed version is in AnandTech's report, at https://iandroid.eu/tag/40okay/
        models="LT(0200|0400|0800|1600)MO|LT(0200|0400|0800)WM|LT(0800|1600)RO",
        versions="D40[0-9A-Z]|D41[0-6]",
        effect=DESTROYS,
        fixed_in="D417",
        updater="Dell's update for this model",
        source="https://www.channelnews.fr/"
        "des-ssd-sandisk-voient-leur-duree-de-vie-limitee-a-40-000-heures-96063",
        at_hours=40_000,
    ),
    Defect(  # D3-S4510 and D3-S4610, of 1.92 and 3.84 TB only
        models="SSDSC2K[BG](019|038)T8",
        versions="XCV10100",
        effect="can stop the drive from answering after about 1,700 idle hours",
        fixed_in="XCV10110",
        updater="the Solidigm Storage Tool",
        source="Microsoft's KB 4499612, and https://docs.ustclug.org/faq/ssd/",
    ),
    Defect(  # the models are drivedb.h's; it doubts 000F too, which real drives run for years
        models=r"M4-CT\d{3}M4SSD[123]|C400-MTFDDA[ACK]\d{3}MAM",
        versions="0001|0002|0009",
        effect="starts to hang the drive once an hour",
        fixed_in="0309",
        updater="Crucial's update for this model",
        source="https://hothardware.com/news/"
        "crucial-rolls-out-firmware-update-to-fix-funky-m4-ssd-issue",
        at_hours=5_184,
    ),
)


def defect_of(model: str | None, firmware: str | None) -> Defect | None:
    if not model or not firmware:
        return None
    name, version = model.replace("_", " "), firmware.strip().upper()
    for defect in DEFECTS:
        if re.fullmatch(defect.versions, version) and re.search(defect.models, name, re.IGNORECASE):
            return defect
    return None
