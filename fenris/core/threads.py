"""Work on daemon threads, which is abandoned if it is late and never delays the exit."""

import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from typing import TypeVar

K = TypeVar("K")
T = TypeVar("T")


def in_background(job: Callable[[], T], name: str = "job") -> Future[T]:
    """Start the job on a thread of its own, and return its future result.

    An executor would not do, because Python waits for an executor's threads before it exits.
    """
    future = Future[T]()

    def run() -> None:
        try:
            future.set_result(job())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, name=f"fenris {name}", daemon=True).start()
    return future


def all_within(seconds: float, jobs: Mapping[K, Callable[[], T]]) -> dict[K, T | Exception]:
    """Run the jobs side by side. Return each one's result, its exception, or a TimeoutError."""
    futures = {key: in_background(job) for key, job in jobs.items()}
    wait(futures.values(), seconds)
    return {key: _outcome(future, seconds) for key, future in futures.items()}


def within(seconds: float, job: Callable[[], T]) -> T:
    """Return the job's result, or raise TimeoutError if it takes longer than this."""
    outcome = all_within(seconds, {None: job})[None]
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def _outcome(future: Future[T], seconds: float) -> T | Exception:
    if not future.done():
        return TimeoutError(f"no answer within {seconds:g} s")
    error = future.exception()
    return error if isinstance(error, Exception) else future.result()
