"""How long it takes until something is on the screen."""

import time
from collections.abc import Callable, Iterator, Sequence
from statistics import median

from benchmarks.rows import Row, in_turn, ratio
from benchmarks.screens import EMPTY, FIRST_REC, monitor, pause, settle
from benchmarks.terminal import Terminal
from benchmarks.workloads import busy_writer, crowd
from benchmarks.workspaces import FENRIS, LARGE, USUAL, Scratch, Size, write_rec
from fenris.core.workspace import real_time

TURNS = 9
REST_SECONDS = 0.7
CURSOR = "▸"
DRIVES_PANEL = "1"
WRITERS_START_AFTER = (2.0, 2.4, 2.8, 3.2, 3.6)  # seconds: all through the time between two ticks


def first_screens(scratch: Scratch) -> Iterator[Row]:
    def first_screen(command: Sequence[object], text: str) -> Callable[[], float]:
        def measure() -> float:
            with Terminal(command) as terminal:
                return 1000 * (terminal.wait_for(text) - terminal.started)

        return measure

    roots = map(scratch.warm, (USUAL, USUAL._replace(days=3650), LARGE))
    monitors = (first_screen([FENRIS, "--dir", root], FIRST_REC) for root in roots)
    empty, usual, decade, large = in_turn(first_screen(EMPTY, "row 19"), *monitors)
    yield ratio("First screen, usual", usual, empty, "ms", 1.8)
    yield ratio("First screen, ten years of readings", decade, usual, "ms", None)
    yield ratio("First screen, large", large, empty, "ms", None)


def new_writer(scratch: Scratch) -> Iterator[Row]:
    root, delays = scratch.warm(USUAL), []
    with crowd():
        for seconds in WRITERS_START_AFTER:
            with monitor(root) as terminal:
                terminal.wait_for(FIRST_REC)
                terminal.drain(seconds)
                started = time.perf_counter()
                with busy_writer(scratch.for_writers, "newcomer.py", "fresh.db"):
                    delays.append(terminal.wait_for("newcomer.py", "fresh.db") - started)
    detail = f"the slowest of {len(delays)}; the quickest took {min(delays):.1f} s"
    yield Row("A new writer and its file on the screen", max(delays), " s", 5, detail)


def responses(scratch: Scratch) -> Iterator[Row]:
    root, now = scratch.warm(LARGE), real_time()
    with crowd(), busy_writer(scratch.for_writers), monitor(root) as terminal:
        settle(terminal)
        saved = _delay(
            terminal,
            lambda turn: write_rec(root, 0, f"Saved-{turn}.", now),
            lambda turn: f"Saved-{turn}.",
        )
        yield Row("Saved file to screen, large, live", saved, " ms", 250)
        yield Row("Key to screen, large, live: move", _key(terminal, "j"), " ms", 50)
        yield Row("Key to screen, large, live: skip", _key(terminal, "s"), " ms", 50)
        confirmed = _key(terminal, "s", "undoes")
        yield Row("Key to its toast, with the write on disk", confirmed, " ms", None)
        pause(terminal)
        yield Row("Key to screen, large, paused: move", _key(terminal, "j"), " ms", 50)
    with monitor(scratch.warm(Size(drives=200, days=120, day_files=True))) as terminal:
        settle(terminal)
        terminal.press(DRIVES_PANEL)
        yield Row("Key to screen, 200 drives", _key(terminal, "j"), " ms", 50)


def _key(terminal: Terminal, key: str, text: str = CURSOR) -> float:
    return _delay(terminal, lambda _: terminal.press(key), lambda _: text)


def _delay(terminal: Terminal, cause: Callable[[int], object], text: Callable[[int], str]) -> float:
    """The median, in milliseconds. Both functions are given the turn's number."""
    delays = []
    for turn in range(TURNS):
        terminal.drain(REST_SECONDS)
        started = time.perf_counter()
        cause(turn)
        delays.append(1000 * (terminal.wait_for(text(turn)) - started))
    return median(delays)
