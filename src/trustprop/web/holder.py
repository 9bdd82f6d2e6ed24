"""What a server answers from: the community, its caches, and reloading when its store changes."""

import threading
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from cachetools import LRUCache, cached
from fastapi import HTTPException

import trustprop
from trustprop import Community, Report
from trustprop.base.notes import quiet
from trustprop.base.progress import watch_progress
from trustprop.jobs.reloading import Reloading
from trustprop.web.blocks import Page

_SLOW_LANES = 4  # fewer than the server's workers, so that quick requests still get one
_WAIT_FOR_LANE = 3  # seconds; after that, a refusal serves a program better than a stall
_RETRY_AFTER = "5"  # seconds
_PASTS_KEPT = 2  # each is a community of its own
_PAGES_KEPT = 64  # so that sorting, paging and going back cost nothing
_ANSWERS_KEPT, _CHARACTERS_KEPT = 1_000, 30_000_000


class Holder(Reloading["Served"]):
    """The explorer's community, with a limit on slow requests that outlasts a reload."""

    def __init__(self, source: Any, options: dict[str, Any], name: str | None = None) -> None:
        self._slow_lanes = threading.Semaphore(_SLOW_LANES)
        self._prepare: Callable[[Served], None] | None = None
        super().__init__(source, options, lambda community: Served(community, name))

    def keep_prepared(self, prepare: Callable[["Served"], None]) -> None:
        """Run `prepare` in the background, now and after each reload, so that no visitor waits."""
        self._prepare = prepare
        threading.Thread(target=prepare, args=[self._served], daemon=True).start()

    def _load(self) -> None:
        super()._load()
        if self._prepare:
            self.keep_prepared(self._prepare)

    @contextmanager
    def slowly(self, is_slow: bool) -> Iterator[None]:
        """Limit the API's requests for a past date, since each rebuilds a community."""
        if is_slow and not self._slow_lanes.acquire(timeout=_WAIT_FOR_LANE):
            message = "The server is busy. Try again in a moment."
            raise HTTPException(429, message, {"Retry-After": _RETRY_AFTER})
        try:
            yield
        finally:
            if is_slow:
                self._slow_lanes.release()


class Served:
    """One version of the store, with what has been computed from it."""

    def __init__(self, community: Community, name: str | None) -> None:
        community.fitted()  # so that no visitor waits for a fit
        community.name = name or community.name
        self.community, self.experiments, self.answers = (
            community,
            Experiments(community),
            Answers(),
        )
        self._going_back = threading.Lock()
        self._past = lru_cache(_PASTS_KEPT)(lambda date: trustprop.load(community, as_of=date))
        # With a condition, concurrent requests for one key wait for one computation.
        self.page = cached(LRUCache(_PAGES_KEPT), condition=threading.Condition())(self._page)

    def at(self, date: str) -> Community:
        if not date:
            return self.community
        with self._going_back:  # one rebuild at a time, shared by all who ask for that date
            past = self._past(date)
        past.name = self.community.name
        return past

    def _page(
        self, make: Callable[..., Page], date: str, *arguments: Hashable
    ) -> trustprop.Result[Page]:
        return trustprop.run(lambda: make(self.at(date), *arguments))


class Answers:
    """The API's latest answers. Concurrent calls of `get(key, work_out)` share one computation."""

    def __init__(self) -> None:
        kept: LRUCache[Hashable, str] = LRUCache(_CHARACTERS_KEPT, self._size)
        share = cached(kept, lambda key, work_out: key, condition=threading.Condition())
        self.get: Callable[[Hashable, Callable[[], str]], str] = share(lambda _, work: work())

    @staticmethod
    def _size(answer: str) -> int:
        """An answer's cache size: a floor limits their number; a ceiling lets the longest fit."""
        return min(max(len(answer), _CHARACTERS_KEPT // _ANSWERS_KEPT), _CHARACTERS_KEPT)


class Experiments:
    """Evaluations take minutes, so each runs once, in the background, and reports its progress."""

    def __init__(self, community: Community) -> None:
        self._community = community
        self._reports: dict[str, Future[Report]] = {}
        self._one_at_a_time = threading.Lock()
        self.progress: tuple[str, float | None] = ("Starting", None)
        """The title of the outermost step that has a total, and the fraction of it that is done."""

    def report(self, task: str) -> Future[Report]:
        future: Future[Report] = Future()
        if self._reports.setdefault(task, future) is future:
            threading.Thread(target=self._run, args=[task, future], daemon=True).start()
        return self._reports[task]

    def _run(self, task: str, future: Future[Report]) -> None:
        options: dict[str, Any] = {"folds": 1} if task == "ratings" else {}
        with self._one_at_a_time, watch_progress(self._watch), quiet():
            try:
                future.set_result(trustprop.evaluate(task, self._community, **options))
            except Exception as error:
                future.set_exception(error)

    @contextmanager
    def _watch(self, title: str, total: int | None) -> Iterator[Callable[[int], None]]:
        if self.progress[1] is not None:  # an outer step is being counted
            yield lambda amount: None
            return

        def advance(amount: int) -> None:
            if total:
                self.progress = title, (self.progress[1] or 0) + amount / total

        self.progress = title, 0 if total else None
        try:
            yield advance
        finally:
            self.progress = title, None
