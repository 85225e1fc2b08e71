"""What to do about a drive whose own figures can't be read."""

from fenris.drives.machine.platform import Bus, Disk
from fenris.linux.disks import Kernel
from fenris.service.timers import has_systemd, timers
from fenris.service.units import TIMER


def why_unread(kernel: Kernel, disk: Disk | None, refusal: Exception | None) -> str:
    """Why a drive's own figures can't be read, with one remedy that can work on this machine."""
    reason = str(refusal or "smartctl does not list it")
    lacks_smartctl = "not installed" in reason
    if not (lacks_smartctl or "Permission denied" in reason or "not permitted" in reason):
        return reason
    only_root = f"only root can read its {'health' if disk and disk.spins else 'wear'}"
    if disk and disk.bus is Bus.RAID:
        only_root = "only root can read the drives behind a controller"
    service = next((timer for timer in timers(kernel.root) if timer.is_system), None)
    if service is None:
        has_timers = has_systemd(kernel.root)
        run = "run `fenris service install --system`" if has_timers else "run `sudo fenris collect`"
        return f"install smartmontools, then {run}" if lacks_smartctl else f"{only_root}; {run}"
    if lacks_smartctl:
        return "install smartmontools, which the system service needs to read it"
    if not service.is_enabled:
        turn_on = f"sudo systemctl enable --now {TIMER}"
        return f"{only_root}, and the system service is turned off; run `{turn_on}`"
    return f"{only_root}, and the system service has not lately; `fenris doctor` checks that"
