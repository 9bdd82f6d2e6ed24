"""Find out which method works on this data."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Unpack

from trustprop.base.errors import InputError, check_choice
from trustprop.base.notes import note, quiet
from trustprop.evaluation.experts import evaluate_experts
from trustprop.evaluation.going_bad import evaluate_going_bad
from trustprop.evaluation.next_week import NEXT_WEEK, evaluate_next_week, weeks
from trustprop.evaluation.plots import draw, require_matplotlib
from trustprop.evaluation.ratings import FOLDS, SPLITS, evaluate_ratings
from trustprop.evaluation.report import Report, joined
from trustprop.evaluation.reputation import evaluate_reputation
from trustprop.evaluation.routing import evaluate_routing
from trustprop.evaluation.triad_protocol import evaluate_as_the_paper
from trustprop.jobs.job import Option, job
from trustprop.jobs.options import (
    Location,
    Source,
    Topics,
    TrustOptions,
    Words,
    names,
    refuse_trust_options,
)
from trustprop.jobs.request import Request, method_options
from trustprop.ranking.method import Method
from trustprop.ratings.models import MODELS
from trustprop.trust.methods import METHODS


@job(hides=("active",))
def evaluate(
    task: Annotated[
        str, Option("TASK", "experts, routing, ratings or reputation.", is_positional=True)
    ],
    source: Source,
    *,
    topic: Topics = None,
    methods: Mapping[str, Method] | None = None,
    trustworthy: Annotated[
        float | None, Option("PART", "reputation: the top part. Default 0.2.")
    ] = None,
    plots: Annotated[
        Location | None, Option("FOLDER", "Draw the curves there, as PNG files.")
    ] = None,
    split: Annotated[
        Words, Option("NAME", "ratings: random, strangers, time, next-week or paper.")
    ] = None,
    model: Annotated[Words, Option("NAME", "ratings: only these models. Repeatable.")] = None,
    folds: Annotated[int | None, Option("N", "ratings: run only N of the five folds.")] = None,
    cut: Annotated[
        float | None, Option("PART", "experts, routing: the part that is past. Default 0.8.")
    ] = None,
    **options: Unpack[TrustOptions],
) -> Report:
    """Run an experiment on the data.

    `reputation` is the 2020 paper's, on the given topics or the three busiest. `trustworthy` is
    the part of people who count as such, `methods` adds your own by name, and `plots` is a folder
    for pictures of the curves.

    `experts` and `routing` rank on the past and judge on the future, and `experts` also on a
    hidden half of the threads. The `cut` falls when that
    part of the questions had been asked; by default 0.8.

    `ratings` hides ratings by each `split` in turn, and judges each `model` on five `folds`.
    The split `next-week` predicts the seven days after each of eight cuts in time.
    """
    check_choice("task", task, _TASKS)
    experiment, takes = _TASKS[task]
    own = {"topic": topic, "methods": methods, "trustworthy": trustworthy, "plots": plots}
    own |= {"split": split, "model": model, "folds": folds, "cut": cut}
    own = {name: value for name, value in own.items() if value is not None}
    for name in own.keys() - takes:
        raise InputError(f"`evaluate {task}` has no `{name}=`.")
    if task == "ratings":
        refuse_trust_options(options, "`evaluate ratings`")
    if own.pop("plots", None):
        require_matplotlib()
    # Each method takes those of the options that it has.
    tuning = method_options(options)
    if task != "ratings":
        every = {name: kind() for name, kind in METHODS.items()} | dict(methods or {})
        own["methods"] = {name: method.using(tuning) for name, method in every.items()}
    shared = {
        name: value for name, value in options.items() if name not in tuning.keys() - {"half_life"}
    }
    report = experiment(Request(source, shared), **own)
    if plots:
        drawn = ", ".join(map(str, draw(report, Path(plots))))
        note(f"Drew {drawn}." if drawn else "This experiment has no curves to draw.")
    return report


def _reputation(
    request: Request, topic: Any = None, methods: Any = None, trustworthy: float = 0.2
) -> Report:
    queries = [request.query(number) for number in request.topics(names(topic), 3)]
    return evaluate_reputation(request.network, queries, trustworthy, methods)


def _ratings(request: Request, split: Any = None, model: Any = None, folds: int = FOLDS) -> Report:
    ratings, seed = request.community.ratings, request.community.settings.seed
    every = [*SPLITS, NEXT_WEEK, "paper"]
    applies = {"time": ratings.is_dated, NEXT_WEEK: bool(weeks(ratings))}
    splits = list(dict.fromkeys(names(split))) or [s for s in every if applies.get(s, True)]
    models = list(dict.fromkeys(names(model) or MODELS))
    for name in splits:
        check_choice("split", name, every)
    for name in models:
        check_choice("model", name, MODELS)
    if not 1 <= folds <= FOLDS:
        raise InputError(f"`folds=` must be from 1 to {FOLDS}.")
    hidings = [name for name in splits if name in SPLITS]
    reports = [evaluate_ratings(ratings, hidings, models, folds, seed)] if hidings else []
    if NEXT_WEEK in splits:
        reports.append(evaluate_next_week(ratings, models, seed))
    if "paper" in splits:
        reports.append(evaluate_as_the_paper(ratings, folds, seed))
    if "time" in splits:
        reports.append(evaluate_going_bad(request.network))
    return joined(reports)


def _experts(request: Request, methods: Any, topic: Any = None, cut: float = 0.8) -> Report:
    topics = [str(request.name(request.subject(name))) for name in names(topic)]
    with quiet():
        return evaluate_experts(request.network, cut, topics, request.query_then, methods)


def _routing(request: Request, methods: Any, cut: float = 0.8) -> Report:
    with quiet():
        return evaluate_routing(
            request.network, cut, lambda past: request.query_then(past, None), methods
        )


_TASKS: dict[str, tuple[Any, set[str]]] = {
    "reputation": (_reputation, {"topic", "methods", "trustworthy", "plots"}),
    "experts": (_experts, {"topic", "methods", "cut"}),
    "routing": (_routing, {"cut"}),
    "ratings": (_ratings, {"split", "model", "folds", "plots"}),
}
