"""Can I rely on these answers, and which method works here?"""

from concurrent.futures import Future
from dataclasses import replace

import polars as pl

from trustprop import Community, InputError, Report
from trustprop.web.blocks import Page, Section, Table
from trustprop.web.figures import chart, intervals
from trustprop.web.view import address
from trustprop.web.wording import METHODS, MODELS, in_page_words, label

TITLE = "How far can I rely on this?"
_TASKS = {
    "experts": (
        "Finding experts",
        "Some threads are hidden. Do the lists foretell who gave the good answers in them?",
    ),
    "routing": (
        "Routing questions",
        "Later questions are routed from the past alone. Did the people named really answer?",
    ),
    "ratings": ("Predicting trust", "Some ratings are hidden. How near do the predictions come?"),
    "reputation": (
        "Advanced: the 2020 paper's test",
        "Does each of the papers' methods order people as their votes do?",
    ),
}
_TABLES = {
    "knowledge": "Who knows a topic",
    "about": "Who knows a typed subject",
    "cited": "Are the cited posts on the subject?",
    "quality": "Whose answer is better",
    "accuracy": "Who will answer next",
    "hits": "How often a suggestion answered",
    "errors": "How far predictions miss",
    "next_week": "Predicting the next week",
    "calibration": "Is the chance of a negative rating right?",
    "going_bad": "Who goes bad next",
}
_CURVES = {
    "Precision and recall": ["recall", "precision"],
    "ROC curve": ["false_positive_rate", "recall"],
}
_AXES = {
    "recall": "Trustworthy people found",
    "precision": "Right among those listed",
    "false_positive_rate": "Others listed by mistake",
    "distrust": "Predicted chance",
    "negative": "Really negative",
}


def tasks_for(community: Community) -> list[str]:
    has_answers = community.dataset.answers.height
    has_topics = has_answers and community.network.labels.topics.height
    applies = (has_topics, has_answers and community.is_dated, community.scale, has_topics)
    return [task for task, does in zip(_TASKS, applies, strict=True) if does]


def evaluation_page(
    tasks: list[str], task: str, report: Future[Report], progress: tuple[str, float | None]
) -> Page:
    switch = {_TASKS[each][0]: address("evaluation", task=each) for each in tasks}
    page = Page(TITLE, _TASKS[task][1], switch=switch | {_TASKS[task][0]: ""})
    if not report.done():
        return replace(page, progress=progress)
    try:
        return replace(page, sections=report_sections(report.result()))
    except InputError as error:
        return replace(page, warnings=[in_page_words(error)])


def report_sections(report: Report) -> list[Section]:
    """The advice, then each result as a picture, and last the tables behind them."""
    lines = (line.replace(" typed as `about=`", " that you type") for line in report.summary)
    advice = tuple(filter(None, map(in_page_words, lines)))
    sections, tables = [Section("What it means for you", points=advice)], []
    for name, rows in report.tables.items():
        if rows.is_empty():
            continue
        title, caption = _TABLES.get(name, label(name)), f"{in_page_words(report.captions[name])}."
        if figure := _figure(report, name):
            sections.append(Section(title, figure=figure, terms=_terms(rows)))
        table = Table(name, rows, size=50)
        tables.append(Section(f"Figures: {title}", caption, table, is_folded=True))
    return [*sections, *_curves(report), *tables]


def _figure(report: Report, name: str) -> str | None:
    rows = report[name]
    if "lead" in rows.columns:
        metric, title = rows.columns[2], "Further right is better. The band shows how sure that is"
        means = rows.sort(metric, descending=True).select("method", "low", metric, "high")
        return intervals(title, label(metric), means.rows())
    if name == "calibration":
        points = report.curves[name].filter(pl.col("model").is_in([rows["model"][0], "ideal"]))
        title = "Near the ideal line, the chances can be taken at their word"
        return _percent_chart(title, points.select("distrust", "negative", "model"))
    if name == "errors":
        best = rows.filter(split=rows["split"][0]).sort("rmse")
        dots = best.select("model", low="rmse", middle="rmse", high="rmse").rows()
        return intervals("The typical miss. Further left is better", "Points of the scale", dots)
    return None


def _percent_chart(title: str, points: pl.DataFrame) -> str | None:
    return chart(title, points.rename(_AXES, strict=False), in_percent=True)


def _terms(rows: pl.DataFrame) -> dict[str, str]:
    if "model" in rows.columns:
        return {name: text for name, text in MODELS.items() if name in rows["model"]}
    return {name: text for name, (_, text) in METHODS.items() if name in rows["method"]}


def _curves(report: Report) -> list[Section]:
    sections, curves = [], report.curves.get("classification", pl.DataFrame({"topic": []}))
    for points in curves.partition_by("topic"):
        # Each curve starts at the left edge, and the ROC curve in the corner.
        start = points.unique("method", keep="first", maintain_order=True)
        points = pl.concat([start.with_columns(recall=0.0, false_positive_rate=0.0), points])
        for title, axes in _CURVES.items():
            figure = _percent_chart("A higher curve is better", points.select(*axes, "method"))
            sections.append(Section(f"{title}: {points['topic'][0]}", figure=figure))
    return sections
