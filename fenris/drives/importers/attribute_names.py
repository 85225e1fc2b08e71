"""smartctl's names for SATA attributes, for formats that give only their numbers."""

import re

# By a pattern of the model. An attribute with no name here goes by its number, as in smartd's log.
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


def names_for(model: str) -> dict[int, str]:
    fitting = (names for maker, names in NAMES.items() if re.search(maker, model, re.IGNORECASE))
    return {id_: name for names in fitting for id_, name in names.items()}
