"""Which operating system this is."""

import sys

IS_LINUX = sys.platform == "linux"
