"""Who should review a change, and who will fix an issue: `route`'s softmax over other signals."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from trustprop.base.arrays import Floats, days_of
from trustprop.base.fitted import Fitted
from trustprop.base.notes import quiet
from trustprop.base.progress import step
from trustprop.model.dataset import IS_KNOWN_ANSWER, Dataset
from trustprop.model.venues import by_venue
from trustprop.ranking.network import Network, Stage
from trustprop.trust.code.places import FILE, FOLDER, NAMES, TREE
from trustprop.trust.code.signals import ANY, ASKER, TAGS, TEXT, Signal, WorkSignals
from trustprop.trust.code.work import FIXED, REPLIED, REVIEWED, WROTE, own_work
from trustprop.trust.routing.chances import Lesson, capped, chances, offsets_of, tuned
from trustprop.trust.routing.questions import Questions
from trustprop.trust.routing.router import latest
from trustprop.trust.standing import path_index

REVIEW, FIX = "review", "fix"

WEIGHTS = {
    REVIEW: {
        Signal(REVIEWED, FILE, 30): 0.05,
        Signal(REVIEWED, FOLDER, 30): 0.05,
        Signal(REVIEWED, TREE, 0.05): 0.03,
        Signal(REVIEWED, TREE, 1): 0.05,
        Signal(REVIEWED, TREE, 14): 0.06,
        Signal(REVIEWED, TREE, 90): 0.15,
        Signal(REVIEWED, NAMES, 0.05): 0.03,
        Signal(REVIEWED, NAMES, 1): 0.03,
        Signal(REVIEWED, NAMES, 8): 0.05,
        Signal(REVIEWED, NAMES, 60): 0.25,
        Signal(REVIEWED, ASKER, 1): 0.15,
        Signal(REVIEWED, ASKER, 30): 0.05,
        Signal(REVIEWED, TEXT, 180): 0.3,
        Signal(REVIEWED, TAGS, 180): 0.13,
        Signal(REVIEWED, ANY, 0.1): 0.07,
        Signal(REVIEWED, ANY, 2): 0.17,
        Signal(REVIEWED, ANY, 14): 0.25,
        Signal(REVIEWED, ANY, 90): 0.05,
        Signal(REVIEWED, ANY, 730): 0,
        Signal(REVIEWED, ASKER, 365): 0,
        Signal(REVIEWED, FOLDER, 365): 0.05,
        Signal(WROTE, ANY, 365): 0,
        Signal(WROTE, FILE, 180): 0.08,
        Signal(WROTE, FOLDER, 90): 0.05,
        Signal(WROTE, TREE, 180): 0.05,
        Signal(WROTE, NAMES, 180): 0.16,
        Signal(WROTE, TEXT, 180): 0.23,
        Signal(WROTE, ANY, 30): 0.02,
    },
    FIX: {
        Signal(WROTE, TEXT, 180): 0.45,
        Signal(WROTE, TAGS, 180): 0.2,
        Signal(WROTE, FILE, 365): 0.3,
        Signal(WROTE, TREE, 180): 0.3,
        Signal(WROTE, ANY, 30): 0.05,
        Signal(FIXED, TEXT, 365): 0.25,
        Signal(FIXED, ANY, 14): 0.05,
        Signal(REPLIED, TEXT, 180): 0.4,
        Signal(REPLIED, TAGS, 180): 0.3,
    },
}
"""Where a project's own tuning starts: about the mean of fits to five projects' earlier history."""

TITLES = 3
"""How many more times the words of a title count."""

_MOST_LESSONS = 1_200  # the latest changes or issues; older ones would cost time and teach little
_MOST_WORK = 12_000  # rows, likewise
_MOST_CANDIDATES = 150
_LAG = 150
_PRIOR_STRENGTH = 100  # more than for answers, since the signals are many and alike
_LEAST_WEIGHT = -1.5  # old work can count against new, which then marks who is taking over


@dataclass(frozen=True)
class CodeRouterFit(Fitted):
    """For REVIEW and FIX, the weight of each signal, in the order of WEIGHTS."""

    NAME = "code_router"
    VERSION = 1

    weights: dict[str, list[float]]


def asked_in(
    network: Network, dataset: Dataset, asked: pl.DataFrame, paths: pl.Series
) -> Questions:
    """As `Questions.posted`, for changes or issues with these lists of `paths`."""
    return replace(Questions.posted(network, dataset, asked, TITLES), paths=paths)


def chances_of(
    signals: WorkSignals,
    purpose: str,
    weights: Floats,
    questions: Questions,
    days: Floats | None = None,
) -> Iterator[Floats]:
    """For each question, every candidate's chance. See `WorkSignals` for `days`."""
    habits = np.zeros((0, len(signals.people)))
    for some, values in signals(list(WEIGHTS[purpose]), questions, days):
        found = chances(habits, values, offsets_of(signals.people, some), weights)
        found = capped(found, signals.witnessed)
        yield from found / np.maximum(found.sum(axis=1, keepdims=True), 1e-300)


def cases(network: Network, work: pl.DataFrame, purpose: str) -> pl.DataFrame:
    """Each `thread` that someone else reviewed or fixed, with that `author` and their `weight`."""
    if purpose == REVIEW:
        return work.filter(did=REVIEWED).select("thread", "author", "weight")
    fixes = path_index(network).fixes.rename({"change": "thread"})
    found = work.filter(~pl.col("is_claimed"), did=FIXED).join(fixes, "thread")
    issues = network.dataset.posts.select(issue="record", author="author")
    return found.join(issues, issues.columns, "anti").select("author", "weight", thread="issue")


def tuned_on(network: Network, work: pl.DataFrame, purpose: str, lag: int = _LAG) -> Floats:
    """Tune the weights on the latest of this work, each piece predicted from its own past.

    A store is seldom up to the minute, so every other case lacks up to `lag` of those before it.
    """
    found = [
        lesson
        for own in by_venue(work).values()
        if (lesson := _lesson(network, own.tail(_MOST_WORK), purpose, lag))
    ]
    return tuned(found, np.array(list(WEIGHTS[purpose].values())), _PRIOR_STRENGTH, _LEAST_WEIGHT)


def _lesson(network: Network, work: pl.DataFrame, purpose: str, lag: int) -> Lesson | None:
    dataset, hits = network.dataset, cases(network, work, purpose)
    asked = dataset.posts.filter(
        ~pl.col("is_answer"), pl.col("thread").is_in(hits["thread"].implode())
    )
    asked = asked.drop_nulls("created").sort("created", "record").tail(_MOST_LESSONS)
    if asked.is_empty():
        return None
    recent = work.filter(pl.col("created") >= asked["created"][0], pl.col("did") != REPLIED)
    counts = recent["author"].value_counts()
    if counts.is_empty():
        return None
    people = np.sort(counts.top_k(_MOST_CANDIDATES, by=["count", "author"])["author"].to_numpy())
    signals = WorkSignals(network, work, people)
    paths = path_index(network).paths_of(asked["thread"], only_listed=True)
    questions, days = asked_in(network, dataset, asked, paths), days_of(asked["created"])
    row = np.arange(len(days))
    days = days[np.where(row % 2, row, row - row % min(lag, 1 + len(days) // 8))]
    values = [each for _, each in signals(list(WEIGHTS[purpose]), questions, days)]
    matches = np.concatenate(values, axis=1, dtype=float)

    hits = hits.join(asked.select("thread").with_row_index("row"), "thread")
    hits = hits.filter(pl.col("author").is_in(people))
    answered = np.zeros((asked.height, len(people)))
    cells = (hits["row"], np.searchsorted(people, hits["author"]))
    np.maximum.at(answered, cells, hits["weight"].to_numpy())
    offsets = offsets_of(people, questions)
    answered *= (matches.max(axis=0) > 0) & (offsets > -np.inf)  # nobody foresees a newcomer
    answered /= np.maximum(answered.sum(axis=1, keepdims=True), 1)
    return Lesson(np.zeros((0, len(people))), matches, offsets, answered)


def fit_code_router(network: Network) -> CodeRouterFit:
    with step("Learning who reviews and fixes what"), quiet():
        work = own_work(network := latest(network))
        return CodeRouterFit({each: tuned_on(network, work, each).tolist() for each in WEIGHTS})


def has_changes(dataset: Dataset) -> bool:
    is_wanted = pl.col("is_change") & IS_KNOWN_ANSWER
    return not dataset.cleaned.tables["posts"].filter(is_wanted).head(1).collect().is_empty()


CODE_ROUTER: Stage[CodeRouterFit] = Stage(
    CodeRouterFit,
    fit_code_router,
    needs=has_changes,
    update=lambda old, new, changes: CODE_ROUTER.of(old),
)
