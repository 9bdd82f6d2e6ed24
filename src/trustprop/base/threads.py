"""One thread limit for all numeric libraries. This module imports none of those libraries."""

import math
import os
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from contextvars import copy_context
from importlib import import_module
from pathlib import Path
from typing import TypeVar

from trustprop.base.errors import InputError
from trustprop.base.progress import step

Item = TypeVar("Item")
Done = TypeVar("Done")

VARIABLE = "TRUSTPROP_THREADS"

# Environment variables that limit threads. Each library reads its variable when it is imported.
_LIBRARIES = ("POLARS_MAX_THREADS", "OMP_NUM_THREADS")  # BLAS libraries follow the second
_MOST = 1_024
_CONTROL_GROUPS = Path("/sys/fs/cgroup")


def budget() -> int:
    """The number of threads to use: the user's setting, or else the usable cores within quota."""
    for name in (VARIABLE, "NUMBA_NUM_THREADS"):
        if chosen := os.environ.get(name):
            return _checked(chosen, name)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(math.floor(min(cores or 1, _quota())), 1)


def thread_pool() -> ThreadPoolExecutor:
    """A pool of `budget()` Python threads, which sleep when idle. OpenMP's threads would
    busy-wait, and Numba's can abort a threaded server."""
    return ThreadPoolExecutor(budget())


def side_by_side(
    title: str, job: Callable[[Item], Done], items: Sequence[Item], at_once: int = 4
) -> Iterator[Done]:
    """`in_order`, with progress."""
    with step(title, len(items)) as advance:
        for done in in_order(job, items, at_once):
            advance(1)
            yield done


def in_order(
    job: Callable[[Item], Done], items: Sequence[Item], at_once: int = 4
) -> Iterator[Done]:
    """Yield each `job(item)`. At most `at_once` jobs run, to bound memory."""
    threads, waiting = min(budget(), at_once), deque[Future[Done]]()
    with ThreadPoolExecutor(threads) as pool:
        for number, item in enumerate(items, 1):
            waiting.append(pool.submit(copy_context().run, job, item))
            while len(waiting) > (threads if number < len(items) else 0):
                yield waiting.popleft().result()


@contextmanager
def meanwhile(job: Callable[[], Done]) -> Iterator[Callable[[], Done]]:
    """Start `job` in the background if a thread is spare. Yield a function that gets its result."""
    with thread_pool() as pool:
        yield pool.submit(copy_context().run, job).result if budget() > 1 else job


def importing(*modules: str) -> AbstractContextManager[object]:
    """Import these slow modules meanwhile, for use after work that leaves Python idle."""
    if missing := [name for name in modules if name not in sys.modules]:
        return meanwhile(lambda: [import_module(name) for name in missing])
    return nullcontext()


def limit_threads(count: int | None = None) -> None:
    """Limit threads to `count`, or else to TRUSTPROP_THREADS. Polars ignores it once imported."""
    if count is not None:
        os.environ[VARIABLE] = str(_checked(count, "`threads=`"))
    if os.environ.get(VARIABLE):
        os.environ.update(dict.fromkeys(_LIBRARIES, str(budget())))


def _checked(count: object, name: str) -> int:
    if not (str(count).isdecimal() and 1 <= int(str(count)) <= _MOST):
        raise InputError(f"{name} must be a whole number from 1 to {_MOST:,}.")
    return int(str(count))


def _quota() -> float:
    """The tightest CPU quota, in cores, that a container or a service manager has set."""
    own = Path()
    with suppress(OSError, IndexError):
        own = Path(Path("/proc/self/cgroup").read_text().split("0::/")[1].strip())
    files = [[folder / "cpu.max"] for folder in (own, *own.parents)]
    files.append([Path("cpu/cpu.cfs_quota_us"), Path("cpu/cpu.cfs_period_us")])  # version 1
    quotas = [math.inf]
    for some in files:
        with suppress(OSError, ValueError):  # absent, or "max"
            time, period = map(
                int, " ".join((_CONTROL_GROUPS / name).read_text() for name in some).split()
            )
            quotas.append(time / period if time > 0 else math.inf)
    return min(quotas)
