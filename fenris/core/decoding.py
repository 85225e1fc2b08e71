"""Reading files within a size limit, and decoding them so that they can be written back exactly."""

import codecs
import os
import stat
import time
from pathlib import Path
from typing import BinaryIO, NamedTuple

from fenris.core.figures import MB, size
from fenris.core.problems import BadInput

UTF_8 = "utf_8"
UNMARKED_UNICODE = ("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
# Windows' code pages, by the name that chardet gives each, with the name that people know.
CODE_PAGES = {
    **{f"cp{number}": f"Windows-{number}" for number in (874, *range(1250, 1258))},
    **{"cp932": "Shift JIS", "cp949": "Korean Windows-949", "gb18030": "GBK", "big5hkscs": "Big5"},
}
# A few accented letters fit several code pages about equally, and this one is the commonest.
ODDS: dict[str | None, float] = {"cp1252": 1.3}
# How to write a marked file back. UTF-32's marks begin with UTF-16's, so they come first.
MARKS = {
    codecs.BOM_UTF8: UTF_8,
    codecs.BOM_UTF32_LE: "utf_32_le",
    codecs.BOM_UTF32_BE: "utf_32_be",
    codecs.BOM_UTF16_LE: "utf_16_le",
    codecs.BOM_UTF16_BE: "utf_16_be",
}
SAVE_AS_UTF_8 = "save it as UTF-8"
HELD_IN_MEMORY = 50 * MB  # any more of a pipe's content waits in a temporary file
# File times advance in ticks, so a file this young can change again and keep its times.
SETTLED_NS = 20_000_000


class Stamp(NamedTuple):
    """The facts about a file that change whenever its content does."""

    modified_ns: int
    changed_ns: int
    size: int
    inode: int
    is_young: bool


class Decoded(NamedTuple):
    """A file's text, with the encoding and the byte order mark that it had."""

    text: str
    encoding: str
    mark: bytes
    is_exact: bool = True  # Shift JIS, for one, has two spellings of some characters

    def encode(self, text: str) -> bytes:
        """Return other text as bytes, with this file's encoding and mark."""
        if not self.is_exact:
            raise BadInput(f"its encoding can't be written back as it is; {SAVE_AS_UTF_8}")
        try:
            return self.mark + text.encode(self.encoding)
        except UnicodeEncodeError as error:
            character = error.object[error.start]
            raise BadInput(f"its encoding has no {character!r}; {SAVE_AS_UTF_8}") from error

    def notices(self, path: str | Path) -> tuple[str, ...]:
        if self.encoding not in CODE_PAGES:
            return ()
        name = CODE_PAGES[self.encoding]
        return (f"{path} is not Unicode and was read as {name}; {SAVE_AS_UTF_8}",)


def stamp(path: str | Path) -> Stamp | None:
    """Return the file's stamp, or None if there is no such file."""
    try:
        found = os.stat(path)
    except OSError:
        return None
    is_young = 0 <= time.time_ns() - found.st_ctime_ns < SETTLED_NS
    return Stamp(found.st_mtime_ns, found.st_ctime_ns, found.st_size, found.st_ino, is_young)


def read_bytes(path: str | Path, limit: int) -> bytes:
    """Return the content of a regular file. Anything else is refused before it is opened."""
    try:
        found = os.stat(path)
        if not stat.S_ISREG(found.st_mode):
            raise BadInput("not a regular file; remove it, or put a file in its place")
        _refuse_over(limit, found.st_size)
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except OSError as error:
        raise unreadable(error) from error


def read_stream(stream: BinaryIO, limit: int) -> bytes:
    """Read a pipe or an open file to its end. What is over the limit is never held in memory."""
    import tempfile

    try:
        with tempfile.SpooledTemporaryFile(HELD_IN_MEMORY) as held:
            if stream.seekable():
                start = stream.tell()
                _refuse_over(limit, stream.seek(0, os.SEEK_END) - start)
                stream.seek(start)
            while piece := stream.read(MB):
                if held.tell() + len(piece) > limit:
                    raise BadInput(f"it is over the limit of {size(limit)}; split it")
                held.write(piece)
                if len(piece) < MB:  # a terminal would wait for a second ctrl+d
                    break
            held.seek(0)
            return held.read()
    except OSError as error:
        raise BadInput(f"can't be read: {error.strerror}; give it as a file") from error


def _refuse_over(limit: int, length: int) -> None:
    if length > limit:
        raise BadInput(f"{size(length)} is over the limit of {size(limit)}; split it")


def unreadable(error: OSError) -> BadInput:
    remedy = "check its permissions" if isinstance(error, PermissionError) else "check the path"
    return BadInput(f"can't be read: {error.strerror}; {remedy}")


def decode(data: bytes) -> Decoded:
    """Read a file as UTF-8, or else in the encoding that chardet finds."""
    mark = next((mark for mark in MARKS if data.startswith(mark)), b"")
    body = data.removeprefix(mark)
    # UTF-8 is not left to chardet, whose models would add half to the monitor's memory.
    encoding = MARKS.get(mark) or (UTF_8 if _is_utf_8(body) else _detected(body))
    try:
        text = body.decode(encoding)
    except UnicodeDecodeError as error:
        line = body[: error.start].decode(encoding).count("\n") + 1
        cause = f"line {line} has a byte that does not fit the encoding of the rest"
        raise BadInput(f"{cause}; retype that character, and {SAVE_AS_UTF_8}") from error
    is_exact = encoding not in CODE_PAGES or text.encode(encoding, "replace") == body
    return Decoded(text, encoding, mark, is_exact)


def _is_utf_8(data: bytes) -> bool:
    """Whether the bytes are UTF-8, apart from a few stray ones.

    Choosing a code page for the sake of those would garble the rest. UTF-16 can pass for UTF-8, but
    has a zero in its first character.
    """
    if b"\0" in data[:2]:
        return False
    text = data.decode(UTF_8, "replace")
    stray = text.count("\ufffd") - data.count("\ufffd".encode())
    return stray == 0 or 3 * stray <= len(text) - len(text.encode("ascii", "ignore"))


def _detected(data: bytes) -> str:
    import chardet

    guesses = chardet.detect_all(
        data,
        ignore_threshold=True,
        max_bytes=len(data),
        include_encodings=(*UNMARKED_UNICODE, *CODE_PAGES),
        compat_names=False,
        no_match_encoding=None,
    )
    found = max(guesses, key=lambda guess: guess["confidence"] * ODDS.get(guess["encoding"], 1))
    if found["encoding"] is None:
        raise BadInput(f"this is not text but {found['mime_type']}; unpack it, or save it as text")
    return found["encoding"]


def read_text(path: str | Path, limit: int) -> str:
    return decode(read_bytes(path, limit)).text
