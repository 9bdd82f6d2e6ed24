"""Can I rely on these answers, and which method works here?"""

from concurrent.futures import Future
from dataclasses import replace

import polars as pl

from trustprop import Community, InputError, Report
from trustprop.jobs.code_map import repositories
from trustprop.jobs.lookups import has_threads
from trustprop.web.blocks import Page, Section, Table
from trustprop.web.figures import chart, intervals
from trustprop.web.pages.verdicts import ACTIVE, IN_USE, hidden_ratings, mean_misses, verdict
from trustprop.web.view import address
from trustprop.web.wording import METHODS, MODELS, in_page_words, label, method_label

TITLE = "How far can I rely on this?"
_TASKS = {
    "reviewers": (
        "Finding reviewers",
        "Later changes are routed from the past alone. Did the people named really review them?",
    ),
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
    "accuracy": "Who will respond next",
    "character": "Are the lists specific to their topics?",
    "hits": "How often a suggestion was right",
    "beyond_the_busiest": "When neither of the two busiest reviewed",
    "change_by_change": "Every change in turn",
    "signs": "Telling good from bad",
    "intervals": "How often the range holds",
    "pairs": "By how the two are connected",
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
_LEAST_FOR_POINT = 30  # ratings


def tasks_for(community: Community) -> list[str]:
    has_answers, is_dated = community.dataset.answer_count, community.is_dated
    has_topics = has_answers and community.network.labels.topics.height
    applies = {
        "reviewers": is_dated and repositories(community),
        "experts": has_topics,
        "routing": is_dated and has_threads(community),
        "ratings": community.scale and not community.are_ratings_public,
        "reputation": has_topics,
    }
    return [task for task in _TASKS if applies[task]]


def evaluation_page(
    community: Community, task: str, report: Future[Report], progress: tuple[str, float | None]
) -> Page:
    switch = {_TASKS[each][0]: address("evaluation", task=each) for each in tasks_for(community)}
    page = Page(TITLE, _TASKS[task][1], switch=switch | {_TASKS[task][0]: ""})
    if not report.done():
        return replace(page, progress=progress)
    try:
        return replace(judged(task, report.result(), community.scale), switch=page.switch)
    except InputError as error:
        return replace(page, warnings=[in_page_words(error.fact)])


def judged(task: str, report: Report, scale: tuple[float, float] | None) -> Page:
    """The verdict, then each result as a picture, and last the tables behind them."""
    lead, *points = verdict(task, report, scale)
    sections, tables = [Section("How this was tested", _TASKS[task][1], points=points)], []
    for name, rows in report.tables.items():
        if rows.is_empty():
            continue
        title, caption = _TABLES.get(name, label(name)), f"{in_page_words(report.captions[name])}."
        if figure := _figure(report, name):
            note = _thin_note(report) if name == "calibration" else ""
            sections.append(Section(title, note, figure=figure, terms=_terms(rows)))
        table = Table(name, _in_words(rows), size=50)
        tables.append(Section(f"Figures: {title}", caption, table, is_folded=True))
    return Page(TITLE, lead, [*sections, *_curves(report), *tables])


def _in_words(rows: pl.DataFrame) -> pl.DataFrame:
    names = (rows[column] for column in ("method", "model") if column in rows)
    return rows.with_columns(
        pl.Series(each.name, map(method_label, each), pl.String) for each in names
    )


def _figure(report: Report, name: str) -> str | None:
    rows = report[name]
    if "lead" in rows.columns:
        metric, title = rows.columns[2], "Further right is better. The band shows how sure that is"
        means = _in_words(rows.sort(metric, descending=True)).select(
            "method", "low", metric, "high"
        )
        in_use = next(each for each in (ACTIVE, *IN_USE) if each in rows["method"])
        return intervals(title, label(metric), means.rows(), in_use=method_label(in_use))
    if name == "calibration":
        points = report.curves[name].filter(pl.col("model").is_in(["learned", "ideal"]))
        is_thin = (pl.col("ratings") < _LEAST_FOR_POINT).fill_null(False)
        remark = pl.format("from only {}", "ratings")
        thin = points.filter(is_thin).select("distrust", "negative", remark)
        firm = _in_words(points.filter(~is_thin)).select("distrust", "negative", "model")
        title = "Near the ideal line, the chances can be taken at their word"
        return _percent_chart(title, firm, thin)
    if name == "errors":
        misses = mean_misses(hidden_ratings(report)[1])
        dots = [(method_label(model), miss, miss, miss) for model, miss in misses.items()]
        title = "The typical miss. Further left is better"
        return intervals(title, "Points of the scale", dots, in_use=method_label("learned"))
    return None


def _thin_note(report: Report) -> str:
    own = report.curves["calibration"].filter(model="learned")
    note = f"A hollow point rests on under {_LEAST_FOR_POINT} ratings, so it may be chance."
    return note if (own["ratings"] < _LEAST_FOR_POINT).any() else ""


def _percent_chart(
    title: str, points: pl.DataFrame, thin: pl.DataFrame | None = None
) -> str | None:
    return chart(title, points.rename(_AXES, strict=False), in_percent=True, thin=thin)


def _terms(rows: pl.DataFrame) -> dict[str, str]:
    known, column = (MODELS, "model") if "model" in rows else (METHODS, "method")
    return dict(known[name] for name in known if name in rows[column])


def _curves(report: Report) -> list[Section]:
    sections, curves = [], report.curves.get("classification", pl.DataFrame({"topic": []}))
    for points in curves.partition_by("topic"):
        # Each curve starts at the left edge, and the ROC curve in the corner.
        start = points.unique("method", keep="first", maintain_order=True)
        points = pl.concat([start.with_columns(recall=0.0, false_positive_rate=0.0), points])
        for title, axes in _CURVES.items():
            figure = _percent_chart(
                "A higher curve is better", _in_words(points).select(*axes, "method")
            )
            sections.append(Section(f"{title}: {points['topic'][0]}", figure=figure))
    return sections
