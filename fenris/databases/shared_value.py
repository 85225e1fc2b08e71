"""Where an open monitor leaves a value for the user's other processes, without a write to disk."""

import contextlib
import os
import time
import zlib
from pathlib import Path
from typing import Any

from fenris.core import cache, files
from fenris.core.problems import FenrisError


class SharedValue:
    """A file in `$XDG_RUNTIME_DIR`, which is in memory and the user's alone. Where there is no
    such folder nothing is shared. Like the cache, reading it can only ever miss."""

    def __init__(self, workspace_root: Path) -> None:
        folder = Path(os.environ.get("XDG_RUNTIME_DIR", ""))
        name = f"{zlib.crc32(os.fsencode(workspace_root)):08x}"
        self._path = folder / "fenris" / name if folder.is_absolute() else None
        self._root = str(workspace_root)
        self._value: object = None
        self._data = b""

    def share(self, value: object) -> None:
        """Sharing the same value again says that it still holds."""
        if self._path is None or not self._path.parents[1].is_dir():
            return
        if value != self._value:
            self._value, self._data = value, cache.dumps((cache.code(), self._root, value))
        with contextlib.suppress(FenrisError, OSError):
            files.update(self._path, self._data, private=True)
            os.utime(self._path)

    def recent(self, seconds: float) -> Any:
        """None unless it was shared within so many seconds."""
        with contextlib.suppress(Exception):
            if self._path and 0 <= time.time() - self._path.stat().st_mtime < seconds:
                code, root, value = cache.loads(self._path.read_bytes())
                return value if (code, root) == (cache.code(), self._root) else None
        return None
