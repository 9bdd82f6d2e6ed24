"""The topics and their leaders."""

import polars as pl
from fastapi import APIRouter
from starlette.responses import Response

import trustprop
from trustprop import Community
from trustprop.web.blocks import Page, Section
from trustprop.web.visit import Entry, Visiting

routes = APIRouter()
ENTRY = Entry(routes, "/", "Community")


@routes.get("/")
def show(visit: Visiting) -> Response:
    return visit.show(community_page)


def community_page(community: Community) -> Page:
    counts = trustprop.info(community)
    facts = [
        f"{kind.capitalize()}: {counts[kind]:,}"
        for kind in ("people", "questions", "answers", "ratings", "topics")
        if counts[kind]
    ]
    sections = []
    if counts["topics"] and counts["people"]:
        topics = trustprop.overview(community).rename({"name": "leader"})
        note = "The busiest topics. “Top two” is the part of the score that two people hold."
        sections.append(Section("Topics", note, topics))
    if counts["people"]:
        sections.append(
            Section("The most trusted, whatever the topic", table=trustprop.rank(community))
        )
    if counts["dropped"]:
        dropped = pl.DataFrame(
            {"reason": list(counts["dropped"]), "rows": list(counts["dropped"].values())}
        )
        sections.append(Section("Rows that were left out", table=dropped))
    return Page(", ".join(community.sources), " · ".join(facts), sections)
