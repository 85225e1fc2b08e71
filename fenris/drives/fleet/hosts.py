"""Names for machines that share the host in their `instance` label, as `localhost` often is."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, combinations

from fenris.drives.fleet.scrapes import Pairs
from fenris.drives.sample import Sample

USUAL_LABELS = ("host", "hostname", "node", "nodename", "machine", "instance")

Telling = Mapping[str, Sequence[str]]  # by host, the labels that tell its machines apart


@dataclass
class _HostDrives:
    """The drives of one Prometheus target, and the times at which they were scraped."""

    drives: set[Hashable] = field(default_factory=set)
    times: set[int] = field(default_factory=set)


def telling_labels(known: Telling, found: Iterable[tuple[Pairs, Sample]]) -> Telling:
    """Return, for each host, the labels that tell its machines apart.

    A label that was once needed stays, so that no name changes while another machine is off.
    """
    hosts: dict[str, dict[Pairs, _HostDrives]] = defaultdict(lambda: defaultdict(_HostDrives))
    for target, sample in found:
        seen = hosts[sample.host or ""][target]
        seen.drives.add(_likeness(sample))
        seen.times.add(sample.reading.at)
    needed = {host: _needed(targets, known.get(host, ())) for host, targets in hosts.items()}
    return {**known, **{host: labels for host, labels in needed.items() if labels}}


def names(host: str, target: Pairs, telling: Telling) -> list[str]:
    """Return the names that a machine may have had as labels were added, its present one last."""
    labels = dict(target)
    told = [labels[label] for label in telling.get(host, ()) if label in labels]
    lists = accumulate(told, lambda before, text: f"{before}, {text}")
    return [host, *(f"{host} ({listed})" if host else listed for listed in lists)]


def _needed(targets: Mapping[Pairs, _HostDrives], known: Sequence[str]) -> list[str]:
    """Return the labels that tell one host's machines apart.

    Targets with a drive in common are one machine, which was scraped twice or in a restarted pod.
    """
    passing, apart = set[str](), []
    for one, other in combinations(targets, 2):
        differing = {label for label, _ in one ^ other}
        if targets[one].drives & targets[other].drives:
            passing |= differing
        elif one and other and targets[one].times & targets[other].times:
            apart.append(differing)

    def preference(label: str) -> tuple[bool, int, str]:
        rank = USUAL_LABELS.index(label) if label in USUAL_LABELS else len(USUAL_LABELS)
        return label in passing, rank, label

    needed = list(known)
    for differing in apart:
        if (differing - passing or differing).isdisjoint(needed):
            needed.append(min(differing, key=preference))
    return needed


def _likeness(sample: Sample) -> Hashable:
    """Return what identifies a drive: its key, or else its rough figures at this time."""
    reading = sample.reading
    figure = reading.counter or reading.power_on_hours or 0
    return sample.key or (sample.path, sample.model, reading.at, f"{figure:.3g}")
