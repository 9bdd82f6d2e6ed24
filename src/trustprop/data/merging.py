"""Several sources as one, with each account, post, act and vote once.

A `Plan` holds what can only be decided by looking at all sources. With it, any rows can be
`prepared` apart, and then `combined` wherever the copies of a row meet.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import polars as pl

from trustprop.data.acts import RATING
from trustprop.data.copies import each_post_once
from trustprop.data.identity.accounts import each_account_once, without_deleted_accounts
from trustprop.data.origins import distinct_origins, renamed, renames_in
from trustprop.data.privacy import (
    check_provable,
    each_category_once,
    only_public,
    without_deleted_threads,
    without_private_threads,
)
from trustprop.data.records import (
    FAR_FUTURE,
    OWN_TABLES,
    SCHEMAS,
    TIME,
    Dropped,
    Records,
    collected,
    height,
)
from trustprop.data.stray_dates import Span


def merge(sources: Sequence[Records]) -> Records:
    """Where sources disagree, the newest copy stands, or else the one given later."""
    plan = Plan.of(sources)
    prepared = [plan.prepared(number, records) for number, records in enumerate(sources)]
    return plan.finished(combined(prepared))


@dataclass(frozen=True)
class Plan:
    """seen: for each source and origin, when its copies were made."""

    origins: pl.DataFrame
    categories: pl.DataFrame
    seen: list[dict[str, datetime | None]]

    @classmethod
    def of(cls, sources: Sequence[Records]) -> "Plan":
        sources = sources or [Records.of()]
        origins = distinct_origins(sources)
        sources = [renamed(source, renames_in(origins)) for source in sources]
        seen = _times_seen(sources, set(origins["origin"]))
        copies = _stacked(sources, "categories")
        is_newest = [_is_newest(seen, *copy) for copy in copies.select("source", "origin").rows()]
        categories = each_category_once(
            copies.with_columns(pl.Series("is_newest", is_newest, pl.Boolean))
        )
        check_provable(_posts_of(sources), categories, origins)
        return cls(origins, categories, seen)

    def prepared(self, source: int, records: Records) -> Records:
        """Some or all rows of a source: under their final origins, dated, and only the public."""
        records = only_public(renamed(records, renames_in(self.origins)), self.categories)
        times = self.seen[source]
        edited = pl.when(pl.col("edited") < FAR_FUTURE).then("edited")
        home = pl.col("account").str.extract(r"^(.*):").fill_null("")
        return records.replace(
            posts=records.posts.with_columns(edited, _seen(pl.col("origin"), times)),
            accounts=records.accounts.with_columns(_seen(home, times)),
        )

    def finished(self, records: Records) -> Records:
        accounts = each_account_once(collected(records.accounts).with_row_index("source"))
        records = records.replace(
            origins=self.origins, categories=self.categories, accounts=accounts
        )
        return Records(dict(without_deleted_accounts(records).tables), records.dropped)


def combined(sources: Sequence[Records]) -> Records:
    """Each post, act and vote once. Accounts are left in the order of their sources."""
    dropped = Dropped.sum(source.dropped for source in sources)
    votes = _stacked(sources, "votes").drop("source")
    if (np.diff(np.sort(votes["id"].to_numpy())) == 0).any():
        votes = dropped.keep(votes, pl.col("id").is_last_distinct().over("origin"), "repeated vote")
    posts, former_authors = each_post_once(_stacked(sources, "posts"), dropped)
    accounts = _stacked(sources, "accounts").sort("source", "person", "handle", "name")
    lost = former_authors.to_frame("account").with_columns(lost_post=True)
    return Records.of(
        posts=without_deleted_threads(without_private_threads(posts)),
        votes=votes,
        accounts=pl.concat([accounts.drop("source"), lost], how="diagonal"),
        acts=_corrected(_stacked(sources, "acts"), dropped),
        **{table: _stacked(sources, table).drop("source") for table in OWN_TABLES},
    ).counting(dropped)


def _stacked(sources: Sequence[Records], table: str) -> pl.DataFrame:
    frames = [
        collected(source.tables[table]).with_columns(source=pl.lit(number, pl.Int32))
        for number, source in enumerate(sources)
    ]
    empty = pl.DataFrame(schema={**SCHEMAS[table], "source": pl.Int32})
    return pl.concat([frame for frame in frames if frame.height] or [empty])


def _posts_of(sources: Sequence[Records]) -> pl.LazyFrame:
    return pl.concat(source.posts.drop("words") for source in sources)


def _is_newest(seen: list[dict[str, datetime | None]], source: int, origin: str) -> bool:
    *earlier, own = (times.get(origin) or datetime.min for times in seen[: source + 1])
    return all(time < own for time in earlier)


def _seen(origin: pl.Expr, times: dict[str, datetime | None]) -> pl.Expr:
    return pl.col("seen").fill_null(origin.replace_strict(times, default=None, return_dtype=TIME))


def _times_seen(sources: Sequence[Records], exported: set[str]) -> list[dict[str, datetime | None]]:
    """A file was saved no earlier than the latest time in it, so an older dump shows its age.

    A table is the exception if it lacks most of the posts that earlier sources have from before
    that time. It is then no export but a correction, and is as new as they are.
    """
    found: list[dict[str, datetime | None]] = []
    for number, source in enumerate(sources):
        span = Span.of(source)
        latest = pl.max_horizontal("created", "edited", "seen")
        times = [
            source.posts.filter(~span.is_stray("created")).select("origin", time=latest),
            source.votes.select("origin", time="created"),
        ]
        known = pl.concat(times).filter(pl.col("time") < FAR_FUTURE)
        own = dict(known.group_by("origin").agg(pl.max("time")).collect().rows())
        earlier = {origin for each in found for origin in each}
        for origin in (earlier - exported) & _origins_in(source, earlier):
            time = own.get(origin)
            before = _posts_of(sources[:number]).filter(pl.col("origin") == origin)
            before = (
                before.filter(pl.col("created") <= (time or datetime.max)).select("id").unique()
            )
            lacking = before.join(source.posts.filter(origin=origin), "id", "anti")
            if time is None or 2 * height(lacking) >= height(before):
                own[origin] = max(filter(None, (each.get(origin) for each in [*found, own])))
        found.append(own)
    return found


def _origins_in(source: Records, among: set[str]) -> set[str]:
    return set(source.posts.select("origin").unique().collect().to_series()) if among else set()


def _corrected(acts: pl.DataFrame, dropped: Dropped) -> pl.DataFrame:
    """A later source's act replaces an earlier one's between the same two at the same time."""
    if acts["source"].n_unique() > 1:
        latest = pl.col("source").max().over("kind", "giver", "taker", "time", "origin", "post")
        stands, is_rating = pl.col("source") == latest, pl.col("kind") == RATING
        acts = dropped.keep(acts, stands | ~is_rating, "repeated rating")
        acts = dropped.keep(acts, stands | is_rating, "repeated act")
    return acts.drop("source")
