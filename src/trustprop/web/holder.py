"""The community that a server answers from."""

import gc
import logging
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from fastapi import HTTPException

import trustprop
from trustprop import Community
from trustprop.web.answers import Answers
from trustprop.web.blocks import Page
from trustprop.web.experiments import Experiments

log = logging.getLogger("trustprop.web")

_SLOW_LANES = 4  # fewer than the server's workers, so that quick requests still get one
_WAIT_FOR_LANE = 3  # seconds; after that, a refusal serves a program better than a stall
_RETRY_AFTER = 5  # seconds
_PASTS_KEPT = 2  # each is a community of its own
_PAGES_KEPT = 64  # so that sorting, paging and going back cost nothing


@contextmanager
def refusal_on_failure() -> Iterator[None]:
    try:
        yield
    except trustprop.TrustpropError as error:
        log.warning("The store has changed, and cannot be loaded. %s", error)
        raise HTTPException(503, "The store has changed, and cannot be loaded.") from None


class Served:
    """One state of the store, with what has been worked out from it."""

    def __init__(self, community: Community) -> None:
        self.community, self.experiments = community, Experiments(community)
        self.answers = Answers()
        self._going_back = threading.Lock()
        self._past = lru_cache(_PASTS_KEPT)(lambda date: trustprop.load(community, as_of=date))
        self.page = lru_cache(_PAGES_KEPT)(self._page)

    def at(self, date: str) -> Community:
        if not date:
            return self.community
        with self._going_back:  # several tabs on one date wait for one rebuild
            past = self._past(date)
        past.name = self.community.name
        return past

    def _page(
        self, make: Callable[..., Page], date: str, *arguments: Hashable
    ) -> trustprop.Result[Page]:
        return trustprop.run(lambda: make(self.at(date), *arguments))


class Holder:
    """Reloads a store that was rebuilt. Requests wait for that, since the old one may hold someone
    who has been erased. A request keeps the community that it started with."""

    def __init__(self, source: Any, options: dict[str, Any], name: str | None = None) -> None:
        self._source, self._options, self._name = source, options, name
        self._reloading = threading.Lock()
        self._slow_lanes = threading.Semaphore(_SLOW_LANES)
        self._prepare: Callable[[Served], None] | None = None
        self._load()

    def keep_prepared(self, prepare: Callable[[Served], None]) -> None:
        """Do this in the background, now and after each reload, so that no visitor waits for it."""
        self._prepare = prepare
        threading.Thread(target=prepare, args=[self._served], daemon=True).start()

    def _load(self) -> None:
        community = trustprop.load(self._source, **self._options)
        community.fitted()  # so that no visitor waits for a fit
        community.name = self._name or community.name
        self._served = Served(community)
        if self._prepare:
            self.keep_prepared(self._prepare)

    @property
    def served(self) -> Served:
        with self._reloading:
            if self._served.community.is_stale():
                with refusal_on_failure():
                    self._load()
                gc.collect()  # the old community's parts refer to each other, and are large
            return self._served

    @contextmanager
    def slowly(self, is_slow: bool) -> Iterator[None]:
        """Limit the API's requests for a past date, since each rebuilds a community."""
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
