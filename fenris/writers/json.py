"""The JSON of `fenris top`."""

from collections.abc import Mapping

from fenris.ui.json import Json
from fenris.writers.rules.pace import Pace


def top_document(pace: Pace, seconds: float, ids: Mapping[str, str]) -> Json:
    """`ids` are the drives', by device."""
    drives = [
        {"id": ids[drive.device], "name": drive.name, "device": drive.device, "bytes": drive.bytes}
        for drive in pace.drives
    ]
    writers = [
        {
            "name": writer.name,
            "bytes": writer.bytes,
            "estimated": writer.estimated,
            "drive": ids.get(writer.drive or ""),
            "files": [{"path": file.path, "likely": file.likely} for file in writer.files],
        }
        for writer in pace.writers
        if writer.bytes
    ]
    whole = int(seconds)
    return {"seconds": whole if whole == seconds else seconds, "drives": drives, "writers": writers}
