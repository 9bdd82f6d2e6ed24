"""The jobs that predict ratings."""

from typing import Unpack

import numpy as np
import polars as pl

from trustprop.api.common.community import Community
from trustprop.api.common.options import DataOptions, Person, TableSource, hints_from
from trustprop.api.load import Source, load
from trustprop.base.arrays import NOBODY, Ints
from trustprop.base.errors import InputError, check_choice
from trustprop.base.notes import note, warn
from trustprop.prediction.model import Basis
from trustprop.prediction.models import DEFAULT_MODEL, MODELS
from trustprop.prediction.ratings import at
from trustprop.sources.tables.side_tables import read_pairs

_UNSEEN = ("", "; rater never seen", "; ratee never seen", "; neither ever seen")


def predict(
    source: Source,
    from_: Person | None = None,
    to: Person | None = None,
    *,
    pairs: TableSource = None,
    model: str | None = None,
    **options: Unpack[DataOptions],
) -> pl.DataFrame:
    """How much one person would trust another, for one pair or for a table of `pairs`.

    A row for each pair, in order: `rater`, `ratee`, the expected rating `trust`, its 90% interval
    `low` to `high`, the likeliest `level`, and its `basis`. On a signed scale, `distrust` is the
    chance of a rating below 0. `rating` is the one that the rater has given already, if any.
    """
    check_choice("model", model or DEFAULT_MODEL, MODELS)
    if (pairs is None) != (from_ is not None and to is not None) or (
        pairs is not None and (from_, to) != (None, None)
    ):
        raise InputError("Give `from_=` and `to=`, or else `pairs=`.")
    asked = None if pairs is None else read_pairs(pairs, hints_from(options))
    community = load(source, **options)
    ratings = community.ratings
    if asked is None:
        ids = community.dataset.persons["person"].gather(list(pair_numbers(community, from_, to)))
        asked = pl.DataFrame({"rater": ids[:1], "ratee": ids[1:]})
    asked = asked.with_columns(community.ids(column) for column in asked)
    if asked.is_empty():
        raise InputError("`pairs=` lists no pair.")
    if same := asked.filter(pl.col("rater") == pl.col("ratee")).height:
        warn(f"{same:,} pairs name one person twice. Their rows are empty.")
    people = ratings.attributes.people if ratings.attributes else community.dataset.people
    rater, ratee = people.numbers(asked["rater"]), people.numbers(asked["ratee"])
    found = community.model(model or DEFAULT_MODEL).score(rater, ratee)
    unseen = _is_unseen(community, rater) + 2 * _is_unseen(community, ratee)
    if unseen.any():
        note(f"{np.count_nonzero(unseen):,} of the pairs have an id that is not in the data.")
    basis = pl.Series([str(basis) for basis in Basis]).gather(found.basis) + pl.Series(
        _UNSEEN
    ).gather(unseen)
    rows = asked.with_columns(
        trust=found.trust, low=found.low, high=found.high, level=found.level, basis=basis
    )
    if ratings.scale.low < 0:
        rows = rows.with_columns(distrust=found.distrust)
    given = at(ratings.given, ratings.position(rater, ratee))
    is_pair = pl.col("rater") != pl.col("ratee")
    return rows.with_columns(pl.Series("rating", given, nan_to_null=True)).with_columns(
        pl.when(is_pair).then(pl.col(pl.Float64)),
        basis=pl.when(is_pair).then("basis").otherwise(pl.lit("nothing; the same person")),
    )


def pair_numbers(community: Community, from_: Person | None, to: Person | None) -> tuple[int, int]:
    rater, ratee = (community.find(str(person)) for person in (from_, to))
    if rater == ratee:
        raise InputError("`from_=` and `to=` are the same person.")
    return rater, ratee


def _is_unseen(community: Community, numbers: Ints) -> Ints:
    return ((numbers == NOBODY) | (numbers >= len(community.dataset.people))).astype(int)
