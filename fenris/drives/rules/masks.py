"""Serials that were hidden before a report was shared."""

import re
from functools import lru_cache

from fenris.drives.rules.identity import identity_key

# What people put over a serial before they post a report. A drive's own serial is never masked,
# so these hold for imports only, and the keys of drives that are sampled stay as they are.
MASKS = re.compile(
    r"censor|redact|remov|hidden|mask|omit|delet|snip|private|secret|anonym|obfusc|scrub|withheld"
    r"|(?:my|your).?serial|blanked|[<>\[\]{}*?…•█▇■●]|x{4}|#{3}|\.{3}|x{3}$|^\(.*\)$",
    re.IGNORECASE,
)


@lru_cache(maxsize=1024)
def is_unnamed(serial: str | None) -> bool:
    """Whether a serial in a file is missing, a placeholder, or masked in whole or in part."""
    return not identity_key(None, serial) or bool(MASKS.search(serial or ""))
