"""What other real drives add to a drive's own projection."""

from fenris.core.times import DAY
from fenris.drives.drive import Drive
from fenris.drives.field import endurance
from fenris.drives.field.bands import bands
from fenris.drives.field.first_looks import fits
from fenris.drives.field.spreads import spreads
from fenris.drives.rules.first_look import FirstLook, Power, first_look
from fenris.drives.rules.own_record import band_for, outcomes
from fenris.drives.rules.peers import Peers, peers
from fenris.drives.rules.ranges import Range, range_of


def with_outlook(drive: Drive) -> Drive:
    if drive.spins:
        return drive
    return drive._replace(peers=_peers(drive), range=_range(drive), first_look=_first_look(drive))


def _range(drive: Drive) -> Range | None:
    evidence, is_server = drive.projection.evidence, drive.kind.is_server
    if not evidence.rate:
        return None
    table, today = bands(is_server=is_server), evidence.now // DAY
    record = outcomes(drive.history.aggregates, today, today, evidence.cap_days)
    level, fitted = band_for(evidence, record, table, is_server=is_server)
    return range_of(drive.projection, level, fitted, table)


def _peers(drive: Drive) -> Peers | None:
    """A rated drive too is set against its model."""
    rate, kind = drive.projection.evidence.rate, drive.kind
    return peers(
        history=drive.history,
        rate=None if rate is None else float(rate),
        power_on_hours=drive.power_on_hours,
        kind=kind,
        spreads=spreads(kind),
        field=endurance.endurance(drive.model, drive.capacity, kind),
    )


def _first_look(drive: Drive) -> FirstLook | None:
    power = Power(drive.power_on_hours, drive.power_cycles, drive.uptime)
    return first_look(drive.projection, power, fits(), bands(is_server=drive.kind.is_server))
