"""The explorer's server: each address, and the function in `pages/` that answers it."""

import secrets
from collections.abc import AsyncIterator
from concurrent.futures import wait
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Annotated, Any

import polars as pl
from anyio import to_thread
from cachetools import FIFOCache
from fastapi import APIRouter, Depends, FastAPI, HTTPException, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from pydantic import BeforeValidator
from starlette.responses import RedirectResponse, Response

import trustprop
from trustprop.web.blocks import Page, Section, Table
from trustprop.web.endpoints import api_routes
from trustprop.web.guard import posted, protect
from trustprop.web.holder import Holder, Served
from trustprop.web.pages import evaluation, ranking, search
from trustprop.web.pages.alerts import alerts_page
from trustprop.web.pages.code import code_page
from trustprop.web.pages.home import home_page
from trustprop.web.pages.pair import pair_page
from trustprop.web.pages.person import person_page, standing
from trustprop.web.pages.route import Asked, route_page
from trustprop.web.pages.topics import topics_page
from trustprop.web.pages.waiting import waiting_page
from trustprop.web.view import View, address
from trustprop.web.visit import Viewing, Visit, Visiting
from trustprop.web.wording import field_label, in_page_words

_WORKERS = 10  # requests handled concurrently; each holds memory
_WAIT_SECONDS = 1  # a small evaluation ends within it, and needs no waiting page
_LONGEST_ADDRESS = 2_000  # proxies refuse much longer ones
_NumberOrBlank = Annotated[int | None, BeforeValidator(lambda text: text or None)]

_ASKED = ("text", "path", "tags", "asker", "thread", "for")  # in the order of `Asked`
_PASTED_KEPT = 100  # questions that were too long for an address

Posted = Annotated[dict[str, str], Depends(posted)]
PAGES = APIRouter(include_in_schema=False)


def create_app(
    source: Any, token: str | None = None, name: str | None = None, **options: Any
) -> FastAPI:
    version = trustprop.__version__
    app = FastAPI(title="trustprop", version=version, docs_url=None, redoc_url=None, lifespan=_life)
    app.state.holder, app.state.pasted = Holder(source, options, name), FIFOCache(_PASTED_KEPT)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    app.include_router(api_routes(app.state.holder))
    app.include_router(PAGES)
    protect(app, token, _error_page)
    return app


@asynccontextmanager
async def _life(app: FastAPI) -> AsyncIterator[None]:
    """On starting, limit the worker threads, so that further requests wait their turn."""
    to_thread.current_default_thread_limiter().total_tokens = _WORKERS
    app.state.holder.keep_prepared(_prepare)
    yield


def _prepare(served: Served) -> None:
    """Cache the slowest pages, and the past rankings that every person's page uses."""
    with suppress(trustprop.InputError):
        served.page(home_page, "", View())
        for anyone in served.community.dataset.persons["person"].head(1):
            trustprop.run(standing, served.community, anyone)
        served.page(waiting_page, "", View(), None, None, "")


def _error_page(request: Request, error: Exception, status: int, cause: str) -> Response:
    if isinstance(error, RequestValidationError):
        cause = " ".join(map(_fault, error.errors()))
    elif isinstance(error, trustprop.TrustpropError):
        cause = error.fact
    again = [Section("Try again", form=form)] if (form := vars(error).get("form")) else []
    title = "Not found" if status == 404 else "That did not work"
    page = Page(title, in_page_words(cause), again, has_box=not again)
    return Visit(request).answer(page, View(), status)


def _fault(fault: dict[str, Any]) -> str:
    """Every parameter of a page is text, except for some whole numbers."""
    name = fault["loc"][-1]
    if fault["type"] == "missing":
        return f"The address lacks its “{name}”."
    return f"{field_label(name)} needs a whole number."


@PAGES.get("/")
def _home(visit: Visiting, view: Viewing) -> Response:
    return visit.show(home_page, View(as_of=view.as_of))


@PAGES.get("/alerts")
def _alerts(visit: Visiting, view: Viewing) -> Response:
    return visit.show(alerts_page, View(as_of=view.as_of))


@PAGES.get("/topics")
def _topics(visit: Visiting, view: Viewing) -> Response:
    return visit.show(topics_page, View(as_of=view.as_of))


@PAGES.get("/rank")
@PAGES.get("/topic")
def _ranking(visit: Visiting, view: Viewing) -> Response:
    with ranking.options_form(visit.community, view).kept_on_error():
        visit.check_existed(view)
        return visit.show(ranking.ranking_page, view)


@PAGES.get("/person")
def _person(visit: Visiting, view: Viewing, id: str, topics: str = "") -> Response:
    visit.check_existed(view, id)
    return visit.show(person_page, view, id, topics == "all")


@PAGES.get("/pair")
def _pair(visit: Visiting, by: Annotated[str, Query(alias="from")] = "", to: str = "") -> Response:
    return visit.show(pair_page, View(), by.strip(), to.strip())


@PAGES.get("/questions")
def _open_questions(
    visit: Visiting,
    view: Viewing,
    days: _NumberOrBlank = None,
    per_person: _NumberOrBlank = None,
    person: str = "",
) -> Response:
    return visit.show(waiting_page, View(as_of=view.as_of), days, per_person, person.strip())


@PAGES.get("/code")
def _code(visit: Visiting, view: Viewing, source: str = "") -> Response:
    return visit.show(code_page, View(as_of=view.as_of), view.path, source)


@PAGES.get("/route")
def _route(visit: Visiting, pasted: str = "") -> Response:
    given = visit.request.app.state.pasted.get(pasted) if pasted else visit.request.query_params
    if given is None:
        raise HTTPException(404, "A long question is kept only for a while. Please paste it again.")
    text, path, *others = (given.get(name, "") for name in _ASKED)
    return visit.show(route_page, View(), Asked(text, path, *map(str.strip, others)))


@PAGES.post("/route")
async def _post_question(request: Request, form: Posted) -> Response:
    """Redirect to the question's page. One that is too long for an address is kept under a key."""
    given = {name: form.get(name, "") for name in _ASKED}
    if len(target := address("route", given)) > _LONGEST_ADDRESS:
        request.app.state.pasted[key := secrets.token_hex(8)] = given
        target = address("route", pasted=key)
    return RedirectResponse(target, 303)


@PAGES.get("/search")
def _search(visit: Visiting, text: str = "") -> Response:
    return visit.show(search.search_page, View(), text.strip())


@PAGES.post("/search")
async def _post_search(visit: Visiting, form: Posted) -> Response:
    text = form.get("text", "").strip()
    if asked := await to_thread.run_sync(search.to_route, visit.community, text):
        return await _post_question(visit.request, asked)
    target = await to_thread.run_sync(search.destination, visit.community, text)
    return RedirectResponse(target, 303)


@PAGES.get("/evaluation")
def _evaluation(visit: Visiting, task: str = "") -> Response:
    tasks, experiments = evaluation.tasks_for(visit.community), visit.served.experiments
    if (task := task or next(iter(tasks), "")) not in tasks:
        raise HTTPException(404, "That experiment does not apply to this data.")
    wait([report := experiments.report(task)], timeout=_WAIT_SECONDS)
    page = evaluation.evaluation_page(visit.community, task, report, experiments.progress)
    return visit.answer(page, View())


@PAGES.get("/docs")
def _reference(visit: Visiting) -> Response:
    """The OpenAPI description as a page. FastAPI's own would load scripts from elsewhere."""
    sections = []
    for path, methods in visit.request.app.openapi()["paths"].items():
        rows = [
            (each["name"], "yes" if each["required"] else "", each["description"])
            for each in methods["get"].get("parameters", ())
        ]
        frame = pl.DataFrame(rows, ["parameter", "required", "meaning"], orient="row")
        table = Table(path.rpartition("/")[2], frame) if rows else None
        sections.append(Section(f"GET {path}", methods["get"]["description"], table))
    lead = "Each answer is JSON, as the commands print it. OpenAPI: /openapi.json."
    return visit.answer(Page("The HTTP API", lead, sections), View())
