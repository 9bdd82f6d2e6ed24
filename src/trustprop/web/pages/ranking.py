"""A topic's experts, or the ranking of everyone."""

from typing import Any

from fastapi import APIRouter
from starlette.responses import Response

import trustprop
from trustprop import Community
from trustprop.web import figures
from trustprop.web.blocks import Field, Form, Page, Section, keeping
from trustprop.web.visit import Entry, From, Visiting

_LISTED = 20  # about a screenful
_DRAWN = 10  # with more, the arrows hide each other

routes = APIRouter()
ENTRY = Entry(routes, "/rank", "Everyone")


@routes.get("/rank")
@routes.get("/topic")
def show(
    visit: Visiting, name: str = "", method: str = "", viewer: From = "", as_of: str = ""
) -> Response:
    with visit.holder.slowly(bool(as_of)):
        return visit.show(ranking_page, name or None, method, viewer, as_of)


def ranking_page(
    community: Community, topic: str | None, method: str = "", viewer: str = "", as_of: str = ""
) -> Page:
    """A topic's experts; or, with no topic, the ranking of everyone."""
    options: dict[str, Any] = {"method": method or None, "from_": viewer or None, "top": _LISTED}
    fields = [
        Field("method", "Method", method, choices=tuple(trustprop.method_names(topic is not None))),
        Field("from", "In whose view", viewer, "person"),
    ]
    if community.is_dated:
        fields.append(Field("as_of", "As of", as_of, "date"))
    title, lead = "Everyone", "Whom to trust, whatever the topic."
    if topic is not None:
        title, posts, words = trustprop.topics(community, topic=topic, words=15).row(0)
        lead = f"{posts:,} posts. Its words: {', '.join(words.split())}." if words else ""
        fields.append(Field("name", "", topic, "hidden"))
    with keeping(form := Form("/rank" if topic is None else "/topic", "Show", fields)):
        then = trustprop.load(community, as_of=as_of or None)
        if topic is None:
            leaders = trustprop.rank(then, **options)
        else:
            leaders = trustprop.experts(then, topic, **options).drop("topic")
    sections = [Section("Whom to trust", table=leaders, form=form, topic=topic)]
    drawn = leaders.head(_DRAWN)
    if (edges := trustprop.connections(then, drawn["person"].to_list())).height:
        note = "An arrow runs from someone to a person who answered them, or whom they rated."
        sections.append(
            Section("Among the leaders", note, figure=figures.circle(drawn, edges), topic=topic)
        )
    return Page(title, lead, sections)
