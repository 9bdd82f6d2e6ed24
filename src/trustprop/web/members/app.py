"""The members' server. It shares no route with the explorer, and its routes see only one table."""

from math import ceil
from pathlib import Path
from typing import Annotated, Any

import polars as pl
from fastapi import Depends, FastAPI, HTTPException, Query, Request
from starlette.responses import FileResponse, HTMLResponse, Response

from trustprop.jobs.data.search import folded
from trustprop.jobs.formats import to_json
from trustprop.jobs.reloading import Reloading
from trustprop.web.endpoints import MOST_ROWS
from trustprop.web.guard import protect
from trustprop.web.members.bands import LEAST_RATERS, members_table
from trustprop.web.rendering import render

_PAGE_ROWS = 50  # two screenfuls
_STATIC = Path(__file__).parents[1] / "static"
_FILES = ("style.css", "members.css", "icon.svg")
_MEANINGFUL = (  # the parameters of our own pages, and of the explorer's
    *("id", "text", "page", "top", "name", "from", "to", "asker", "topic", "about", "path"),
    *("as_of", "method", "model", "active", "csv", "sort"),
)
_NOT_LISTED = (
    f"Nobody with that id is listed. It takes ratings from {LEAST_RATERS} different people"
    " to be listed, so treat them as you would a stranger."
)

PageNumber = Annotated[int, Query(ge=1)]


def create_members_app(
    source: Any, token: str | None = None, name: str | None = None, **options: Any
) -> FastAPI:
    table = Reloading(source, options, members_table)  # the community itself is not kept
    app = FastAPI(openapi_url=None, redirect_slashes=False, dependencies=[Depends(_check_query)])
    app.state.name = name
    protect(app, token, _error_page)

    @app.get("/")
    def members(text: str = "", page: PageNumber = 1) -> Response:
        found = _matching(table.served, text)
        pages = max(ceil(found.height / _PAGE_ROWS), 1)
        if page > pages:
            raise HTTPException(404, "The list has no such page.")
        rows = _page_of(found, page, _PAGE_ROWS).to_dicts()
        is_near_miss = text.strip() and found.filter(_is_exactly(text)).is_empty()
        shown = {"rows": rows, "text": text, "page": page, "pages": pages, "name": name}
        return HTMLResponse(render("members/list.html", is_near_miss=is_near_miss, **shown))

    @app.get("/person")
    def person(id: str) -> Response:
        # By id alone: by name, a stranger could pass for a listed member of the same name.
        found = table.served.filter(person=id.strip())
        if found.is_empty():
            raise HTTPException(404, _NOT_LISTED)
        return HTMLResponse(render("members/person.html", row=found.row(0, named=True), name=name))

    @app.get("/api/members")
    def rows(
        text: str = "",
        top: Annotated[int, Query(ge=0, le=MOST_ROWS)] = _PAGE_ROWS,
        page: PageNumber = 1,
    ) -> Response:
        found = _matching(table.served, text)
        found = _page_of(found, page, top or found.height)
        return Response(to_json(found), media_type="application/json")

    @app.get("/static/{file}")
    def static(file: str) -> Response:
        if file not in _FILES:
            raise HTTPException(404)
        return FileResponse(_STATIC / file)

    return app


async def _check_query(request: Request) -> None:
    """Refuse a parameter that is given twice, or that would be ignored although it asks for
    something. Links that people share come with others, such as `fbclid`, which do not."""
    known = [parameter.name for parameter in request.scope["route"].dependant.query_params]
    for name in request.query_params:
        is_meant = name in _MEANINGFUL or request.url.path.startswith("/api/")
        if is_meant and name not in (*known, "token"):
            raise HTTPException(422, f"This address takes {', '.join(known) or 'nothing'}.")
        if len(request.query_params.getlist(name)) > 1 and name in known:
            raise HTTPException(422, f"Give {name} only once.")


def _is_exactly(text: str) -> pl.Expr:
    text = text.strip()
    return (pl.col("person") == text) | (folded(pl.col("name")) == folded(pl.lit(text)))


def _matching(table: pl.DataFrame, text: str) -> pl.DataFrame:
    """Rows whose name contains `text`. An exact match of the name or id comes first."""
    is_exact = _is_exactly(text)
    holds = folded(pl.col("name")).str.contains(folded(pl.lit(text)), literal=True)
    return table.filter(is_exact | holds).sort(~is_exact, maintain_order=True)


def _page_of(rows: pl.DataFrame, page: int, size: int) -> pl.DataFrame:
    return rows.slice(min((page - 1) * size, rows.height), size)


def _error_page(request: Request, error: Exception, status: int, cause: str) -> Response:
    title = "Not listed" if cause == _NOT_LISTED else "That did not work"
    page = render("members/refusal.html", title=title, cause=cause, name=request.app.state.name)
    return HTMLResponse(page, status)
