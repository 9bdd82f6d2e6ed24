"""Deduplicating accounts, and finding the person behind each."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.model.marks import CLAIM, IN_GIT, name_marks, typed_mark
from trustprop.model.records import SCHEMAS, TEXTS, Records, accounts_in_use


def each_account_once(copies: pl.DataFrame) -> pl.DataFrame:
    """Merge each account's copies. The newest names win; older ones stay as marks, for erasure."""
    is_repeated = copies["account"].is_duplicated()
    repeated = copies.filter(is_repeated)
    repeated = repeated.with_columns(is_current=~_has_former_name(repeated)).sort(
        "account", "seen", "is_current", "source", "person", "handle", "name"
    )
    former = (
        repeated.filter(pl.col("name") != pl.col("name").drop_nulls().last().over("account"))
        .unique(["account", "name"])
        .select("account", "name")
    )
    former = former.select("account", name_marks=pl.Series(name_marks(former["name"]), dtype=TEXTS))
    latest = (
        pl.concat([repeated, former], how="diagonal")
        .group_by("account")
        .agg(
            pl.col("person", "handle", "name", "login", "seen", "lost_post").drop_nulls().last(),
            pl.col("name_marks", "links").explode().drop_nulls().unique().sort(),
        )
    )
    lists = pl.col("name_marks", "links")
    once = pl.concat(
        rows.select(*SCHEMAS["accounts"]) for rows in (copies.filter(~is_repeated), latest)
    )
    return once.with_columns(pl.when(lists.list.len() > 0).then(lists)).sort("account")


def _has_former_name(copies: pl.DataFrame) -> pl.Series:
    """Whether another copy lists this copy's name as a former one. A rename changes no post's
    time, so nothing else tells which of the two is newer."""
    named = copies.select("account", "name", "name_marks").with_row_index().drop_nulls("name")
    pairs = named.join(named.drop_nulls("name_marks"), "account").filter(
        pl.col("name") != pl.col("name_right")
    )
    marks = pl.Series([typed_mark(name) for name in pairs["name"]], dtype=pl.String)
    former = pairs.filter(pl.col("name_marks_right").list.contains(marks))["index"]
    return pl.int_range(copies.height, eager=True).is_in(former.implode())


def without_deleted_accounts(records: Records) -> Records:
    """An account that has lost all its posts loses its names. Their marks stay, so that the person
    can still be erased from others' posts."""
    accounts = records.accounts.collect()
    if not accounts["lost_post"].any():
        return records
    is_left = pl.col("lost_post") & ~pl.col("account").is_in(accounts_in_use(records).implode())
    gone = accounts.filter(is_left)
    fresh = pl.Series(name_marks(gone["name"]), dtype=TEXTS)
    marks = pl.col("name_marks").fill_null([]).list.set_union(fresh).list.sort()
    rows = [accounts.join(gone, "account", "anti"), gone.select("account", "lost_post", marks)]
    return records.replace(accounts=pl.concat(rows, how="diagonal").sort("account"))


@dataclass(frozen=True)
class Identities:
    """table: `account`, and the id and name of its `person`. Any other account is its own person.
    merged: how many accounts joined another person, by reason.
    """

    table: pl.DataFrame
    merged: Counter[str]


def identities(records: Records) -> Identities:
    accounts = records.accounts.select("account", "person", "handle", "name", "links").collect()
    own = accounts.select("account", "name", person=_own_id())
    stated = records.same_person.collect().select(
        person=persons_of(pl.col("account"), own), alias=persons_of(pl.col("alias"), own)
    )
    holders = accounts.with_columns(own=own["person"])
    linked = _linked(holders)
    claimed = _claimed(holders, linked)
    by_username = pl.col("alias").is_in(holders.drop_nulls("handle")["own"].implode())
    in_git = pl.col("alias").str.starts_with(IN_GIT)
    joins = {
        "one address written in several ways": linked,
        "a sender whose address is missing or unclear": claimed.filter(~by_username, ~in_git),
        "an author in git, known by their pull requests": claimed.filter(in_git),
        "an author whom some files give by username alone": claimed.filter(by_username),
        "stated to be the same person": stated,
    }
    merged: Counter[str] = Counter()
    moved = pl.DataFrame(schema={"account": pl.String, "person": pl.String})
    for reason, pairs in joins.items():
        if pairs.height:
            joined = _joined(pairs.select(persons_of(pl.all(), moved)))
            merged[reason] = joined.height
            moved = pl.concat([moved.with_columns(persons_of(pl.col("person"), joined)), joined])
    table = own.with_columns(own="person", person=persons_of(pl.col("person"), moved))
    if moved.height:
        # A table of ratings may know an alias by its former id, and the main account's name wins.
        unlisted = moved.join(own, "account", "anti")
        is_main = pl.col("own") == pl.col("person")
        main_name = pl.col("name").filter(is_main).min().over("person")
        table = table.with_columns(name=pl.coalesce(main_name, "name"))
        table = pl.concat([table, unlisted], how="diagonal")
    return Identities(table.select("account", "person", "name"), +merged)


def persons_of(accounts: pl.Expr, table: pl.DataFrame) -> pl.Expr:
    """Each account's person, by a table of `account` and `person`."""
    differing = table.filter(pl.col("account") != pl.col("person"))
    if differing.is_empty():
        return accounts
    return accounts.replace(differing["account"], differing["person"])


def named(ids: pl.Series, table: pl.DataFrame) -> pl.DataFrame:
    """The distinct `ids` in order, each with its name in `Identities.table`, or else the id."""
    names = table.group_by("person").agg(pl.col("name").min())
    return (
        ids.drop_nulls()
        .unique()
        .to_frame("person")
        .join(names, "person", "left")
        .with_columns(name=pl.coalesce("name", "person"))
        .sort("person")
    )


def _own_id() -> pl.Expr:
    """The platform's id for the person; or else the shortest of "bruno", "forum:bruno" and
    "forum:12" that no other account has. A claimed account leaves its username to the claimer."""
    is_claimed = (CLAIM + pl.col("account")).is_in(pl.col("links").explode().implode())
    handle = pl.when(~is_claimed).then("handle")
    local = pl.col("account").str.extract(r"^(.*:)") + handle
    return pl.coalesce(
        "person",
        pl.when(handle.is_unique()).then(handle),
        pl.when(local.is_unique()).then(local),
        "account",
    )


def _linked(accounts: pl.DataFrame) -> pl.DataFrame:
    """Pairs of `person` and `alias` that share a link.

    An account with a `person` is identified, and never joins another. An unidentified account joins
    the only identified account that has its link, or else the other unidentified ones.
    """
    holders = accounts.select("own", "links", is_sure=pl.col("person").is_not_null())
    holders = holders.drop_nulls("links").explode("links").drop_nulls("links").unique()
    holders = holders.filter(~pl.col("links").str.starts_with(CLAIM))
    own, is_sure = pl.col("own"), pl.col("is_sure")
    only_sure = pl.when(is_sure.sum() == 1).then(own.filter(is_sure).first())
    target = only_sure.otherwise(own.filter(~is_sure).min())
    pairs = holders.with_columns(person=target.over("links")).filter(~is_sure)
    return pairs.select("person", alias="own").filter(pl.col("person") != pl.col("alias"))


def _claimed(accounts: pl.DataFrame, linked: pl.DataFrame) -> pl.DataFrame:
    """Pairs of `person` and `alias`, where that person alone claims the other's account."""
    claims = accounts.select("links", person="own").drop_nulls().explode("links")
    claims = claims.filter(pl.col("links").str.starts_with(CLAIM))
    unsure = accounts.filter(pl.col("person").is_null())
    pairs = claims.join(unsure.select(links=CLAIM + pl.col("account"), alias="own"), "links")
    if pairs.height and linked.height:
        pairs = pairs.with_columns(persons_of(pl.col("person"), _joined(linked)))
    return pairs.select("person", "alias").unique().unique("alias", keep="none")


def _joined(pairs: pl.DataFrame) -> pl.DataFrame:
    """`account` and `person` for each id that chains of pairs tie to another. A group takes the
    first of its ids that is nobody's alias."""
    from scipy.sparse.csgraph import connected_components

    pairs = pairs.filter(pl.col("person") != pl.col("alias"))
    ids = pl.concat(pairs.get_columns()).unique().sort()
    ends = [ids.search_sorted(column).to_numpy() for column in pairs.get_columns()]
    graph = sparse.csr_array((np.ones(pairs.height), tuple(ends)), (len(ids), len(ids)))
    groups = pl.DataFrame({"account": ids, "group": connected_components(graph, False)[1]})
    account = pl.col("account")
    first = account.sort_by(account.is_in(pairs["alias"].implode()), account).first()
    return groups.select("account", person=first.over("group")).filter(account != pl.col("person"))
