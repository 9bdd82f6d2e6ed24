"""The OpenAPI description as a page, which needs no script from elsewhere."""

from typing import Any

import polars as pl
from fastapi import APIRouter
from starlette.responses import Response

from trustprop.web.blocks import Page, Section
from trustprop.web.visit import Entry, Visiting

routes = APIRouter()
ENTRY = Entry(routes, "/docs", "API")


@routes.get("/docs")
def show(visit: Visiting) -> Response:
    return visit.show(lambda _: reference_page(visit.request.app.openapi()))


def reference_page(description: dict[str, Any]) -> Page:
    sections = []
    for path, methods in description["paths"].items():
        rows = [
            (each["name"], "yes" if each["required"] else "", each["description"])
            for each in methods["get"].get("parameters", ())
        ]
        table = (
            pl.DataFrame(rows, ["parameter", "required", "meaning"], orient="row") if rows else None
        )
        sections.append(Section(f"GET {path}", methods["get"]["description"], table))
    lead = "Each answer is JSON, as the commands print it. OpenAPI: /openapi.json."
    return Page("The HTTP API", lead, sections)
