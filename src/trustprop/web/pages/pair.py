"""How much one person would trust another."""

import polars as pl
from fastapi import APIRouter
from starlette.responses import Response

import trustprop
from trustprop import Community
from trustprop.web import figures
from trustprop.web.blocks import Field, Form, Page, Section, keeping
from trustprop.web.visit import Entry, From, Visiting

routes = APIRouter()
ENTRY = Entry(routes, "/pair", "Predict trust", lambda community: community.scale)


@routes.get("/pair")
def show(visit: Visiting, rater: From = "", to: str = "") -> Response:
    return visit.show(pair_page, rater, to)


def pair_page(community: Community, rater: str, ratee: str) -> Page:
    form = Form(
        "/pair",
        "Predict",
        [Field("from", "Rater", rater, "person"), Field("to", "Ratee", ratee, "person")],
    )
    if not (rater and ratee):
        return Page(
            "Predict trust", "How much would one person trust another?", [Section("Who", form=form)]
        )
    with keeping(form):
        row = trustprop.predict(community, rater, ratee)
    parts = trustprop.explain(community, ratee, from_=rater)
    one, other = community.person(rater), community.person(ratee)
    trust, low, high = row.select("trust", "low", "high").row(0)
    bar = figures.intervals(
        "The 90% interval", [("expected rating", low, trust, high)], *community.scale or (low, high)
    )
    sections = [Section("The prediction", table=row.drop("rater", "ratee"), figure=bar, form=form)]
    through = parts.filter(part="path")
    note = "The amounts add up to the expected rating. A dashed path lowers it."
    drawing = figures.paths(one, other, through) if through.height else None
    sections.append(Section("What it rests on", note, parts, drawing))
    return Page(f"How much would {one[1]} trust {other[1]}?", _lead(row), sections)


def _lead(row: pl.DataFrame) -> str:
    found = row.row(0, named=True)
    low, high, level = (
        f"{found[column]:.3g}" + (f" ({name})" if (name := found.get(f"{column}_name")) else "")
        for column in ("low", "high", "level")
    )
    span = f"exactly {low}" if low == high else f"from {low} to {high}"
    lead = f"About {found['trust']:.2f}, and nine times in ten {span}."
    lead += f" The likeliest rating is {level}."
    if "distrust" in found:
        lead += f" The chance of a negative one is {found['distrust']:.1%}."
    return lead
