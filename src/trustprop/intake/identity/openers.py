"""Whose an address in git is, by the pull requests that brought its commits in."""

import polars as pl

from trustprop.model.marks import IN_GIT, fork_keys
from trustprop.model.records import ERASED

# Anyone can put another's address on a commit of their own. So an opener's pull requests must hold
# this part of all the address's commits, and a forger cannot gain much more than they wrote.
_LEAST_PART = 0.25
_ENOUGH_PULLS = 5  # for an opener who has no need to forge it


def openers(
    found: pl.DataFrame, commits: pl.DataFrame, accounts: pl.DataFrame, team: pl.Series
) -> pl.DataFrame:
    """An address is the opener's if most pull requests that hold only its commits are theirs.

    Where the data lacks a pull request, its merge may still name the fork that it came from.
    `found` are those of the `commits` that have a `pull`, with its `opener`. Less will do for an
    opener on the `team`, who could push anything anyway, or one whom the address itself names.
    """
    key = pl.element().str
    others = commits.join(found, ["origin", "thread"], "anti").with_columns(
        pull=pl.col("landed_as").list.filter(key.starts_with("#")).list.first(),
        fork=pl.col("landed_as").list.filter(key.starts_with("@")).list.first(),
    )
    forks = accounts.filter(~pl.col("account").str.starts_with(IN_GIT)).drop_nulls("login")
    forks = forks.select(opener="account", fork=fork_keys(forks["login"])).unique()
    forked = others.join(forks.unique("fork", keep="none"), "fork")
    columns = ("origin", "pull", "account", "opener")
    proven = pl.concat([found.filter("is_sure").select(columns), forked.select(columns)])
    is_alone = pl.col("account").n_unique().over("origin", "pull") == 1
    own = proven.filter(is_alone, pl.col("account") != ERASED).drop_nulls("opener")
    pairs = own.group_by("account", "opener").agg(
        commits=pl.len(), pulls=pl.struct("origin", "pull").n_unique()
    )
    # A commit that came by an unknown pull request speaks neither for nor against anyone.
    telling = pl.concat([proven["account"], others.filter(pl.col("pull").is_null())["account"]])
    pairs = pairs.join(telling.value_counts(name="telling"), "account")
    pairs = pairs.join(commits["account"].value_counts(name="all"), "account")
    logins = accounts.select("account", pl.col("login").str.to_lowercase()).drop_nulls().unique()
    named = logins.join(logins.rename({"account": "opener"}), "login").drop("login").unique()
    pairs = pairs.join(named.with_columns(is_named=True), ["account", "opener"], "left")
    is_credible = pl.col("opener").is_in(team.implode()) | pl.col("is_named").fill_null(False)
    pulls, held = pl.col("pulls"), pl.col("commits") / _LEAST_PART
    is_likely = (held >= pl.col("telling")) | (pulls >= _ENOUGH_PULLS)
    return pairs.filter(
        2 * pulls > pulls.sum().over("account"), (held >= pl.col("all")) | (is_credible & is_likely)
    ).select("account", "opener")
