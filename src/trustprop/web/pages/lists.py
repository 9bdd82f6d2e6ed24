"""The lists of people that several pages and the report share."""

from functools import partial
from typing import Any

import polars as pl

import trustprop
from trustprop import Community
from trustprop.web.blocks import Section, Table
from trustprop.web.view import View
from trustprop.web.wording import METHODS

_LEAST_RATINGS = 3
_IS_BADLY_RATED = pl.col("band").is_in(["distrusted", "rated low"])
_COLUMNS = (
    *("place", "name", "band", "score", "answers", "quality", "last_active", "around"),
    *("ratings", "mean_rating", "best"),
)


def ranked(community: Community, view: View) -> pl.DataFrame:
    """Everyone who has a score, with their `place`. The distrusted rank below those with none."""
    job: Any = trustprop.experts if view.subject else trustprop.rank
    rows = job(community, top=max(community.dataset.persons.height, 1), **view.options)
    rows = rows.drop("topic", "distinctive", strict=False)
    if community.dataset.posts["created"].count():
        rows = rows.join(trustprop.around(community), "person", "left", maintain_order="left")
    place = pl.col("score").round_sig_figs(12).rank("min", descending=True).cast(pl.Int64)
    place += (pl.col("score") < 0).cast(pl.Int64) * (community.dataset.persons.height - rows.height)
    return rows.select(place.alias("place"), pl.all())


def most_trusted(community: Community, view: View) -> Section:
    added = partial(_with_best, community, view) if community.dataset.answer_count else None
    if view.method:
        note = METHODS[view.method][1]
    elif added:
        note = "An answer counts more if it was well received and trusted members stand behind it."
        if view.active:
            note += " Those who answered lately count most."
        else:
            note += " Old answers count in full."
        if view.subject:
            note += " Related threads count too, so someone can be listed with 0 answers."
        note += " Each person's best answers stand under their name."
    else:
        note = "Praise counts as far as its giver is trusted."
        if community.is_dated:
            note += " It fades with time, and recent warnings take it away."
    empty = "No trust reaches anyone here."
    rows = ranked(community, view)
    if "band" in rows:  # those have a list of their own
        rows = rows.filter(~_IS_BADLY_RATED, ~has_low_mean(community))
    table = Table("ranking", rows, _COLUMNS, 10, added, empty)
    return Section("The experts" if view.subject else "The most trusted", note, table)


def most_distrusted(community: Community, view: View) -> list[Section]:
    if not community.scale or view.subject:
        return []
    rows = trustprop.run(ranked, community, view).value.filter(_IS_BADLY_RATED).reverse()
    note = "Trusted members' warnings outweigh their praise, or their latest ratings are bad."
    if community.is_dated:
        note += " Recent warnings can outweigh a long good record."
    table = Table("distrusted", rows, ("name", "band", "ratings", "mean_rating"), 10)
    title = "The most distrusted" if community.scale[0] < 0 else "The worst rated"
    return [Section(title, f"{note} The worst come first.", table)] if rows.height else []


def worst(community: Community, view: View) -> list[Section]:
    """`most_distrusted`, and on a scale with no negative side also those with a low mean."""
    if not community.scale or community.scale[0] < 0 or view.subject:
        return most_distrusted(community, view)
    rows = trustprop.run(trustprop.rank, community, top=0, **view.options).value
    rows = rows.filter(_IS_BADLY_RATED | has_low_mean(community))
    rows = rows.sort("mean_rating", -pl.col("ratings"), maintain_order=True)
    note = (
        "Their mean is nearer the bottom of the scale than everyone's mean, or trusted members have"
        " rated them low. The lowest mean comes first."
    )
    table = Table("distrusted", rows, ("name", "ratings", "mean_rating"), 10)
    return [Section("The worst rated", note, table)] if rows.height else []


def has_low_mean(community: Community) -> pl.Expr:
    """Where every rating is praise, many low ones can add up to a high score."""
    if not community.scale or community.scale[0] < 0:
        return pl.lit(False)
    usual = community.dataset.ratings["rating"].drop_nulls().to_numpy().mean()
    is_low = pl.col("mean_rating") < (community.scale[0] + usual) / 2
    return (is_low & (pl.col("ratings") >= _LEAST_RATINGS)).fill_null(False)


def trusts_nobody(community: Community, view: View) -> str:
    """A sentence, if the view is that of a member from whom no trust reaches anyone else."""
    if not view.viewer:
        return ""
    person, name = community.person(view.viewer)
    reached = trustprop.run(trustprop.rank, community, from_=person, top=2).value
    if reached.filter(pl.col("person") != person, pl.col("score") > 0).height:
        return ""
    return f"Nothing in the data shows that {name} trusts anyone, so their view ranks nobody."


def _with_best(community: Community, view: View, rows: pl.DataFrame) -> pl.DataFrame:
    people, viewer = rows["person"].to_list(), view.viewer or None
    best = trustprop.best_answers(
        community, people, from_=viewer, active=view.active, **view.on_subject
    )
    best = best.group_by("person").agg(best=pl.struct("title", "link"))
    return rows.join(best, "person", "left", maintain_order="left")
