"""One request for a page of the explorer: the view that it asks for, and the response."""

import re
from collections.abc import Callable, Hashable
from dataclasses import replace
from datetime import date
from typing import Annotated
from urllib.parse import quote

from fastapi import Depends, HTTPException, Query, Request
from starlette.responses import HTMLResponse, Response

import trustprop
from trustprop import Community, InputError, NotFoundError
from trustprop.jobs.code_map import repositories
from trustprop.jobs.formats import to_csv
from trustprop.jobs.lookups import has_threads
from trustprop.web.blocks import Page
from trustprop.web.holder import Served
from trustprop.web.pages.evaluation import tasks_for
from trustprop.web.rendering import Shown, render
from trustprop.web.view import View
from trustprop.web.wording import METHODS, in_page_words

_BYTE_ORDER_MARK = "\ufeff"  # without it, Excel garbles accents
_LONGEST_FILE_NAME = 120


class Visit:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.served: Served = request.app.state.holder.served
        self.community = self.served.community

    def show(self, make: Callable[..., Page], view: View, *arguments: Hashable) -> Response:
        """Respond with `make(community, view, *arguments)` as of the view's date, and its notes."""
        result = self.served.page(make, view.as_of, view, *arguments)
        warnings, notes = list(result.value.warnings), list[str]()
        for note in result.notes:
            if text := in_page_words(note.fact):
                (warnings if note.is_warning else notes).append(text)
        return self.answer(replace(result.value, warnings=warnings, notes=notes), view)

    def answer(self, page: Page, view: View, status: int = 200) -> Response:
        """Respond with the page, or with one of its tables if a download was asked for."""
        query = dict(self.request.query_params)
        if status == 200 and "csv" in query:
            return self._download(page, query, view)
        path = self.request.url.path.removeprefix("/")
        frame = {"community": self.community.name, "menu": _menu(self.community), "path": path}
        html = render("explorer.html", page=page, query=query, view=view, **frame)
        return HTMLResponse(html, status)

    def _download(self, page: Page, query: dict[str, str], view: View) -> Response:
        for section in page.sections:
            if section.table and section.table.key == query["csv"]:
                titles = dict.fromkeys([self.community.name, page.title, section.title, page.view])
                name = re.sub(r"\W+", "-", " ".join(titles).lower())[:_LONGEST_FILE_NAME].strip("-")
                text = _BYTE_ORDER_MARK + to_csv(Shown(section.table, query, view).whole)
                headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}.csv"}
                return Response(text, media_type="text/csv", headers=headers)
        raise HTTPException(404, "This page has no such list.")

    def check_existed(self, view: View, person: str = "") -> None:
        """Raise if a person or topic came after the view's date, so it is not taken for a typo."""
        if not view.as_of:
            return
        now, then = self.community, self.served.at(view.as_of)
        when = View(as_of=view.as_of).stated(now)
        for id_, name in (now.person(each) for each in (person, view.viewer) if each):
            if id_ not in then.dataset.persons["person"]:
                raise NotFoundError(f"{name} had not joined yet, {when}.")
        if view.topic:
            topic = trustprop.topics(now, topic=view.topic)["topic"][0]
            if topic not in then.network.labels.topics["topic"]:
                raise NotFoundError(f"Nobody had posted on {topic} yet, {when}.")


def _menu(community: Community) -> dict[str, str]:
    """The pages that apply to this data, from address to label."""
    has_answers, has_code = community.dataset.answer_count, repositories(community)
    entries = (
        ("alerts", "Needs attention", True),
        ("questions", "What waits", has_threads(community)),
        ("code", "Map of the code", has_code),
        ("topics", "Topics", community.network.labels.topics.height),
        ("rank", "Everyone", True),
        ("route", "Find a reviewer" if has_code else "Route a question", has_answers),
        ("pair", "Predict trust", community.scale),
        ("evaluation", "How reliable?", tasks_for(community)),
    )
    return {path: label for path, label, applies in entries if applies}


def _requested_view(
    name: str = "",
    topic: str = "",
    about: str = "",
    path: str = "",
    active: str = "",
    method: str = "",
    viewer: Annotated[str, Query(alias="from")] = "",
    as_of: str = "",
) -> View:
    if method and method not in METHODS:
        raise InputError("There is no such method. Choose one under “Advanced”.")
    try:
        as_of = date.fromisoformat(as_of).isoformat() if as_of else ""
    except ValueError:
        raise InputError("“As of” needs a date, written like 2021-03-04.") from None
    method = "" if method == "vouched" else method
    is_active = active.lower() in ("yes", "true", "1") and not method
    topic = (name or topic).strip()
    return View(topic, about.strip(), is_active, method, viewer.strip(), as_of, path.strip())


Viewing = Annotated[View, Depends(_requested_view)]
Visiting = Annotated[Visit, Depends()]
