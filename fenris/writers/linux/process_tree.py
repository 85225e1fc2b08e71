"""A writer's processes, under their ancestors and over their children."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from fenris.writers.linux.names import program_name
from fenris.writers.linux.processes import command_of, pids_in, stat_of, written_by
from fenris.writers.rules.tick import Relative

MOST_LINES = 40


def process_tree(root: Path, pids: Sequence[int]) -> list[Relative]:
    proc = str(root / "proc")
    stats = {pid: stat for pid in pids_in(proc) if (stat := stat_of(f"{proc}/{pid}"))}
    children = defaultdict(list)
    for pid, stat in stats.items():
        children[stat.parent].append(pid)

    shown: set[int] = set()
    for pid in pids:
        while pid in stats and pid not in shown and len(shown) < MOST_LINES:
            shown.add(pid)
            pid = stats[pid].parent
    waiting = [pid for pid in pids if pid in shown]
    while waiting and len(shown) < MOST_LINES:
        pid = waiting.pop(0)
        shown.add(pid)
        waiting += [child for child in children[pid] if child not in shown]

    lines = []

    def add(pid: int, depth: int) -> None:
        folder = f"{proc}/{pid}"
        name = program_name(command_of(folder, stats[pid]))
        lines.append(Relative(pid, name, depth, written_by(folder)))
        for child in sorted(shown.intersection(children[pid])):
            add(child, depth + 1)

    for pid in sorted(shown):
        if stats[pid].parent not in shown:
            add(pid, 0)
    return lines
