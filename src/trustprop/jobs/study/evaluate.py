"""Find out which method works on this data."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any, TypeVar, Unpack

from trustprop.base.errors import InputError, check_choice, needing, quoted
from trustprop.base.notes import note, quiet
from trustprop.evaluation.code import evaluate_code
from trustprop.evaluation.experts import evaluate_experts
from trustprop.evaluation.going_bad import evaluate_going_bad
from trustprop.evaluation.plots import draw
from trustprop.evaluation.ratings import (
    FOLDS,
    NEXT_WEEK,
    SPLITS,
    evaluate_next_week,
    evaluate_ratings,
    weeks,
)
from trustprop.evaluation.report import Report, joined
from trustprop.evaluation.reputation import evaluate_reputation
from trustprop.evaluation.routing import evaluate_routing
from trustprop.evaluation.triad_protocol import evaluate_as_the_paper
from trustprop.jobs.job import Option, job
from trustprop.jobs.options import (
    Location,
    Source,
    Texts,
    Topics,
    TrustOptions,
    names,
    refuse_trust_options,
)
from trustprop.jobs.request import Request, method_options
from trustprop.ratings.models import MODELS, ModelChoice, find_model
from trustprop.trust.code.router import FIX, REVIEW
from trustprop.trust.methods import METHODS, MethodChoice, find_method

Found = TypeVar("Found")

_RESERVED = ("route", "split", "kind", "pairs")  # rows and columns of the tables


@job(hides=("active",))
def evaluate(
    task: Annotated[
        str,
        Option(
            "TASK",
            "experts, routing, reviewers, fixers, ratings or reputation.",
            is_positional=True,
        ),
    ],
    source: Source,
    *,
    topic: Topics = None,
    methods: MethodChoice | Iterable[MethodChoice] | Mapping[str, MethodChoice] | None = None,
    trustworthy: Annotated[
        float | None, Option("PART", "reputation: the top part. Default 0.2.")
    ] = None,
    plots: Annotated[
        Location | None, Option("FOLDER", "Draw the curves there, as PNG files.")
    ] = None,
    split: Annotated[
        Texts, Option("NAME", "ratings: random, strangers, time, next-week, paper. Repeatable.")
    ] = None,
    model: Annotated[
        # Any lets a dict through. A Mapping here would keep the flag from being repeated.
        ModelChoice | Sequence[ModelChoice] | Any,
        Option("NAME", "ratings: only these models. Repeatable."),
    ] = None,
    folds: Annotated[
        int | None, Option("N", "ratings: run only N of the five folds.", least=1, most=FOLDS)
    ] = None,
    cut: Annotated[
        float | None, Option("PART", "The part of the history that is past. Default 0.8.")
    ] = None,
    **options: Unpack[TrustOptions],
) -> Report:
    """Run an experiment on the data.

    `reputation` is the 2020 paper's, on the given topics or the three busiest. `trustworthy` is
    the part of people who count as such, and `plots` is a folder for pictures of the curves.

    `experts` and `routing` rank on the past and judge on the future, and `experts` also on a
    hidden half of the threads. The `cut` falls when that part of the questions had been asked.
    `reviewers` and `fixers` do the same for `route` on later changes and issues.

    `ratings` hides ratings by each `split` in turn, and judges each `model` on five `folds`.
    The split `next-week` predicts the seven days after each of eight cuts in time.

    `methods` adds ranking methods of your own, and `model` may hold models of your own. Each
    takes one, a list, or a dict that names them.
    """
    check_choice("task", task, _TASKS)
    experiment, takes = _TASKS[task]
    own: dict[str, Any] = {"topic": topic, "trustworthy": trustworthy, "plots": plots, "cut": cut}
    own |= {"split": split, "model": model, "folds": folds}
    own = {name: value for name, value in own.items() if value is not None}
    for name in own.keys() - takes:
        raise InputError(f"`evaluate {task}` has no `{name}=`.")
    if own.pop("plots", None):
        with needing("plots", "matplotlib"):  # before the long work, not after it
            import matplotlib  # noqa: F401
    built_in = {name: kind() for name, kind in METHODS.items()}
    added = _by_name(methods, lambda each: find_method(each, task != "ratings", {}), built_in)
    tuning = method_options(options)
    if task == "ratings":
        refuse_trust_options(options, "`evaluate ratings`")
        own["model"] = _by_name(model, find_model, MODELS) or MODELS
    else:  # each method takes those of the options that it has
        added = {name: method.using(tuning) for name, method in (built_in | added).items()}
    only_for_methods = tuning.keys() - {"half_life"}
    shared = {name: value for name, value in options.items() if name not in only_for_methods}
    request = Request(source, shared, topic=own.pop("topic", None), on_topic=True)
    report = experiment(request, added, **own)
    if plots:
        drawn = ", ".join(map(str, draw(report, Path(plots))))
        note(f"Drew {drawn}." if drawn else "This experiment has no curves to draw.")
    return report


def _by_name(
    choices: Any, find: Callable[[Any], Found], built_in: Mapping[str, Found]
) -> dict[str, Found]:
    """The chosen methods or models by name: the dict's key, or else the function or class name."""
    if isinstance(choices, str) or not isinstance(choices, Iterable):
        choices = [] if choices is None else [choices]
    named: dict[str, Found] = {}
    is_dict = isinstance(choices, Mapping)
    for key in choices:
        is_built_in = not is_dict and isinstance(key, str) and key in built_in
        found = built_in[key] if is_built_in else find(choices[key] if is_dict else key)
        is_name = is_dict or isinstance(key, str)
        name = str(key) if is_name else getattr(key, "__name__", type(key).__name__)
        if name in _RESERVED or {**built_in, **named}.get(name, found) is not found:
            raise InputError(f"The name {quoted(name)} is taken. Give another, as a dict's key.")
        named[name] = found
    return named


def _reputation(request: Request, methods: Any, trustworthy: float = 0.2) -> Report:
    queries = [request.query(topic) for topic in request.subjects or request.busiest_topics(3)]
    return evaluate_reputation(request.network, queries, trustworthy, methods)


def _ratings(
    request: Request, methods: Any, model: Any, split: Texts = None, folds: int = FOLDS
) -> Report:
    ratings, seed = request.community.ratings, request.community.settings.seed
    every = [*SPLITS, NEXT_WEEK, "paper"]
    applies = {"time": ratings.is_dated, NEXT_WEEK: bool(weeks(ratings))}
    splits = list(dict.fromkeys(names(split))) or [s for s in every if applies.get(s, True)]
    for name in splits:
        check_choice("split", name, every)
    if methods and "time" not in splits:
        raise InputError("On ratings, `methods=` needs dates and `split=time`.")
    hidings = [name for name in splits if name in SPLITS]
    reports = [evaluate_ratings(ratings, hidings, model, folds, seed)] if hidings else []
    if NEXT_WEEK in splits:
        reports.append(evaluate_next_week(ratings, model, seed))
    if "paper" in splits:
        reports.append(evaluate_as_the_paper(ratings, model, folds, seed))
    if "time" in splits:
        reports.append(evaluate_going_bad(request.network, methods))
    return joined(reports, seed)


def _experts(request: Request, methods: Any, cut: float = 0.8) -> Report:
    topics = [topic.name for topic in request.subjects]
    with quiet():
        return evaluate_experts(request.network, cut, topics, request.query, methods)


def _routing(request: Request, methods: Any, cut: float = 0.8) -> Report:
    with quiet():
        return evaluate_routing(request.network, cut, request.query, methods)


def _on_code(purpose: str, request: Request, methods: Any, cut: float = 0.8) -> Report:
    if methods.keys() - METHODS.keys():
        raise InputError("`methods=` rank people by subject, and cannot suggest one for a change.")
    with quiet():
        return evaluate_code(request.network, purpose, cut, request.query, methods["vouched"])


_TASKS: dict[str, tuple[Any, set[str]]] = {
    "reputation": (_reputation, {"topic", "trustworthy", "plots"}),
    "experts": (_experts, {"topic", "cut"}),
    "routing": (_routing, {"cut"}),
    "reviewers": (partial(_on_code, REVIEW), {"cut"}),
    "fixers": (partial(_on_code, FIX), {"cut"}),
    "ratings": (_ratings, {"split", "model", "folds", "plots"}),
}
