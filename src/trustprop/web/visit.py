"""One request for a page, and the answer to it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Query, Request
from starlette.responses import HTMLResponse, Response

import trustprop
from trustprop import Community
from trustprop.web.blocks import Page
from trustprop.web.holder import Holder
from trustprop.web.rendering import TEMPLATES

From = Annotated[str, Query(alias="from")]


@dataclass(frozen=True)
class Entry:
    """A page's routes, and its `label` in the menu wherever it `applies` to the data."""

    routes: APIRouter
    path: str
    label: str = ""
    applies: Callable[[Community], object] = lambda community: True


class Visit:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.holder: Holder = request.app.state.holder
        self.community = self.holder.community

    def show(self, make: Callable[..., Page], *arguments: object) -> Response:
        """The page that `make` gives for the community, with its notes."""
        result = trustprop.run(make, self.community, *arguments)
        page = replace(result.value, notes=[note.text for note in result.notes])
        if wanted := self.request.query_params.get("csv"):
            return _download(page, wanted)
        return self.render(page)

    def render(self, page: Page, status: int = 200) -> Response:
        entries: list[Entry] = self.request.app.state.entries
        html = TEMPLATES.get_template("explorer.html").render(
            page=page,
            menu={e.path: e.label for e in entries if e.label and e.applies(self.community)},
            path=self.request.url.path,
            query=dict(self.request.query_params),
        )
        return HTMLResponse(html, status)


Visiting = Annotated[Visit, Depends()]


def _download(page: Page, section: str) -> Response:
    tables = {str(number): each.table for number, each in enumerate(page.sections)}
    if (table := tables.get(section)) is None:
        raise HTTPException(404, "This page has no such table.")
    headers = {"Content-Disposition": 'attachment; filename="trustprop.csv"'}
    return Response(trustprop.to_csv(table), media_type="text/csv", headers=headers)
