"""Merging several sources, so that each account, post, act and vote appears once.

A `Plan` holds what can only be decided by looking at all sources. With it, any rows can be
`prepared` separately, and then `combined` once all copies of a row are in one place.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import polars as pl

from trustprop.base.progress import step
from trustprop.intake.cleaning.stray_dates import Span
from trustprop.intake.identity.accounts import each_account_once, without_deleted_accounts
from trustprop.intake.merging.clones import clone_tables, rewritten_posts
from trustprop.intake.merging.containers import (
    COPY,
    lacking_from_containers,
    lacking_from_sites,
    newest_copies,
)
from trustprop.intake.merging.copies import each_post_once, is_in_order
from trustprop.intake.merging.origins import distinct_origins, renamed, renames_in
from trustprop.intake.merging.pulls import Pulls
from trustprop.intake.merging.vouches import current_vouches, replaced_lists, without_lists
from trustprop.intake.privacy import (
    check_provable,
    each_category_once,
    only_public,
    shown_threads,
    without_deleted_threads,
    without_private_threads,
)
from trustprop.intake.withdrawn import PLACE, WITHDRAWN, with_workspaces_joined, withdrawn_places
from trustprop.model.acts import RATING, REACTION
from trustprop.model.on_disk import is_large, with_text, without_text
from trustprop.model.records import (
    ERASED,
    FAR_FUTURE,
    IS_OPENING,
    OWN_TABLES,
    TIME,
    Dropped,
    Records,
    collected,
    height,
    stacked,
    stacked_posts,
)
from trustprop.sources.platforms import PLATFORMS, on_live_site

_Times = list[dict[str, datetime | None]]


def merge(sources: Sequence[Records], absent: str | None = None) -> Records:
    """Merge the sources. Where they disagree, the newest copy wins, or else the one given later."""
    with step("Merging the sources"):
        plan = Plan.of(sources, absent)
        prepared = [plan.prepared(number, records) for number, records in enumerate(sources)]
        return plan.finished(plan.combined(prepared))


@dataclass(frozen=True)
class Plan:
    """tables: the finished small tables, such as `origins` and `categories`.
    renames: for each source, its origins' final names.
    seen: for each source and origin, when its files were saved.
    gone: the copies of posts that were deleted or moved since, and why each is `removed`.
    closed: the places that are withdrawn.
    shown: threads that one copy proves to be public, and whose other copies are unproven.
    duplicates: for each source, the duplicate links that it lists separately from its posts.
    dropped: the count of posts in withdrawn places, which leave no record.
    pulls: which commits came by which pull requests, if there is a clone.
    replaced: the lists of vouches in the store, which is source 0, that were read again.
    """

    tables: dict[str, pl.DataFrame]
    renames: list[dict[str, str]]
    seen: _Times
    gone: pl.DataFrame
    closed: pl.DataFrame
    shown: pl.DataFrame
    duplicates: list[pl.DataFrame]
    dropped: Dropped
    pulls: Pulls | None
    replaced: list[str]

    @classmethod
    def of(cls, sources: Sequence[Records], absent: str | None = None) -> "Plan":
        """Plan the merge. `absent` says what to do with posts that newer files lack."""
        origins, renames = _final_origins(sources := sources or [Records.of()])
        sources = list(map(renamed, sources, renames))
        seen, posts = _times_seen(sources, set(origins["origin"])), stacked_posts(sources)

        listings = stacked(sources, "categories")
        withdrawn, closed = withdrawn_places(sources, listings, absent)
        categories = _open_categories(listings, closed, seen)
        check_provable(posts, categories, origins)

        containers = newest_copies(sources, absent)
        tables = {
            "origins": origins.join(closed, left_on="origin", right_on="site", how="anti"),
            "categories": categories,
            "containers": containers.join(closed, PLACE, "anti", maintain_order="left"),
            "withdrawn": withdrawn,
            "vouches": current_vouches(sources),
            **clone_tables(sources),
        }
        gone, shown = _gone_posts(sources, seen, origins, absent), shown_threads(posts, categories)
        # A dump's links may come in an archive of their own.
        apart = [each.duplicates for each in sources if not height(each.posts)]
        duplicates = [pl.concat([each.duplicates, *apart]).collect() for each in sources]
        dropped = _withdrawn_posts(posts, closed)
        if pulls := Pulls.of(sources, gone):
            tables = pulls.on_tables(tables)
        lists = replaced_lists(sources)
        return cls(tables, renames, seen, gone, closed, shown, duplicates, dropped, pulls, lists)

    def prepared(self, source: int, records: Records) -> Records:
        """Give any rows of a source their final origins and dates, and keep the public ones."""
        records = _without_gone(
            renamed(records, self.renames[source]), self.gone.filter(source=source)
        )
        records = without_lists(records, [] if source else self.replaced)
        records = only_public(records, self.tables["categories"], self.closed, self.shown)
        posts, times = _with_duplicates(records.posts, self.duplicates[source]), self.seen[source]
        posts = self.pulls.on_posts(posts) if self.pulls else posts
        edited = pl.when(pl.col("edited") < FAR_FUTURE).then("edited")
        home = pl.col("account").str.extract(r"^(.*):").fill_null("")
        return records.replace(
            posts=posts.with_columns(edited, _seen(pl.col("origin"), times)),
            accounts=records.accounts.with_columns(_seen(home, times)),
        )

    def combined(self, sources: Sequence[Records]) -> Records:
        """Deduplicate posts, acts and votes. Accounts are left in the order of their sources."""
        dropped = Dropped.sum(source.dropped for source in sources)
        votes = stacked(sources, "votes").drop("source")
        if (np.diff(np.sort(votes["id"].to_numpy())) == 0).any():
            votes = dropped.keep(
                votes, pl.col("id").is_last_distinct().over("origin"), "repeated vote"
            )
        is_live = on_live_site(self.tables["origins"].lazy())
        # The text of one large dump, in which no post has a second copy, stays where it is.
        given = [each.posts for each in sources if height(each.posts)]
        is_text_apart = len(given) == 1 and is_large(given[0]) and is_in_order(given[0])
        copies = [
            each.replace(posts=without_text(each.posts)) if is_text_apart else each
            for each in sources
        ]
        posts, former_authors = each_post_once(stacked(copies, "posts"), is_live, dropped)
        acts = _corrected(_with_posts(stacked(sources, "acts"), posts), dropped)
        accounts = stacked(sources, "accounts").sort("source", "person", "handle", "name")
        lost = former_authors.to_frame("account").with_columns(lost_post=True)
        posts = without_deleted_threads(without_private_threads(posts.drop("source")))
        return Records.of(
            posts=with_text(posts.lazy(), lambda: given[0]) if is_text_apart else posts,
            votes=votes,
            accounts=pl.concat([accounts.drop("source"), lost], how="diagonal"),
            acts=acts.drop("source"),
            **{table: stacked(sources, table).drop("source") for table in OWN_TABLES},
        ).counting(dropped)

    def finished(self, records: Records) -> Records:
        accounts = each_account_once(collected(records.accounts).with_row_index("source"))
        accounts = self.pulls.on_accounts(accounts) if self.pulls else accounts
        records = records.replace(**self.tables, accounts=accounts)
        dropped = Dropped.sum([records.dropped, self.dropped])
        return Records(dict(without_deleted_accounts(records).tables), dropped)


def _final_origins(sources: Sequence[Records]) -> tuple[pl.DataFrame, list[dict[str, str]]]:
    """The table `origins`, and for each source a map from its origins to their final names."""
    moved: list[dict[str, str]] = [{} for _ in sources]
    for moves in (platform.moves for platform in PLATFORMS if platform.moves):
        moved = [known | more for known, more in zip(moved, moves.renames(sources), strict=True)]
    origins = distinct_origins(list(map(renamed, sources, moved)))
    return origins, [renames_in(origins) | own for own in moved]


def _open_categories(listings: pl.DataFrame, closed: pl.DataFrame, seen: _Times) -> pl.DataFrame:
    """The table `categories`, from every source's rows."""
    copies = with_workspaces_joined(listings).join(closed, PLACE, "anti")
    is_newest = [_is_newest(seen, *copy) for copy in copies.select("source", "origin").rows()]
    return each_category_once(copies.with_columns(pl.Series("is_newest", is_newest, pl.Boolean)))


def _gone_posts(
    sources: Sequence[Records], seen: _Times, origins: pl.DataFrame, absent: str | None
) -> pl.DataFrame:
    found = [
        *(platform.moves.stale_posts(sources) for platform in PLATFORMS if platform.moves),
        lacking_from_containers(sources, origins, absent),
        rewritten_posts(sources, absent),
        *lacking_from_sites(sources, seen, origins, absent),
    ]
    return pl.concat(found).unique(COPY, keep="first")


def _withdrawn_posts(posts: pl.LazyFrame, closed: pl.DataFrame) -> Dropped:
    lost = posts.join(closed.lazy(), PLACE, "semi").select("origin", "id").unique()
    count = height(lost) if closed.height else 0
    return Dropped({WITHDRAWN: count} if count else {})


def _without_gone(records: Records, gone: pl.DataFrame) -> Records:
    if gone.is_empty():
        return records
    posts, key = collected(records.posts), ["origin", "id", "seen"]
    why = posts.select(key).join(gone, key, "left", nulls_equal=True, maintain_order="left")
    return records.replace(posts=posts.with_columns(why["removed"].fill_null(posts["removed"])))


def _with_duplicates(posts: pl.LazyFrame, links: pl.DataFrame) -> pl.LazyFrame:
    """Fill `duplicates` from `links`. Other questions of these origins get an empty list, which
    overrides an older copy's link."""
    if links.is_empty():
        return posts
    told = links.group_by("origin", id="post").agg(told=pl.col("original").unique().sort())
    posts = posts.join(told.lazy(), ["origin", "id"], "left", maintain_order="left")
    is_told = IS_OPENING & pl.col("origin").is_in(links["origin"].unique().implode())
    originals = pl.when(is_told).then(pl.col("told").fill_null([])).otherwise("duplicates")
    return posts.with_columns(duplicates=originals).drop("told")


def _with_posts(acts: pl.DataFrame, posts: pl.DataFrame) -> pl.DataFrame:
    """Keep only the reactions from each post's winning copy, since they are part of the post."""
    if REACTION not in acts["kind"]:
        return acts
    standing = posts.filter(pl.col("removed").fill_null(ERASED) == ERASED)
    copies = standing.select("origin", "source", post="id", stands=True)
    found = acts.join(copies, ["origin", "source", "post"], "left", maintain_order="left")
    return found.filter(pl.col("stands") | (pl.col("kind") != REACTION)).drop("stands")


def _is_newest(seen: _Times, source: int, origin: str) -> bool:
    *earlier, own = (times.get(origin) or datetime.min for times in seen[: source + 1])
    return all(time < own for time in earlier)


def _seen(origin: pl.Expr, times: dict[str, datetime | None]) -> pl.Expr:
    return pl.col("seen").fill_null(origin.replace_strict(times, default=None, return_dtype=TIME))


def _times_seen(sources: Sequence[Records], exported: set[str]) -> _Times:
    """When each source's files of each origin were saved, taken to be the latest time in them.

    A table that lacks most of the older posts of earlier sources is treated as a patch, and counts
    as being as new as those sources.
    """
    found: _Times = []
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
            before = stacked_posts(sources[:number]).filter(pl.col("origin") == origin)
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
    """Keep the last source's copy of acts with the same kind, people, time and post."""
    if acts["source"].n_unique() > 1:
        latest = pl.col("source").max().over("kind", "giver", "taker", "time", "origin", "post")
        stands, is_rating = pl.col("source") == latest, pl.col("kind") == RATING
        acts = dropped.keep(acts, stands | ~is_rating, "repeated rating")
        acts = dropped.keep(acts, stands | is_rating, "repeated act")
    return acts
