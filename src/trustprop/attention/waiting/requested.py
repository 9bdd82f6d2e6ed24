"""Who has been asked to review a waiting change, or assigned to a waiting issue."""

import numpy as np
import polars as pl

from trustprop.base.arrays import NOBODY, sums
from trustprop.base.notes import joined, spelt_date
from trustprop.ranking.network import Network
from trustprop.trust.code.people import around, open_requests


class Requested:
    """holders: `thread` and the `number` of each such person who is neither away nor gone.
    named: for each `thread`, the names of all who are `requested`, and the same in `sentences`.
    load: each person's open requests: waiting threads, and any other change to review.
    """

    def __init__(self, network: Network, waiting: pl.DataFrame) -> None:
        self._network = network
        reviews, assigned = (open_requests(network, each) for each in ("reviewers", "assignees"))
        rows = pl.concat(
            [reviews.with_columns(is_review=True), assigned.with_columns(is_review=False)]
        )
        rows = rows.unique(["thread", "person", "name"], keep="first")
        rows = rows.join(waiting["thread", "asker", "venue"], "thread").sort("thread", "name")
        rows = rows.filter((pl.col("person") != pl.col("asker")) | (pl.col("person") == NOBODY))
        requests = pl.concat([reviews, rows.select(reviews.columns)]).unique()
        known = requests.filter(pl.col("person") != NOBODY)
        self.load = sums(known["person"], None, network.size).astype(int)
        everyone = np.arange(network.size)
        self._around = {venue: around(network, venue, everyone) for venue in set(rows["venue"])}
        absence = [self._absence(*row) for row in rows.select("person", "venue").rows()]
        rows = rows.with_columns(absence=pl.Series(absence, dtype=pl.String))
        self.holders = rows.filter(pl.col("absence").is_null()).select("thread", number="person")
        named = [
            (thread, ", ".join(some["name"]), _sentences(some))
            for (thread,), some in rows.group_by("thread")
        ]
        schema = {"thread": pl.UInt32, "requested": pl.String, "sentences": pl.String}
        self.named = pl.DataFrame(named, schema, orient="row")

    def _absence(self, person: int, venue: int) -> str | None:
        if person == NOBODY:
            return "has never posted here"
        if last := self._network.roster.away.get(person):
            return f"is away until {spelt_date(last)}"
        return None if person in self._around[venue] else "is no longer around"


def _sentences(rows: pl.DataFrame) -> str:
    sentences = []
    for is_review, what in ((True, "A review was requested from"), (False, "Assigned to")):
        if names := rows.filter(is_review=is_review)["name"].to_list():
            sentences.append(f"{what} {joined(names)}.")
    sentences += [f"{name} {why}." for name, why in rows["name", "absence"].rows() if why]
    return " ".join(sentences)
