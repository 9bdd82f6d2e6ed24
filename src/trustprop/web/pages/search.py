"""Topics and people by name."""

import polars as pl
from fastapi import APIRouter
from starlette.responses import Response

import trustprop
from trustprop import Community
from trustprop.web.blocks import Page, Section
from trustprop.web.visit import Entry, Visiting

routes = APIRouter()
ENTRY = Entry(routes, "/search")


@routes.get("/search")
def show(visit: Visiting, text: str = "") -> Response:
    return visit.show(search_page, text)


def search_page(community: Community, text: str) -> Page:
    found = trustprop.search(community, text, top=50)
    is_topic = pl.col("kind") == "topic"
    tables = {
        "Topics": found.filter(is_topic).select(topic="id"),
        "People": found.filter(~is_topic).select(person="id", name="name"),
    }
    sections = [Section(title, table=rows) for title, rows in tables.items() if rows.height]
    return Page(
        f"Search: {text}",
        "" if sections else "No topic or person has that in their name.",
        sections,
    )
