"""Progress and notes, on standard error."""

import os
import re
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass

from trustprop.base.errors import worded
from trustprop.base.progress import Watcher, watch_progress

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# Seconds between progress lines in a log: first wait, growth factor, cap. An hour gives about 20.
_FIRST_LINE, _SLOWER, _LONGEST_SILENCE = 3, 2, 300
_WHOLE = "Working"


def plain(text: str) -> str:
    """Text with control characters escaped, so that it cannot steer a terminal."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def with_flags(message: object) -> str:
    """The library's message, with its parameters spelt as the command line has them."""
    return worded(message, lambda name: "--" + name.strip("_").replace("_", "-"))


def note(message: object) -> None:
    try:
        print(plain(with_flags(message)), file=sys.stderr)
    except BrokenPipeError:  # the reader has gone, as under `2>&1 | head`; the job must finish
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())


@contextmanager
def progress_shown(is_endless: bool) -> Iterator[None]:
    """Show progress. Unless the job is endless, one overall step covers the gaps between steps."""
    with (
        _bars() if sys.stderr.isatty() else _lines() as watcher,
        watch_progress(watcher),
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
    """For a log file: a line on what is going on, at ever longer intervals."""
    steps: list[_Step] = []
    start, ended = time.monotonic(), threading.Event()

    @contextmanager
    def logged(title: str, total: int | None) -> Iterator[Callable[[int], None]]:
        steps.append(step := _Step(title, total))
        try:
            yield step.advance
        finally:
            steps.remove(step)

    def report() -> None:
        wait: float = _FIRST_LINE
        while not ended.wait(wait):
            wait = min(wait * _SLOWER, _LONGEST_SILENCE)
            if now := list(steps):  # the outermost step with a total, or else the innermost
                step = next((each for each in now if each.total), now[-1])
                part = f"{min(step.done / step.total, 1):.0%}, " if step.total else ""
                note(f"{step.title} ({part}{time.monotonic() - start:.0f} s)")

    threading.Thread(target=report, daemon=True).start()
    try:
        yield logged
    finally:
        ended.set()


@dataclass(eq=False)
class _Step:
    title: str
    total: int | None
    done: int = 0

    def advance(self, amount: int) -> None:
        self.done += amount
