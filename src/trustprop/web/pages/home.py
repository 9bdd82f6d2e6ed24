"""How is the community doing, and what needs doing?"""

from dataclasses import replace

import polars as pl
from fastapi import APIRouter
from starlette.responses import Response

import trustprop
from trustprop import Community, counted
from trustprop.web.addresses import address
from trustprop.web.blocks import Page, Section, Table
from trustprop.web.pages.activity import activity_sections
from trustprop.web.pages.alerts import alert_sections
from trustprop.web.pages.questions import open_section
from trustprop.web.pages.ranking import most_distrusted, most_trusted
from trustprop.web.pages.topics import topics_section
from trustprop.web.view import View, Viewing
from trustprop.web.visit import Entry, Visiting

_GLANCE = 3  # rows of a list that has a page of its own
_LEADERS = 10

routes = APIRouter()
ENTRY = Entry(routes, "")


@routes.get("/")
def show(visit: Visiting, view: Viewing) -> Response:
    return visit.show(home_page, View(as_of=view.as_of))


def home_page(community: Community, view: View) -> Page:
    counts = trustprop.info(community)

    def glance(section: Section, size: int, words: str, page: str) -> Section:
        table = section.table and replace(section.table, size=size)
        return replace(section, table=table, more=(words, address(page, view.query)))

    sections = [glance(s, _GLANCE, "All alerts", "alerts") for s in alert_sections(community)]
    if counts["answers"]:
        sections.append(
            glance(open_section(community), _GLANCE + 2, "All open questions", "questions")
        )
    if counts["topics"] and counts["people"]:
        sections.append(
            glance(topics_section(community, _LEADERS), _LEADERS, "All topics", "topics")
        )
    if counts["people"] and (counts["ratings"] or not counts["topics"]):
        lists = [most_trusted(community, view), *most_distrusted(community, view)]
        sections += [glance(section, _GLANCE + 2, "Everyone", "rank") for section in lists]
    sections += activity_sections(community)
    if dropped := counts["dropped"]:
        rows = pl.DataFrame({"why": list(dropped), "rows": list(dropped.values())})
        note = "These were in the files, and count nowhere."
        sections.append(
            Section("Rows that were left out", note, Table("dropped", rows), is_folded=True)
        )
    return Page(community.name, size_of(community), sections, view.stated(community), has_box=True)


def size_of(community: Community) -> str:
    counts = trustprop.info(community)
    people = "1 person" if counts["people"] == 1 else f"{counts['people']:,} people"
    topic = "guessed topic" if community.network.labels.are_discovered else "topic"
    nouns = {"questions": "question", "answers": "answer", "ratings": "rating", "topics": topic}
    *facts, last = [people, *(counted(counts[key], nouns[key]) for key in nouns if counts[key])]
    return f"{', '.join(facts)} and {last}." if facts else f"{last}."
