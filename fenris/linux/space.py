"""Where each drive is mounted, how full it is, and what its file systems have written."""

import os
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path, PurePath

from fenris.core.figures import KIB
from fenris.linux.disks import Disk
from fenris.linux.mounts import Devices, Mount, Mounts, local_mount
from fenris.linux.pseudo_files import read
from fenris.linux.records import Space


def space(root: Path, disks: Mapping[str, Disk]) -> dict[str, Space]:
    """Return each SSD's space, by path. A loop device counts only as its backing file."""
    devices = Devices(root, disks)
    mounts = Mounts(root, devices)
    by_drive: dict[str, dict[str, Space]] = defaultdict(dict)
    for mount in mounts.own.values():
        is_btrfs = mount.type == "btrfs"
        name = devices.name_at(mount.source) if is_btrfs else devices.name(mount.number)
        if name is None or devices.backing_file(name):
            continue
        drives = [drive for drive in mounts.place(mount) or () if not disks[drive].spins]
        is_reachable = local_mount(mount.point, mounts.own) == mount
        if drives and is_reachable and (found := _of_file_system(root, mount, name)):
            for drive in drives:
                by_drive[drive][name] = found
    return {drive: _sum(list(spaces.values())) for drive, spaces in by_drive.items()}


def mount_points(root: Path, disks: Mapping[str, Disk]) -> dict[str, list[str]]:
    """Return each drive's mount points, the nearest to the root first, without waking a disk."""
    mounts = Mounts(root, Devices(root, disks))
    visible = {PurePath(mount.point): mount for mount in mounts.own.values()}
    by_drive: dict[str, list[str]] = defaultdict(list)
    for point in sorted(visible, key=lambda point: (len(point.parts), point)):
        mount = visible[point]
        around = next((visible[parent] for parent in point.parents if parent in visible), None)
        # A bind mount or a subvolume within its own file system adds nothing.
        if around is None or around.number != mount.number:
            for drive in mounts.drives_beneath(mount):
                by_drive[drive].append(mount.point)
    return dict(by_drive)


def _of_file_system(root: Path, mount: Mount, device: str) -> Space | None:
    try:
        status = os.statvfs(root / mount.point.lstrip("/"))
    except OSError:
        return None
    written = read(root / "sys/fs" / mount.type / device / "lifetime_write_kbytes")
    return Space(
        used=(status.f_blocks - status.f_bfree) * status.f_frsize,
        size=status.f_blocks * status.f_frsize,
        written=int(written) * KIB if written.isdigit() else None,
    )


def _sum(spaces: list[Space]) -> Space:
    counts = [each.written for each in spaces if each.written is not None]
    return Space(
        used=sum(each.used for each in spaces),
        size=sum(each.size for each in spaces),
        written=sum(counts) if counts else None,
    )
