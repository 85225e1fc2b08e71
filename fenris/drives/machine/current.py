"""Choosing the Platform of the machine that Fenris is running on."""

from typing import TYPE_CHECKING

from fenris.core.system import IS_LINUX
from fenris.core.workspace import Workspace

if TYPE_CHECKING:
    from fenris.drives.machine.platform import Platform


def platform_of(workspace: Workspace) -> "Platform":
    if IS_LINUX:
        from fenris.drives.machine.linux import Linux

        return Linux(workspace.machine_root)
    from fenris.drives.machine.other_unix import OtherUnix

    return OtherUnix()
