"""Following a store, for a server that outlives its updates."""

import gc
import logging
import threading
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from trustprop.base.errors import StoreError, TrustpropError
from trustprop.jobs.community import Community
from trustprop.jobs.load import load

State = TypeVar("State")


class Reloading(Generic[State]):
    """Holds `make(community)`, and makes it again when the community's store is rewritten.

    Requests wait for the reload, since the old state may hold someone who has been erased.
    A request that is under way keeps the state that it started with.
    """

    def __init__(
        self, source: Any, options: dict[str, Any], make: Callable[[Community], State]
    ) -> None:
        self._source, self._options, self._make = source, options, make
        self._reloading = threading.Lock()
        self._load()

    def _load(self) -> None:
        community = load(self._source, **self._options)
        self._served, self._store = self._make(community), community.opened

    @property
    def served(self) -> State:
        with self._reloading:
            if self._store and self._store.is_replaced():
                try:
                    self._load()
                except TrustpropError as error:
                    message = "The store has changed, and cannot be loaded."
                    logging.getLogger("trustprop.web").warning("%s %s", message, error)
                    raise StoreError(message) from None  # the cause may name files
                gc.collect()  # the old community's parts refer to each other, and are large
            return self._served
