"""Why some written bytes have no writer, and the settings that would name them."""

import os
from pathlib import Path

from fenris.linux.mounts import table_of
from fenris.service.accounting import DELEGATION, SYSTEM, USERS, USERS_FILE, Setting
from fenris.service.units import has_systemd
from fenris.writers.linux.cgroups import counts_children, hierarchy
from fenris.writers.rules.shares import BlindSpot

OWN_WORK = "file system journals, metadata and other work of the kernel"
ZFS = "ZFS writes from kernel threads"


def blind_spot(root: Path) -> BlindSpot:
    """Return the main reason why this machine's writes may have no writer, with its remedy."""
    table = table_of(str(root / "proc/self"))
    if any(mount.type == "zfs" for mount in table.values()):
        return BlindSpot(ZFS)
    top = hierarchy(root, table)
    if top is None:
        return _without_accounting("with no cgroup v2 I/O accounting here")
    if not has_systemd(root):
        is_on = counts_children(top)
        return BlindSpot(OWN_WORK) if is_on else _without_accounting("with I/O accounting off")

    managers = list(top.glob("user.slice/user-*.slice/user@*.service"))
    counts_apps = bool(managers) and all(map(counts_children, managers))
    if not counts_children(top / "system.slice"):
        cause = "systemd's I/O accounting is off, so services' writes are not counted"
        return _with_remedy(root, cause, [SYSTEM] if counts_apps else [SYSTEM, DELEGATION, USERS])
    if managers and not counts_apps:
        cause = "systemd's I/O accounting is not delegated to users, so their apps are not counted"
        return _with_remedy(root, cause, [DELEGATION, USERS])
    return BlindSpot(OWN_WORK)


def _without_accounting(why: str) -> BlindSpot:
    if os.geteuid() == 0:
        return BlindSpot(f"{why}, only processes can be seen")
    cause = f"{why}, only your own processes can be seen"
    return BlindSpot(cause, "`sudo fenris top` sees every process.")


def _with_remedy(root: Path, cause: str, needed: list[Setting]) -> BlindSpot:
    missing = [setting for setting in needed if not setting.is_made(root)]
    if not missing:
        return BlindSpot(cause, "The settings are in place: reboot for them to take effect.")
    commands = tuple(setting.command(USERS_FILE) for setting in missing)
    return BlindSpot(cause, "Turn it on, then reboot.", commands)
