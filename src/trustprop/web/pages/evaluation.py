"""The page that says which method works here."""

from concurrent.futures import Future, wait

import polars as pl
from fastapi import APIRouter, HTTPException
from starlette.responses import Response

import trustprop
from trustprop import Community, Report
from trustprop.web import figures
from trustprop.web.blocks import Field, Form, Page, Section
from trustprop.web.visit import Entry, Visiting

_TITLE = "Which method works here?"
_WAIT_SECONDS = 2  # a small experiment ends within it, and needs no waiting page


def tasks_for(community: Community) -> list[str]:
    counts = trustprop.info(community)
    has_topics = counts["answers"] and counts["topics"]
    applies = {
        "experts": has_topics,
        "routing": counts["answers"] and community.is_dated,
        "ratings": counts["ratings"],
        "reputation": has_topics,
    }
    return [task for task, does in applies.items() if does]


routes = APIRouter()
ENTRY = Entry(routes, "/evaluation", "Which method?", tasks_for)


@routes.get("/evaluation")
def show(visit: Visiting, task: str = "") -> Response:
    tasks = tasks_for(visit.community)
    if (task := task or next(iter(tasks), "")) not in tasks:
        raise HTTPException(404, "That experiment does not apply to this data.")
    return visit.show(lambda _: evaluation_page(tasks, task, visit.holder.report(task)))


def evaluation_page(tasks: list[str], task: str, report: Future[Report]) -> Page:
    choice = Section(
        "Experiment",
        form=Form("/evaluation", "Show", [Field("task", "Judge", task, choices=tuple(tasks))]),
    )
    if not wait([report], timeout=_WAIT_SECONDS).done:
        return Page(
            _TITLE,
            "The experiment is running. This page will refresh itself.",
            [choice],
            is_waiting=True,
        )
    try:
        return Page(
            _TITLE, " ".join(report.result().summary), [choice, *report_sections(report.result())]
        )
    except trustprop.InputError as error:
        return Page(_TITLE, str(error), [choice])


def report_sections(report: Report) -> list[Section]:
    sections = []
    for name, rows in report.tables.items():
        figure: figures.Intervals | figures.Chart | None = None
        if "lead" in rows.columns:
            means = rows.select("method", "low", rows.columns[2], "high")
            figure = figures.intervals(report.captions[name], means.rows(), 0, max(rows["high"]))
        if name == "calibration":
            points = report.curves[name]
            points = points.filter(pl.col("model").is_in([rows["model"][0], "ideal"]))
            figure = figures.chart(
                "Negative against distrust", points, "distrust", "negative", "model"
            )
        if rows.height:
            sections.append(
                Section(
                    name.replace("_", " ").capitalize(), f"{report.captions[name]}.", rows, figure
                )
            )
    if "classification" in report.curves:
        for (topic,), points in report.curves["classification"].group_by(
            "topic", maintain_order=True
        ):
            for title, x, y in (
                ("Precision against recall", "recall", "precision"),
                ("ROC curve", "false_positive_rate", "recall"),
            ):
                # Each curve starts at the left edge, and the ROC curve in the corner.
                start = points.unique("method", keep="first", maintain_order=True)
                start = start.with_columns(recall=0.0, false_positive_rate=0.0)
                curves = figures.chart(title, pl.concat([start, points]), x, y, "method")
                sections.append(Section(f"{title}: {topic}", figure=curves))
    return sections
