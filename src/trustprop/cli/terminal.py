"""Progress and notes, on standard error."""

import math
import re
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

import trustprop

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_QUIET_SECONDS = 1.5  # a step that ends sooner is not worth a line in a log
_LOG_SECONDS = 10  # between lines about one step: a sign of life that does not flood the log
_WHOLE = "Working"

Watcher = Callable[[str, int | None], AbstractContextManager[Callable[[int], None]]]


def plain(text: str) -> str:
    """Text with control characters escaped, so that it cannot steer a terminal."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def with_flags(message: object) -> str:
    """The library's message, with its parameters spelt as the command line has them."""
    return trustprop.worded(message, lambda name: "--" + name.strip("_").replace("_", "-"))


def note(message: object) -> None:
    print(plain(with_flags(message)), file=sys.stderr)


@contextmanager
def progress_shown(is_endless: bool) -> Iterator[None]:
    """Show progress. Unless the job is endless, one overall step covers the gaps between steps."""
    with (
        _bars() if sys.stderr.isatty() else _lines() as watcher,
        trustprop.watch_progress(watcher),
        nullcontext() if is_endless else watcher(_WHOLE, None),
    ):
        yield


@contextmanager
def _bars() -> Iterator[Watcher]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    title_column = TextColumn("{task.description}", markup=False)
    columns = (title_column, BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    bars = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)

    @contextmanager
    def bar(title: str, total: int | None) -> Iterator[Callable[[int], None]]:
        task = bars.add_task(plain(title), total=total)
        try:
            yield lambda amount: bars.advance(task, amount)
        finally:
            bars.remove_task(task)

    with bars:
        yield bar


@contextmanager
def _lines() -> Iterator[Watcher]:
    """For a log file: a line once a step has proved slow, and now and then after that."""
    spoke = -math.inf

    @contextmanager
    def logged(title: str, total: int | None) -> Iterator[Callable[[int], None]]:
        done, start, ended = 0, time.monotonic(), threading.Event()

        def advance(amount: int) -> None:
            nonlocal done
            done += amount

        def report() -> None:
            nonlocal spoke
            wait: float = _QUIET_SECONDS
            while not ended.wait(wait):
                now, wait = time.monotonic(), _LOG_SECONDS
                if title != _WHOLE or now - spoke > _LOG_SECONDS:
                    part = f"{min(done / total, 1):.0%}, " if total else ""
                    note(f"{title} ({part}{now - start:.0f} s)")
                    spoke = now

        threading.Thread(target=report, daemon=True).start()
        try:
            yield advance
        finally:
            ended.set()

    yield logged
