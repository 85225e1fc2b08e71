"""A file's bytes as text, in a way that can be turned back into the same bytes."""

import codecs
import os
import re
import stat
import time
from pathlib import Path
from typing import NamedTuple

from fenris.values.figures import size
from fenris.values.problems import BadInput

# UTF-32's marks begin with UTF-16's, so they come first.
MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
NOT_TEXT = (
    (b"PK\x03\x04", "a spreadsheet or zip archive; save it as CSV or plain text"),
    (b"\xd0\xcf\x11\xe0", "an Office document; save it as CSV or plain text"),
    (b"\x1f\x8b", "compressed with gzip; unpack it"),
)
SNIFF_BYTES = 4096

# File times advance in ticks, so a file this young can change again and keep its times.
SETTLED_NS = 20_000_000

Stamp = tuple[int, int, int, int, bool] | None


class Decoded(NamedTuple):
    text: str
    encoding: str
    mark: bytes

    def encode(self, text: str) -> bytes:
        """Other text in this file's encoding. Bytes that were not text come back as they were."""
        return self.mark + text.encode(self.encoding, "surrogateescape")


def stamp(path: str | Path) -> Stamp:
    """What changes whenever the file does; None if there is no such file."""
    try:
        found = os.stat(path)
    except OSError:
        return None
    young = 0 <= time.time_ns() - found.st_ctime_ns < SETTLED_NS
    return found.st_mtime_ns, found.st_ctime_ns, found.st_size, found.st_ino, young


def read_bytes(path: str | Path, limit: int) -> bytes:
    """The content of a regular file. Anything else is refused before it is opened."""
    try:
        found = os.stat(path)
        if not stat.S_ISREG(found.st_mode):
            raise BadInput("not a regular file; remove it, or put a file in its place")
        if found.st_size > limit:
            raise BadInput(f"{size(found.st_size)} is over the limit of {size(limit)}; split it")
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise unreadable(error) from error


def unreadable(error: OSError) -> BadInput:
    remedy = "check its permissions" if isinstance(error, PermissionError) else "check the path"
    return BadInput(f"can't be read: {error.strerror}; {remedy}")


def decode(data: bytes) -> Decoded:
    for magic, what in NOT_TEXT:
        if data.startswith(magic):
            raise BadInput(f"this is {what}")
    mark, encoding = next(
        (known for known in MARKS if data.startswith(known[0])), (b"", _unmarked(data))
    )
    try:
        return Decoded(data[len(mark) :].decode(encoding), encoding, mark)
    except UnicodeDecodeError as error:
        if encoding != "utf-8":
            raise BadInput(f"broken {encoding.upper()} text; save it again as UTF-8") from error
    # One stray byte must not turn a UTF-8 file's other characters into Windows-1252.
    lenient = data[len(mark) :].decode("utf-8", "surrogateescape")
    stray, beyond_ascii = (len(re.findall(r, lenient)) for r in ("[\udc80-\udcff]", "[^\0-\x7f]"))
    if mark or 2 * stray <= beyond_ascii:
        return Decoded(lenient, "utf-8", mark)
    return Decoded(data.decode("cp1252", "surrogateescape"), "cp1252", b"")


def read_text(path: str | Path, limit: int) -> str:
    return decode(read_bytes(path, limit)).text


def _unmarked(data: bytes) -> str:
    """UTF-16 with no mark shows as a zero in every other byte."""
    head = data[:SNIFF_BYTES]
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) * 4 > len(head) and min(even, odd) * 8 < len(head):
        return "utf-16-be" if even > odd else "utf-16-le"
    return "utf-8"
