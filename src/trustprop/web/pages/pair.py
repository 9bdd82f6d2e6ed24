"""How much would one person trust another?"""

from typing import Any

import polars as pl

import trustprop
from trustprop import Community
from trustprop.web.blocks import Field, Form, Page, Section, Table
from trustprop.web.figures import intervals, paths
from trustprop.web.view import View
from trustprop.web.wording import percent, spelt_number

_DRAWN = 8  # people between the two, in the figure


def pair_page(community: Community, view: View, rater: str, ratee: str) -> Page:
    fields = [
        Field("from", "Who would rate", rater, "person"),
        Field("to", "Who would be rated", ratee, "person"),
    ]
    form = Form("pair", "Predict", fields)
    if not (rater and ratee):
        lead = "If two members dealt with each other now, how would the first rate the second?"
        return Page("Predict trust", lead, [Section("The two members", form=form)])
    with form.kept_on_error():
        if community.find(rater) == community.find(ratee):
            raise trustprop.InputError("That is the same person twice. Give two different members.")
        row = trustprop.predict(community, rater, ratee).row(0, named=True)
    parts = trustprop.explain(community, ratee, from_=rater, top=0)
    parts = parts.sort(pl.col("part") != "starting point", maintain_order=True)
    one, other = community.person(rater), community.person(ratee)
    plain = {"the rater": one[1], "the ratee": other[1], "like for like": "similar cases"}
    parts = parts.with_columns(pl.col("part", "detail").str.replace_many(plain))
    span = [("Expected rating", row["low"], row["trust"], row["high"])]
    title = "The expected rating, and where nine in ten would fall"
    note = "These add up to the expected rating. A path is someone whom both know."
    table = Table("parts", parts, ("part", "name", "amount", "detail"), 10)
    sections = [Section("What it rests on", note, table)]
    if community.are_ratings_public:
        lead = _lead_for_lists(row, one[1], other[1])
    else:
        lead = _lead(row, one[1], other[1])
        figure = intervals(title, "Rating", span, community.scale or ())
        sections.insert(0, Section("The prediction", _likeliest(row), figure=figure))
    through = parts.filter(part="path").unique("person", maintain_order=True).head(_DRAWN)
    if through.height:
        edges = trustprop.connections(community, [one[0], other[0], *through["person"]])
        note = (
            "An arrow runs from a rater to the person rated. A thicker one is stronger, and a"
            " dashed one negative."
        )
        figure = paths(one, other, through, edges)
        sections.append(Section("People whom both know", note, figure=figure))
    sections.append(Section("Another pair", form=form))
    title = f"How much would {one[1]} trust {other[1]}?"
    return Page(title, lead, sections)


def _lead_for_lists(row: dict[str, Any], rater: str, ratee: str) -> str:
    if row["basis"] == "nothing":
        return f"No chain of vouches leads from {rater} to {ratee}. That is no fault of theirs."
    return (
        f"The lists give {spelt_number(row['trust'])}, where a vouch of {rater}'s own is 1, a"
        " denouncement is −1, and each further step halves it."
    )


def _named(row: dict[str, Any], column: str) -> str:
    number, name = spelt_number(row[column]), row.get(f"{column}_name")
    return f"{number} ({name})" if name else number


def _lead(row: dict[str, Any], rater: str, ratee: str) -> str:
    lead = "The expected rating is"
    if row["rating"] is not None:
        lead = (
            f"{rater} has already rated {ratee} at {_named(row, 'rating')}. Judging by everything"
            " else, the expected rating is"
        )
    low, high = _named(row, "low"), _named(row, "high")
    span = f"exactly {low}" if row["low"] == row["high"] else f"from {low} to {high}"
    lead += f" {spelt_number(row['trust'])}, and nine times in ten it would be {span}."
    if "distrust" in row:
        lead += f" The chance of a negative one is {percent(row['distrust'])}."
    return lead


def _likeliest(row: dict[str, Any]) -> str:
    """Why the commonest outcome is not the expected rating."""
    if row["level"] == round(row["trust"], 2):
        return ""
    side = "lower" if row["trust"] < row["level"] else "higher"
    return (
        f"The expected rating is the average of all that might happen. The single likeliest rating"
        f" is {_named(row, 'level')}, and the chance of {side} ones moves the average from there."
    )
