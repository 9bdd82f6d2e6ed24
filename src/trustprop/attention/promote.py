"""People outside the team whose merged work and reviews would justify more responsibility."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from trustprop.attention.scene import Alert, Scene
from trustprop.attention.silence import still_around
from trustprop.attention.vetting.sentences import of_vouches
from trustprop.attention.vetting.vouches import listings
from trustprop.base.arrays import Ints
from trustprop.base.notes import spelt_date
from trustprop.ranking.fading import ages, fade
from trustprop.trust.code.people import presumed_team, team_in_data
from trustprop.trust.code.work import REVIEWED, WROTE, own_work, plain_work

_DAYS = 365
_LEAST_MERGED, _LEAST_MONTHS, _LEAST_REVIEWS = 5, 3, 3
_HALF_LIFE = 90  # days
_VOUCHERS = 3
_PRESUMED = " The data does not say who is on the team, so they may be on it already."


def promote(scene: Scene) -> Iterator[Alert]:
    """Only work that the ledger backs makes someone eligible. The detail counts all of it."""
    network, venue = scene.network, scene.venue or 0
    known, doubt = team_in_data(network, venue), ""
    if known is None:
        known, doubt = presumed_team(network, venue), _PRESUMED
    insiders = np.union1d(known, network.roster.team)
    is_enough = pl.all_horizontal(
        pl.col("merged") >= _LEAST_MERGED,
        pl.col("months") >= _LEAST_MONTHS,
        pl.col("reviews") >= _LEAST_REVIEWS,
    )
    backed, plain = (
        _records(scene, work(network)).filter(is_enough) for work in (own_work, plain_work)
    )
    found = backed.select("author", "promise").join(
        plain.drop("promise"), "author", maintain_order="left"
    )
    found = found.filter(~pl.col("author").is_in(insiders), still_around(scene)[found["author"]])
    topics = scene.main_topics(found["author"], _DAYS)
    for record in found.rows(named=True):
        person, promise = record["author"], record["promise"]
        detail = (
            f"In the last {scene.days(_DAYS):,} days, {record['merged']:,} of their changes were"
            f" merged{scene.where}, in {record['months']} different months, and they reviewed"
            f" {record['reviews']:,} by others, the latest on {spelt_date(record['reviewed'])}."
            f"{_vouchers(scene, person, insiders)} Consider giving them a larger role.{doubt}"
        )
        yield Alert(person, detail, record["first"].date(), topics.get(person), weight=promise)


def _records(scene: Scene, work: pl.DataFrame) -> pl.DataFrame:
    """Each `author`'s record in the period, with the highest `promise` first."""
    created, wrote, reviewed = pl.col("created"), pl.col("did") == WROTE, pl.col("did") == REVIEWED
    work = scene.own(work).filter(created > scene.start(_DAYS))
    work = work.filter(~(wrote & pl.col("is_claimed")), wrote | reviewed)
    lately = pl.col("weight") * fade(ages(work["created"]), _HALF_LIFE)
    records = work.with_columns(lately=lately).group_by("author")
    return records.agg(
        merged=wrote.sum(),
        months=created.filter(wrote).dt.truncate("1mo").n_unique(),
        reviews=reviewed.sum(),
        first=created.min(),
        reviewed=created.filter(reviewed).max(),
        promise=pl.col("lately").filter(reviewed).sum().round(9),
    ).sort("promise", "author", descending=[True, False])


def _vouchers(scene: Scene, person: int, insiders: Ints) -> str:
    """Who on the team took in their merged changes, and which lists vouch for them."""
    work = scene.own(plain_work(scene.network))
    merged = work.filter(pl.col("created") > scene.start(_DAYS), did=WROTE, author=person)
    reviews = work.filter(pl.col("author").is_in(insiders), did=REVIEWED).join(
        merged, "thread", "semi"
    )
    most = reviews.group_by("author").len().sort("len", "author", descending=[True, False])
    most = most.head(_VOUCHERS)
    told = (
        [f"Theirs were reviewed or merged by {scene.counted_names(most)}."] if most.height else []
    )
    own_id = scene.dataset.persons["person"][person]
    listed = listings(scene.network).filter(taker=own_id).with_columns(name="giver")
    return "".join(f" {each}" for each in [*told, *of_vouches(listed.rows(named=True))])
