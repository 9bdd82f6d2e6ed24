"""Who has stood up for whom, and the chain from those who run a project to one person."""

from typing import Any

import polars as pl

from trustprop.base.arrays import NOBODY
from trustprop.intake.identity.accounts import identities
from trustprop.model.acts import APPROVAL, MERGE, RATING
from trustprop.ranking.network import Network
from trustprop.ratings.chains import LONGEST_CHAIN
from trustprop.trust.code.people import merges, team

LISTED = "list"

_COLUMNS = ("giver", "taker", "kind", "is_against", "times", "reason")


def vouches(network: Network) -> pl.DataFrame:
    """A row for each `giver`, `taker` and `kind`: a merge, an approval, a rating, or being LISTED.
    With whether it `is_against` them, how many `times`, a list's `reason` and the giver's `name`.

    People are ids. A list, and someone whom only a list knows, have their name as their id.
    """

    def work_out() -> pl.DataFrame:
        listed, acts = listings(network), _acts(network)
        repeats = listed.select("giver", "taker", kind=pl.lit(RATING))
        rows = pl.concat([listed, acts.join(repeats, repeats.columns, "anti")])
        rows = rows.join(network.dataset.persons.rename({"person": "giver"}), "giver", "left")
        return rows.with_columns(name=pl.coalesce("name", "giver")).sort(
            pl.col("kind") != LISTED, -pl.col("times"), "giver", "taker", "kind"
        )

    return network.remembered("vouches", work_out)


def listings(network: Network) -> pl.DataFrame:
    """The rows of `vouches` that lists give. Unlike ratings, these are public."""
    rows = network.dataset.records.vouches.drop_nulls("user").collect()
    ids = (
        network.remembered("ids by username", lambda: _ids_by_username(network))
        if rows.height
        else {}
    )
    return rows.select(
        giver=pl.col("giver").replace(ids),
        taker=pl.col("user").replace(ids),
        kind=pl.lit(LISTED),
        is_against="is_denounced",
        times=pl.lit(1, pl.Int64),
        reason=pl.col("reason").replace("", None),
    )


def _ids_by_username(network: Network) -> dict[str, str]:
    """A platform's own account comes before an address in git, which only claims the username."""
    records = network.dataset.records
    accounts = records.accounts.collect().join(identities(records).table, "account", suffix="_id")
    known = accounts.select(
        "person_id", user=pl.col("login").str.to_lowercase(), is_own=pl.col("handle").is_not_null()
    )
    return dict(known.drop_nulls().sort("is_own", "person_id").select("user", "person_id").rows())


def _acts(network: Network) -> pl.DataFrame:
    dataset = network.dataset
    is_rating, value = pl.col("kind") == RATING, pl.col("value")
    takes_side = is_rating & (value != network.neutral)
    acts = dataset.acts.filter((pl.col("kind") == APPROVAL) | takes_side)
    acts = acts.select(
        "giver", "taker", "kind", "record", is_against=is_rating & (value < network.neutral)
    )
    merged = merges(network).filter(pl.col("giver") != NOBODY, pl.col("taker") != NOBODY)
    merged = merged.with_columns(kind=pl.lit(MERGE), is_against=False).select(acts.columns)
    rows = pl.concat([acts, merged]).filter(pl.col("giver") != pl.col("taker"))
    rows = rows.group_by("giver", "taker", "kind", "is_against").agg(
        times=pl.n_unique("record").cast(pl.Int64)
    )
    ids = (dataset.persons["person"].gather(rows[end]).alias(end) for end in ("giver", "taker"))
    return rows.with_columns(*ids, reason=pl.lit(None, pl.String)).select(_COLUMNS)


def denounced_givers(network: Network, person: str) -> pl.DataFrame:
    """The `name` of each who vouches for this person and is denounced, `by` these lists."""
    rows = vouches(network)
    against = rows.filter("is_against", kind=LISTED).group_by(giver="taker").agg(by="name")
    givers = rows.filter(~pl.col("is_against"), taker=person).unique("giver")
    return givers.join(against, "giver").select("name", "by").sort("name")


def insiders(network: Network) -> set[str]:
    """The ids of everyone who is on the team of some venue."""
    teams = (team(network, venue) for venue in range(max(network.dataset.venues.height, 1)))
    ids = network.dataset.persons["person"]
    return {
        ids[int(number)] for each in teams if each is not None for number in each if number >= 0
    }


def chain(network: Network, person: str) -> list[dict[str, Any]]:
    """The shortest chain of `vouches` to this person, from the team or a list; empty if none.

    It never runs through someone whom a list denounces, or who speaks against this person.
    """
    rows = vouches(network)
    listed = rows.filter(kind=LISTED)
    barred = {
        *listed.filter("is_against")["taker"],
        *rows.filter("is_against", taker=person)["giver"],
    }
    rows = rows.filter(~pl.col("is_against"), ~pl.col("giver").is_in(list(barred)))
    keepers = set(listed["giver"])
    on_team, first_lists = insiders(network), keepers - set(listed["taker"]) or keepers
    onward: dict[str, list[dict[str, Any]]] = {person: []}
    for _ in range(LONGEST_CHAIN):
        for step in rows.filter(pl.col("taker").is_in(list(onward))).rows(named=True):
            if step["giver"] not in onward:
                onward[step["giver"]] = [step, *onward[step["taker"]]]
                if step["giver"] in (first_lists | on_team if step["kind"] == LISTED else on_team):
                    return onward[step["giver"]]
    return []
