"""The members' server. It shares no route with the explorer, and its routes see only one table."""

from collections.abc import Callable
from math import ceil
from pathlib import Path
from typing import Annotated, Any

import polars as pl
from fastapi import Depends, FastAPI, HTTPException, Query, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException as StarletteError
from starlette.responses import FileResponse, HTMLResponse, Response

import trustprop
from trustprop.web.endpoints import MOST_ROWS
from trustprop.web.guard import Guard, refusal
from trustprop.web.members.bands import LEAST_RATERS
from trustprop.web.members.holder import TableHolder
from trustprop.web.members.pages import page_html

_PAGE_ROWS = 50  # two screenfuls
_STATIC = Path(__file__).parents[1] / "static"
_FILES = ("style.css", "members.css", "icon.svg")
_NOT_LISTED = (
    f"Nobody with that id is listed. It takes ratings from {LEAST_RATERS} different people"
    " to be listed, so treat them as you would a stranger."
)

PageNumber = Annotated[int, Query(ge=1)]


def create_members_app(source: Any, token: str | None = None, **options: Any) -> FastAPI:
    return _app(TableHolder(source, options).table, token)


def _app(table: Callable[[], pl.DataFrame], token: str | None) -> FastAPI:
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    app.add_middleware(Guard, token=token)

    @app.get("/", dependencies=[_only("text", "page")])
    def members(text: str = "", page: PageNumber = 1) -> Response:
        found = _matching(table(), text)
        pages = max(ceil(found.height / _PAGE_ROWS), 1)
        if page > pages:
            raise HTTPException(404, "The list has no such page.")
        rows = _page_of(found, page, _PAGE_ROWS).to_dicts()
        is_near_miss = text.strip() and found.filter(_is_exactly(text)).is_empty()
        html = page_html(
            "list", rows=rows, text=text, is_near_miss=is_near_miss, page=page, pages=pages
        )
        return HTMLResponse(html)

    @app.get("/person", dependencies=[_only("id")])
    def person(id: str) -> Response:
        return HTMLResponse(page_html("person", row=_one(table(), id)))

    @app.get("/api/members", dependencies=[_only("text", "top", "page")])
    def rows(
        text: str = "",
        top: Annotated[int, Query(ge=0, le=MOST_ROWS)] = _PAGE_ROWS,
        page: PageNumber = 1,
    ) -> Response:
        found = _matching(table(), text)
        found = _page_of(found, page, top or found.height)
        return Response(trustprop.to_json(found), media_type="application/json")

    @app.get("/static/{name}", dependencies=[_only()])
    def static(name: str) -> Response:
        if name not in _FILES:
            raise HTTPException(404)
        return FileResponse(_STATIC / name)

    @app.get("/health", dependencies=[_only()])
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    for kind in (RequestValidationError, StarletteError):
        app.add_exception_handler(kind, _refuse)
    return app


def _only(*known: str) -> Any:
    """A route's check that it gets no other parameter, and none twice."""

    async def check(request: Request) -> None:
        for name in request.query_params:
            if name not in (*known, "token"):
                raise HTTPException(422, f"This address takes {', '.join(known) or 'nothing'}.")
            if len(request.query_params.getlist(name)) > 1:
                raise HTTPException(422, f"Give {name} only once.")

    return Depends(check)


def _is_exactly(text: str) -> pl.Expr:
    text = text.strip()
    return (pl.col("person") == text) | (pl.col("name").str.to_lowercase() == text.lower())


def _matching(table: pl.DataFrame, text: str) -> pl.DataFrame:
    """Those whose name holds `text`. Anyone with that very name or id comes first."""
    is_exact = _is_exactly(text)
    holds = pl.col("name").str.to_lowercase().str.contains(text.strip().lower(), literal=True)
    return table.filter(is_exact | holds).sort(~is_exact, maintain_order=True)


def _page_of(rows: pl.DataFrame, page: int, size: int) -> pl.DataFrame:
    return rows.slice(min((page - 1) * size, rows.height), size)


def _one(table: pl.DataFrame, text: str) -> dict[str, Any]:
    """By id alone. By name, a stranger could pass for their listed namesake."""
    found = table.filter(person=text.strip())
    if found.is_empty():
        raise HTTPException(404, _NOT_LISTED)
    return found.row(0, named=True)


def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        status = 422
        cause = " ".join(f"{each['loc'][-1]}: {each['msg']}." for each in error.errors())
    else:
        assert isinstance(error, StarletteError)
        status, cause = error.status_code, error.detail
    if request.url.path.startswith(("/api/", "/health", "/static")):
        response = refusal(status, cause)
    else:
        title = "Not listed" if cause == _NOT_LISTED else "That did not work"
        response = HTMLResponse(page_html("refusal", title=title, cause=cause), status)
    response.headers.update(getattr(error, "headers", None) or {})
    return response
