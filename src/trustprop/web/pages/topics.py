"""What is talked about, and who leads each topic?"""

import polars as pl
from fastapi import APIRouter
from starlette.responses import Response

import trustprop
from trustprop import Community, counted
from trustprop.web.blocks import Page, Section, Table
from trustprop.web.view import View, Viewing
from trustprop.web.visit import Entry, Visiting

routes = APIRouter()
ENTRY = Entry(routes, "topics", "Topics", lambda community: community.network.labels.topics.height)


@routes.get("/topics")
def show(visit: Visiting, view: Viewing) -> Response:
    return visit.show(topics_page, View(as_of=view.as_of))


def topics_page(community: Community, view: View) -> Page:
    rows = trustprop.topics(community, words=6)
    lead = f"{counted(rows.height, 'topic')}, the busiest first. Open one to see who knows it."
    lead += f" {guessed(community)}".rstrip()
    return Page(
        "Topics",
        lead,
        [Section("All topics", table=Table("topics", rows, ("topic", "posts", "words"), 50))],
        view.stated(community),
    )


def topics_section(community: Community, top: int) -> Section:
    rows = trustprop.overview(community, top=top).rename({"name": "leader"})
    rows = rows.with_columns(pl.col("warning").replace("", None))
    columns = ("topic", "posts", "leader", "warning")
    title = "The busiest topics, and who leads them"
    return Section(title, guessed(community), Table("topics", rows, columns))


def guessed(community: Community) -> str:
    is_guessed = community.network.labels.are_discovered
    return "The data has no labels, so these topics are guessed from the words." * is_guessed
