"""Reads the world: smartctl, udisks, the kernel, logs and Prometheus."""

import sys

IS_LINUX = sys.platform == "linux"
