"""Who should answer a pasted question."""

from fastapi import APIRouter
from starlette.responses import Response

import trustprop
from trustprop import Community
from trustprop.web.blocks import Field, Form, Page, Section, keeping
from trustprop.web.visit import Entry, Visiting

routes = APIRouter()
ENTRY = Entry(
    routes, "/route", "Route a question", lambda community: trustprop.info(community)["answers"]
)


@routes.get("/route")
def show(visit: Visiting, text: str = "", tags: str = "", asker: str = "") -> Response:
    return visit.show(question_page, text, tags, asker)


def question_page(community: Community, text: str, tags: str, asker: str) -> Page:
    fields = [
        Field("text", "The question", text, "area"),
        Field("tags", "Tags, with commas", tags),
        Field("asker", "Who asks", asker, "person"),
    ]
    form = Form("/route", "Find people", fields)
    sections = [Section("Paste a question", form=form)]
    if text.strip():
        with keeping(form):
            found = trustprop.route(community, text, tags=tags or None, asker=asker or None).drop(
                "question"
            )
        sections.append(Section("Who should answer", "By topic, trust and recent activity.", found))
    return Page("Route a question", "Who should answer it?", sections)
