"""One person: their topics, their standing, and who vouches for them."""

from fastapi import APIRouter
from starlette.responses import Response

import trustprop
from trustprop import Community
from trustprop.web import figures
from trustprop.web.blocks import Field, Form, Page, Section
from trustprop.web.visit import Entry, Visiting

_LISTED = 20  # about a screenful
_DATES = 8  # on the chart; each one ranks the community again

routes = APIRouter()
ENTRY = Entry(routes, "/person")


@routes.get("/person")
def show(visit: Visiting, id: str, topic: str = "", top: int = _LISTED) -> Response:
    with visit.holder.slowly(visit.community.is_dated):
        return visit.show(person_page, id, topic or None, top)


def person_page(community: Community, person: str, topic: str | None, top: int) -> Page:
    person, name = community.person(person)
    about = "overall" if topic is None else f"on {topic}"
    parts = trustprop.explain(community, person, topic, top=top)
    sections = []
    if (topics := trustprop.profile(community, person)).height:
        sections.append(Section("Their topics", table=topics))
    if community.is_dated:
        standing = trustprop.history(community, person, topic, points=_DATES)
        chart = figures.chart("Their part of all trust", standing, "date", "part")
        sections.append(
            Section(
                f"Standing {about}, over time", "Their part of everyone's score.", standing, chart
            )
        )
    fields = [
        Field("top", "Top", str(top)),
        Field("id", "", person, "hidden"),
        Field("topic", "", topic or "", "hidden"),
    ]
    sections.append(
        Section(
            f"What their score {about} rests on",
            "The amounts add up to their score.",
            parts,
            form=Form("/person", "Show", fields),
            topic=topic,
        )
    )
    if community.scale:
        fields = [
            Field("from", "Would this person trust them?", kind="person"),
            Field("to", "", person, "hidden"),
        ]
        sections.append(Section("Predict", form=Form("/pair", "Predict", fields)))
    lead = [f"Id {person}.", *parts.filter(part="lately")["detail"]]
    lead.append(f"Score {about}: {parts['amount'].sum():.3g}.")
    return Page(name, " ".join(lead), sections)
