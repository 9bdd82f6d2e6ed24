"""The one table that members may see: `person`, `name`, `band` and `trend`."""

from datetime import datetime

import polars as pl

import trustprop
from trustprop import Community
from trustprop.base.notes import quiet

LEAST_RATERS = 5  # the usual minimum group size for anonymity in published statistics

BANDS = {
    "highly trusted": "Among the best tenth of those listed.",
    "trusted": "In the better half of those listed.",
    "regular": "Others have more backing from trusted members, or more lately.",
    "unproven": "Trusted members' ratings do not back them. Treat them as you would a stranger.",
    "rated low": "Trusted members' latest ratings of them are low. Take care.",
    "distrusted": "Trusted members' warnings outweigh their praise. Take care.",
}
"""Best first, each with its meaning."""

_BAND = pl.Enum(list(BANDS))
_HIGHLY_TRUSTED, _TRUSTED = 0.1, 0.5  # the top fractions of the list that get these bands
_TREND_SPAN = "-1y"  # in a shorter time, few people get enough new raters


def members_table(community: Community) -> pl.DataFrame:
    """People with enough raters, sorted by name, since an order by score would reveal more.

    `trend` compares the band with that of a year ago. It is null unless enough people rated them
    both before and since, or it would give away what those few said.
    """
    if not community.scale:
        raise trustprop.InputError("`members=` needs ratings, and this data has none.")
    now, trends = bands(community), pl.DataFrame(schema={"person": pl.String, "trend": pl.String})
    if now.height and (start := _start_of_trend(community)):
        with quiet():  # the notes about the past would repeat those about now
            then = bands(trustprop.load(community, as_of=start))
        step = (pl.col("band_then").to_physical().cast(int) - pl.col("band").to_physical()).sign()
        trends = (
            now.join(then, "person", suffix="_then")
            .join(_with_enough_raters(community, pl.col("time") >= start), "person")
            .select("person", trend=step.replace_strict({1: "rising", 0: "steady", -1: "falling"}))
            .cast(trends.schema)
        )
    name = pl.col("name")
    return (
        now.join(trends, "person", "left")
        .with_columns(pl.col("band").cast(pl.String))
        .sort(name.cast(pl.Int64, strict=False), name.str.to_lowercase(), "person", nulls_last=True)
    )


def bands(community: Community) -> pl.DataFrame:
    """`person`, `name` and `band` by the default ranking, for those with enough raters."""
    listed = _with_enough_raters(community, pl.lit(True))
    if listed.is_empty():
        return listed.with_columns(name=pl.lit(""), band=pl.lit(None, _BAND))
    ranked = trustprop.rank(community, top=0)
    score = pl.col("score")
    # Scores that differ only by rounding error tie, and a tie takes the lower band.
    part = score.round_sig_figs(10).rank("max", descending=True) / pl.len()
    highly_trusted, trusted, regular, unproven, rated_low, distrusted = map(pl.lit, BANDS)
    person = pl.col("person")
    band = (
        pl.when(score < 0)
        .then(distrusted)
        .when(pl.col("band") == rated_low)
        .then(rated_low)
        .when((score == 0) | ~person.is_in(_praised(community)))
        .then(unproven)
        .when(part > _TRUSTED)
        .then(regular)
        .when(part > _HIGHLY_TRUSTED)
        .then(trusted)
        .otherwise(highly_trusted)
    )
    return ranked.join(listed, "person").select("person", "name", band=band.cast(_BAND))


def _praised(community: Community) -> list[str]:
    """People with a good rating. A positive score is no proof, since answers also raise it."""
    praise = community.dataset.ratings.filter(pl.col("rating") > community.network.neutral)
    return community.dataset.persons["person"].gather(praise["ratee"].unique()).to_list()


def _with_enough_raters(community: Community, which: pl.Expr) -> pl.DataFrame:
    """Each `person` with enough raters among the ratings in `which`. "Don't know" is no rating."""
    ratings = community.dataset.ratings.drop_nulls("rating").filter(which)
    raters = ratings.group_by("ratee").agg(pl.col("rater").n_unique())
    numbers = raters.filter(pl.col("rater") >= LEAST_RATERS)["ratee"]
    return community.dataset.persons.select(pl.col("person").gather(numbers))


def _start_of_trend(community: Community) -> datetime | None:
    """A year before the latest rating, or None if no rating is older than that.

    It is rounded to the month, since a date that moved with each update would single out ratings.
    """
    time = pl.col("time")
    start = time.max().dt.offset_by(_TREND_SPAN).dt.truncate("1mo")
    return community.dataset.ratings.select(pl.when(time.min() < start).then(start)).item()
