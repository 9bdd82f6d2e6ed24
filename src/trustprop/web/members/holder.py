"""The table that the members' server answers from. The community is not kept."""

import gc
import logging
import threading
from typing import Any

import polars as pl

import trustprop
from trustprop import Community
from trustprop.web.members.bands import members_table, require_ratings

log = logging.getLogger("trustprop.web")


class TableHolder:
    """Makes the table again when a store is rebuilt, so that someone erased is gone at once."""

    def __init__(self, source: Any, options: dict[str, Any]) -> None:
        self._source, self._options = source, options
        self._reloading = threading.Lock()
        community = trustprop.load(source, **options)
        require_ratings(community)
        self._take(community)

    def _take(self, community: Community) -> None:
        self._table, self._store = members_table(community), community.opened

    def table(self) -> pl.DataFrame:
        if self._store and self._store.is_replaced() and self._reloading.acquire(blocking=False):
            try:
                self._take(trustprop.load(self._source, **self._options))
                gc.collect()  # the community's parts refer to each other, and are large
            except trustprop.TrustpropError as error:
                log.warning("Still serving the store as it was. %s", error)
            finally:
                self._reloading.release()
        return self._table
