"""How much one person would trust another."""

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
    trust, low, high, level = row.select("trust", "low", "high", "level").row(0)
    bar = figures.intervals(
        "The 90% interval", [("expected rating", low, trust, high)], *community.scale or (low, high)
    )
    sections = [Section("The prediction", table=row.drop("rater", "ratee"), figure=bar, form=form)]
    through = parts.filter(part="path")
    note = "The amounts add up to the expected rating. A dashed path lowers it."
    drawing = figures.paths(one, other, through) if through.height else None
    sections.append(Section("What it rests on", note, parts, drawing))
    lead = f"About {trust:.2f}, and nine times in ten from {low:.3g} to {high:.3g}."
    lead += f" The likeliest rating is {level:.3g}."
    return Page(f"How much would {one[1]} trust {other[1]}?", lead, sections)
