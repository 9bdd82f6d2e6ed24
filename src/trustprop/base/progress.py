"""Progress and notes. The library reports them; a front decides how to show them."""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Advance = Callable[[int], None]
Watcher = Callable[[str, int | None], AbstractContextManager[Advance]]

log = logging.getLogger("trustprop")
_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)
_is_quiet = ContextVar("is_quiet", default=False)
log.addFilter(lambda record: not _is_quiet.get())


def step(title: str, total: int | None = None) -> AbstractContextManager[Advance]:
    """A step of `total` units. It yields a function to call with each amount done."""
    watcher = _watcher.get()
    return watcher(title, total) if watcher else nullcontext(lambda amount: None)


@contextmanager
def quiet() -> Iterator[None]:
    """Without notes, for work that repeats what the user has been told once."""
    token = _is_quiet.set(True)
    try:
        yield
    finally:
        _is_quiet.reset(token)


@contextmanager
def watch_progress(watcher: Watcher) -> Iterator[None]:
    """Report each step to `watcher(title, total)`, a context manager that yields `advance`."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)
