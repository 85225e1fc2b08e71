"""For the bodies of the recs that Fenris writes."""

import re

from fenris.core.text import one_line


def plain(name: str) -> str:
    """A name that Markdown shows as it is."""
    return re.sub(r"([\\`*_\[\]<>#&~])", r"\\\1", one_line(name))


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
