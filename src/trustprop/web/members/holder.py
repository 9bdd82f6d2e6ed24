"""The table that the members' server answers from. The community is not kept."""

import gc
import threading
from typing import Any

import polars as pl

import trustprop
from trustprop import Community
from trustprop.web.holder import refusal_on_failure
from trustprop.web.members.bands import members_table, require_ratings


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
        with self._reloading:
            if self._store and self._store.is_replaced():
                with refusal_on_failure():
                    self._take(trustprop.load(self._source, **self._options))
                gc.collect()  # the community's parts refer to each other, and are large
            return self._table
