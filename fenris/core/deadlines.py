"""Waiting for something slow only so long. What is late is abandoned, and never delays exit."""

import threading
import time
from collections.abc import Callable, Mapping
from typing import TypeVar

K = TypeVar("K")
T = TypeVar("T")


def all_within(seconds: float, jobs: Mapping[K, Callable[[], T]]) -> dict[K, T | Exception]:
    """Run the jobs side by side. Each gives its result, its exception, or a TimeoutError."""
    results: dict[K, T | Exception] = {}

    def run(key: K) -> None:
        try:
            results[key] = jobs[key]()
        except Exception as error:
            results[key] = error

    threads = [threading.Thread(target=run, args=(key,), daemon=True) for key in jobs]
    for thread in threads:
        thread.start()
    deadline = time.monotonic() + seconds
    for thread in threads:
        thread.join(max(0.0, deadline - time.monotonic()))
    return {key: results.get(key, TimeoutError(f"no answer within {seconds:g} s")) for key in jobs}


def within(seconds: float, job: Callable[[], T]) -> T:
    result = all_within(seconds, {None: job})[None]
    if isinstance(result, Exception):
        raise result
    return result
