"""Prints what Fenris and its postgres extra need, each pinned to its lower bound, for pip."""

import re
import sys
import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text())["project"]
for requirement in project["dependencies"] + project["optional-dependencies"]["postgres"]:
    bounded = re.match(r"(?P<name>[^>]+)>=(?P<version>[^,;]+)", requirement)
    if not bounded:
        sys.exit(f"pyproject.toml: {requirement} has no lower bound. Write it as NAME>=VERSION.")
    print(f"{bounded['name']}=={bounded['version']}")
