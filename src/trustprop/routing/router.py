"""Scores for new questions, with the signals' weights tuned on the community's own past."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from trustprop.base.arrays import Floats, sums
from trustprop.base.progress import step
from trustprop.ranking.fading import days
from trustprop.ranking.network import Network, Setup
from trustprop.ranking.vouched.ledger import capped, ledger
from trustprop.routing.questions import Questions, tag_rows
from trustprop.routing.signals import WEIGHTS, Signals

_PRIOR_STRENGTH = 100.0
_WINDOWS = 6
_WINDOW_PART = 0.05
_QUESTIONS_A_WINDOW = 300
_MOST_CANDIDATES = 1_000


@dataclass(frozen=True)
class RouterFit:
    """The weight of each signal."""

    weights: dict[str, float]


def route_scores(setup: Setup, fit: RouterFit, questions: Questions) -> Iterator[Floats]:
    """For each question, everyone's part of its score. The asker and a lone seed get 0."""
    network = setup.network
    book = network.ledger(setup.seeds, setup.query.damping)
    if not book.answers["paid"].sum():
        yield from [np.zeros(network.size)] * len(questions)
        return
    signals, weights = Signals(network, book), np.array([fit.weights[name] for name in WEIGHTS])
    is_viewer = (setup.seeds[signals.people] == 1) & (setup.query.seeds is not None)
    for some, found in signals(questions):
        offsets = np.where(is_viewer, -np.inf, _offsets(signals, some))
        for scores in capped(_chances(found, offsets, weights), signals.allowance):
            yield sums(signals.people, scores / (scores.sum() or 1), network.size)


def fit_router(network: Network) -> RouterFit:
    """Replay the last stretches of the history: who answered, given the answers before each?

    The weights maximise the likelihood, drawn towards WEIGHTS, so a small site keeps near to that.
    """
    prior = np.array(list(WEIGHTS.values()))
    with step("Learning who answers what"):
        lessons = list(_lessons(network, network.own_seeds))
        return RouterFit(dict(zip(WEIGHTS, _tuned(lessons, prior).tolist(), strict=True)))


@dataclass(frozen=True)
class _Lesson:
    """`answered` is questions × candidates. A row sums to at most 1."""

    signals: Floats
    offsets: Floats
    answered: Floats


def _lessons(network: Network, seeds: Floats) -> Iterator[_Lesson]:
    """Only paid answers teach, so fake accounts cannot train the router."""
    dataset = network.dataset
    paid = network.ledger(seeds).answers.filter(pl.col("paid") > 0)
    questions = dataset.posts.filter(
        ~pl.col("is_answer"), pl.col("thread").is_in(paid["thread"].implode())
    )
    questions = questions.drop_nulls("created").sort("created", "record")
    width = max(int(_WINDOW_PART * questions.height), 1)
    for window in range(1, min(_WINDOWS, questions.height // width - 1) + 1):
        asked = questions.slice(-window * width, width).gather_every(
            1 + width // _QUESTIONS_A_WINDOW
        )
        # Rows keep their places: what comes later merely loses its author.
        is_past = (pl.col("created") < asked["created"][0]).fill_null(False)
        hidden = dataset.posts.with_columns(
            pl.when(is_past).then(pl.col("author", "asker")).otherwise(-1)
        )
        earlier = ledger(replace(dataset, posts=hidden), seeds)
        if not earlier.answers["paid"].sum():
            continue
        signals = Signals(network, earlier)
        words = network.index.vectors(dataset.recorded("words", asked["record"]))
        batch = Questions(
            words,
            tag_rows(network, asked["topics"]),
            asked["asker"].to_numpy(),
            days(asked["created"]),
        )
        kept = np.sort(np.argsort(-signals.activity, kind="stable")[:_MOST_CANDIDATES])
        columns = pl.DataFrame({"author": signals.people[kept]}).with_row_index("column")
        hits = paid.join(asked.select("thread").with_row_index("row"), "thread").join(
            columns, "author"
        )
        answered = np.zeros((len(batch), len(kept)))
        np.maximum.at(answered, (hits["row"], hits["column"]), hits["paid"].to_numpy())
        answered /= np.maximum(answered.sum(axis=1, keepdims=True), 1)
        found = [values[:, :, kept] for _, values in signals(batch)]
        yield _Lesson(np.concatenate(found, axis=1), _offsets(signals, batch)[:, kept], answered)


def _tuned(lessons: list[_Lesson], prior: Floats) -> Floats:
    if not lessons:
        return prior
    from scipy.optimize import minimize

    def loss(weights: Floats) -> tuple[float, Floats]:
        value, gradient = (
            _PRIOR_STRENGTH / 2 * np.sum((weights - prior) ** 2),
            _PRIOR_STRENGTH * (weights - prior),
        )
        for lesson in lessons:
            found = _chances(lesson.signals, lesson.offsets, weights)
            value -= np.sum(lesson.answered * np.log(found + 1e-300))
            surplus = found * lesson.answered.sum(axis=1, keepdims=True) - lesson.answered
            gradient = gradient + np.einsum("sqc,qc->s", lesson.signals, surplus)
        return float(value), gradient

    # Bounds keep each signal's meaning, and its reach.
    return minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=[(0, 1.5)] * len(prior)).x


def _offsets(signals: Signals, questions: Questions) -> Floats:
    return np.where(signals.people == questions.asker[:, None], -np.inf, np.log(signals.activity))


def _chances(signals: Floats, offsets: Floats, weights: Floats) -> Floats:
    odds = offsets + np.einsum("sqc,s->qc", signals, weights)
    scores = np.exp(odds - np.maximum(odds.max(axis=1, keepdims=True), -1e300))
    return scores / np.maximum(scores.sum(axis=1, keepdims=True), 1)
