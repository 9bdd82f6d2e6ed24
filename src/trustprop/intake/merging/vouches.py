"""Merging lists of vouches: a list that is read again replaces the store's copy as a whole."""

from collections.abc import Sequence

import polars as pl

from trustprop.model.marks import login_account
from trustprop.model.records import VOUCH_LIST, Records, stacked


def current_vouches(sources: Sequence[Records]) -> pl.DataFrame:
    """The finished table `vouches`."""
    rows = stacked(sources, "vouches").drop("source").filter(~_is_replaced())
    rows = rows.sort("giver", "user", "is_denounced", "reason")
    return rows.unique(["giver", "user"], keep="last", maintain_order=True).with_columns(
        is_new=False
    )


def replaced_lists(sources: Sequence[Records]) -> list[str]:
    """The accounts of the store's lists that were read again."""
    givers = stacked(sources, "vouches").filter(_is_replaced())["giver"].unique()
    return [login_account(giver) for giver in givers.sort()]


def without_lists(records: Records, accounts: list[str]) -> Records:
    is_theirs = pl.col("origin").eq_missing(VOUCH_LIST) & pl.col("giver").is_in(accounts)
    return records.replace(acts=records.acts.filter(~is_theirs)) if accounts else records


def _is_replaced() -> pl.Expr:
    return ~pl.col("is_new") & pl.col("is_new").any().over("giver")
