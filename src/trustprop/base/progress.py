"""Progress. The library reports its steps; a front end decides how to show them."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Advance = Callable[[int], None]
Watcher = Callable[[str, int | None], AbstractContextManager[Advance]]

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def step(title: str, total: int | None = None) -> AbstractContextManager[Advance]:
    """A step of `total` units. It yields a function to call with each amount done."""
    watcher = _watcher.get()
    return watcher(title, total) if watcher else nullcontext(lambda amount: None)


@contextmanager
def watch_progress(watcher: Watcher) -> Iterator[None]:
    """Report each step to `watcher(title, total)`, a context manager that yields `advance`."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)
