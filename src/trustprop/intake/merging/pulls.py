"""Joining a clone's commits to the pull requests that brought them in, and their authors by that.

Both stay in the records, and the join is made anew at every merge, so either may come first.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Self

import polars as pl

from trustprop.intake.identity.openers import openers
from trustprop.model.marks import CLAIM, IN_GIT
from trustprop.model.records import (
    ERASED,
    QUESTION,
    SCHEMAS,
    TEAM,
    TEXTS,
    Records,
    stacked,
    stacked_posts,
)

_COMMIT = ["origin", "thread"]
_SAME_DAY = timedelta(days=1)
_AT_ONCE = timedelta(seconds=10)  # GitHub rebases a pull request's commits within this time


@dataclass(frozen=True)
class Pulls:
    """homes: for each clone's `origin`, the repository that is its `home`.
    commits: the `origin` and `thread` of each commit that came by a `pull` request, and whether
        its author `is_erased` under that repository's account.
    authors: each `account` of git's, and the account of the `opener` who is the same person.
    """

    homes: pl.DataFrame
    commits: pl.DataFrame
    authors: pl.DataFrame

    @classmethod
    def of(cls, sources: Sequence[Records], gone: pl.DataFrame) -> Self | None:
        """None where there is no clone. `gone` are the copies of posts that no longer stand."""
        clones = stacked(sources, "clones").unique("origin", keep="last")
        if clones.is_empty():
            return None
        is_commit = pl.col("origin").is_in(clones["origin"].implode())
        changes = _changes(sources, gone)
        commits, pulls = changes.filter(is_commit), changes.filter(~is_commit)
        pulls = pulls.select(
            home="origin", pull="thread", opener="account", merged="closed", key="landed_as"
        )
        matches = _matches(commits, pulls)
        homes = _homes(matches, clones, stacked(sources, "origins"))
        found = _with_rebased(_best(matches.join(homes, ["origin", "home"], "semi")), commits)
        team = stacked_posts(sources).filter(pl.col("role").is_in(TEAM)).select("account").unique()
        authors = openers(found, commits, stacked(sources, "accounts"), team.collect()["account"])
        erased = authors.filter(opener=ERASED)["account"].implode()
        is_erased = pl.col("account").is_in(erased) & (pl.col("opener") == ERASED)
        found = found.select(*_COMMIT, "pull", is_erased=is_erased)
        return cls(homes, found, authors.filter(pl.col("opener") != ERASED))

    def on_posts(self, posts: pl.LazyFrame) -> pl.LazyFrame:
        """Give each commit's posts their `pull`, and their repository as their `site`. The
        repository's labels are then the topics, and not the commits' folders."""
        posts = (
            posts.drop("pull")
            .join(self.commits.lazy(), _COMMIT, "left", maintain_order="left")
            .join(self.homes.lazy(), "origin", "left", maintain_order="left")
        )
        is_erased = pl.col("is_erased") & (pl.col("kind") == QUESTION)
        return posts.with_columns(
            site=pl.coalesce("home", "site"),
            tags=pl.when(pl.col("home").is_null()).then("tags").otherwise(pl.lit([], TEXTS)),
            removed=pl.when(is_erased).then(pl.lit(ERASED)).otherwise("removed"),
        ).select(*SCHEMAS["posts"])

    def on_tables(self, tables: dict[str, pl.DataFrame]) -> dict[str, pl.DataFrame]:
        """The small tables, where a clone has its repository's name and links."""
        origins = tables["origins"]
        prefixes = self.homes.join(origins.select("prefix", home="origin"), "home").drop("home")
        sites = self.homes.select("origin", site="home")
        return tables | {
            "origins": origins.update(prefixes, "origin", maintain_order="left"),
            "clones": tables["clones"].update(sites, "origin", maintain_order="left"),
        }

    def on_accounts(self, accounts: pl.DataFrame) -> pl.DataFrame:
        """Let each opener claim their accounts in git, in place of any that they claimed before."""
        claims = self.authors.group_by(account_="opener").agg(claims=CLAIM + pl.col("account"))
        accounts = accounts.join(
            claims, left_on="account", right_on="account_", how="left", maintain_order="left"
        )
        others = pl.col("links").list.filter(~pl.element().str.starts_with(CLAIM + IN_GIT))
        links = others.fill_null([]).list.concat(pl.col("claims").fill_null([])).list.sort()
        return accounts.with_columns(pl.when(links.list.len() > 0).then(links)).drop("claims")


def _changes(sources: Sequence[Records], gone: pl.DataFrame) -> pl.DataFrame:
    """The last copy of each commit and merged pull request. An erased author is ERASED."""
    columns = ("origin", "id", "source", "seen", "thread", "account", "closed", "landed_as")
    merged = stacked_posts(sources).filter(kind=QUESTION, state="merged")
    copies = merged.select(*columns, "removed").collect()
    copies = copies.join(gone, ["origin", "id", "source"], "anti").sort("seen", "source")
    is_erased = pl.col("removed") == ERASED
    # A fresh copy still has its author, through whom erasure finds their other accounts.
    account = pl.coalesce(
        pl.col("account").drop_nulls().last(), pl.when(is_erased.any()).then(pl.lit(ERASED))
    )
    return (
        copies.filter(pl.col("removed").is_null() | is_erased)
        .group_by(_COMMIT)
        .agg(pl.col("closed", "landed_as").drop_nulls().last(), account=account)
    )


def _matches(commits: pl.DataFrame, pulls: pl.DataFrame) -> pl.DataFrame:
    """Each commit with the pull requests that it may have landed as: by the id of the commit that
    GitHub made, or else by a number, which `is_claimed` by the subject alone."""
    keys = commits.with_columns(order=pl.int_ranges(pl.col("landed_as").list.len()))
    keys = keys.explode("landed_as", "order").rename({"landed_as": "key"})
    by_id = keys.join(pulls.explode("key"), "key").with_columns(is_claimed=False)
    numbered = pulls.join(by_id, ["home", "pull"], "anti").with_columns(key="#" + pl.col("pull"))
    by_number = keys.join(numbered, "key").with_columns(is_claimed=True)
    is_timely = (pl.col("closed") - pl.col("merged")).abs() <= _SAME_DAY
    return pl.concat([by_id, by_number]).with_columns(is_sure=~pl.col("is_claimed") | is_timely)


def _homes(matches: pl.DataFrame, clones: pl.DataFrame, origins: pl.DataFrame) -> pl.DataFrame:
    """A clone's repository is the one that its remote names, or that most of its commits fit."""
    named = clones.join(origins, left_on="site", right_on="origin", how="semi")
    counts = matches.group_by("origin", "home").agg(pl.sum("is_sure"), pl.len())
    fitting = counts.filter(2 * pl.col("is_sure") >= pl.col("len")).sort("is_sure", "home")
    homes = pl.concat([fitting.select("origin", "home"), named.select("origin", home="site")])
    return homes.unique("origin", keep="last")


def _best(matches: pl.DataFrame) -> pl.DataFrame:
    """One pull request for each commit. A later commit that only mentions a number has none."""
    is_first = pl.col("closed") == pl.col("closed").min().over("home", "pull")
    matches = matches.filter(
        pl.col("is_sure") | (is_first & ~pl.col("is_sure").any().over("home", "pull"))
    )
    return matches.sort("order", "pull").unique(_COMMIT, keep="first")


def _with_rebased(found: pl.DataFrame, commits: pl.DataFrame) -> pl.DataFrame:
    """A rebase puts several commits on the branch at once, and GitHub names only the last."""
    lasts = found.filter((pl.col("closed") - pl.col("merged")).abs() <= _AT_ONCE, order=0)
    others = commits.join(found, _COMMIT, "anti").drop_nulls(["closed", "account"])
    rebased = others.sort("closed").join_asof(
        lasts.drop("thread").sort("closed", "pull"),
        on="closed",
        by=["origin", "account"],
        strategy="forward",
        tolerance=_AT_ONCE,
        check_sortedness=False,
    )
    return pl.concat([found, rebased.drop_nulls("pull").select(found.columns)])
