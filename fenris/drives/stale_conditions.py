"""This machine's drives that a timer should be feeding, and is not."""

from collections.abc import Iterator, Sequence

from fenris.alerts.store import StoredAlerts
from fenris.core.conditions import AlertKind, Condition
from fenris.core.context import Context
from fenris.core.times import local_minute, moment_at, seconds
from fenris.drives.drive import Drive, drive_subject
from fenris.drives.machine.current import platform_of
from fenris.drives.origin import host_name
from fenris.drives.rules.feed import STALE_AFTER_AWAKE, DriveFeed, Moment, awake_since
from fenris.drives.stored import StoredDrives

UNREAD = "has had no reading since {when}, though the service is installed"
NOT_BY_ROOT = "has not been read by the system service since {when}, so its wear is out of date"


def stale_conditions(context: Context, drives: Sequence[Drive]) -> Iterator[Condition]:
    settings, stored = context.settings, context[StoredDrives]
    if stored.paused or not settings.drives.sample or not context.workspace.is_real(settings):
        return
    for drive in drives:
        if not drive.is_local or drive.spins or drive.host != host_name():
            continue
        feed = stored.feeds.get(drive.id) or DriveFeed(Moment(drive.history.newest or 0))
        subject = drive_subject(drive)
        if _is_overdue(context, subject, feed.heard, needs_root=False):
            since, cause = feed.heard, UNREAD
        elif feed.fell_back and _is_overdue(context, subject, feed.fell_back, needs_root=True):
            since, cause = feed.fell_back, NOT_BY_ROOT
        else:
            continue
        said = cause.format(when=local_minute(moment_at(since.at)))
        text = f"{drive.title} {said}; `fenris doctor` says why"
        yield Condition(AlertKind.STALE_DRIVE, subject, text)


def _is_overdue(context: Context, subject: str, since: Moment, *, needs_root: bool) -> bool:
    now = seconds(context.now)
    # The wall clock comes first, so that a drive which is fed costs no look at the machine.
    if now - max(since.at, context[StoredDrives].resumed_at) <= STALE_AFTER_AWAKE:
        return False
    platform = platform_of(context.workspace)
    timers = [
        timer
        for timer in platform.timers()
        if timer.workspace == context.workspace.root and (timer.is_system or not needs_root)
    ]
    if not any(now - timer.installed_at > STALE_AFTER_AWAKE for timer in timers):
        return False
    if _is_raised(context, subject, since):  # a reboot mends nothing, so it ends no alert
        return True
    uptime = platform.uptime()
    return uptime is not None and awake_since(since, now, uptime) > STALE_AFTER_AWAKE


def _is_raised(context: Context, subject: str, since: Moment) -> bool:
    return any(
        (alert.kind, alert.subject) == (AlertKind.STALE_DRIVE, subject)
        for alert in context[StoredAlerts].open.values()
        if alert.at > since.at
    )
