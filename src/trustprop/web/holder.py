"""The community that a server answers from."""

import gc
import logging
import threading
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any
from weakref import WeakKeyDictionary

from fastapi import HTTPException

import trustprop

log = logging.getLogger("trustprop.web")

_SLOW_LANES = 4  # fewer than the server's workers, so that quick requests still get one
_WAIT_FOR_LANE = 3  # seconds; after that, a refusal serves a visitor better than a stalled page
_RETRY_AFTER = 5  # seconds


class Holder:
    """Reloads a store that was rebuilt. A request keeps the community that it started with."""

    def __init__(self, source: Any, options: dict[str, Any]) -> None:
        self._source, self._options = source, options
        self._reloading = threading.Lock()
        self._evaluator = ThreadPoolExecutor(1)
        self._reports: WeakKeyDictionary[
            trustprop.Community, dict[str, Future[trustprop.Report]]
        ] = WeakKeyDictionary()
        self._slow_lanes = threading.Semaphore(_SLOW_LANES)
        self._load()

    def _load(self) -> None:
        community = trustprop.load(self._source, **self._options)
        community.parts()  # so that no visitor waits for a fit
        self._community = community

    @property
    def community(self) -> trustprop.Community:
        if self._community.is_stale() and self._reloading.acquire(blocking=False):
            try:
                self._load()
                gc.collect()  # the old community's parts refer to each other, and are large
            except trustprop.TrustpropError as error:
                log.warning("Still serving the store as it was. %s", error)
            finally:
                self._reloading.release()
        return self._community

    @contextmanager
    def slowly(self, is_slow: bool) -> Iterator[None]:
        """Limit the requests for a past date that run at once, since each rebuilds a community."""
        if is_slow and not self._slow_lanes.acquire(timeout=_WAIT_FOR_LANE):
            raise HTTPException(
                429,
                "The server is busy. Try again in a moment.",
                {"Retry-After": str(_RETRY_AFTER)},
            )
        try:
            yield
        finally:
            if is_slow:
                self._slow_lanes.release()

    def report(self, task: str) -> Future[trustprop.Report]:
        """An evaluation takes minutes, so each runs once, in the background."""
        community = self.community
        reports = self._reports.setdefault(community, {})
        if task not in reports:
            options: dict[str, Any] = {"folds": 1} if task == "ratings" else {}
            reports[task] = self._evaluator.submit(
                lambda: trustprop.run(trustprop.evaluate, task, community, **options).value
            )
        return reports[task]
