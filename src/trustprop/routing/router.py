"""Scores for new questions, with the signals' weights tuned on the community's own past."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
import polars as pl

from trustprop.base.arrays import Floats, sums
from trustprop.base.notes import quiet
from trustprop.base.parts import Saved
from trustprop.base.progress import step
from trustprop.data.cleaning import clean
from trustprop.data.past import since
from trustprop.ranking.method import Query
from trustprop.ranking.network import Network
from trustprop.ranking.vouched.ledger import capped
from trustprop.ranking.vouched.method import Vouched
from trustprop.ranking.vouched.seeds import own_ledger
from trustprop.routing.questions import Questions, tag_names
from trustprop.routing.signals import WEIGHTS, Signals

_PRIOR_STRENGTH = 100.0  # the starting weights count as about this many questions
_MOST_WEIGHT = (
    1.5  # weights stay in [0, 1.5], so that no signal flips its sign or outweighs the rest
)
_WINDOWS, _WINDOW_PART = 6, 0.05  # the last 30% of the questions are replayed
# Each window rebuilds the past, and more than these would cost time and teach little.
_MOST_POSTS = 40_000
_QUESTIONS_A_WINDOW = 300
_MOST_CANDIDATES = 1_000


@dataclass(frozen=True)
class RouterFit:
    """The weight of each signal."""

    NAME: ClassVar[str] = "router"
    VERSION: ClassVar[int] = 2

    weights: dict[str, float]

    def save(self) -> Saved:
        return Saved(values={"weights": self.weights})

    @classmethod
    def load(cls, saved: Saved) -> Self:
        return cls(saved.values["weights"])


def route_scores(
    method: Vouched, query: Query, fit: RouterFit, questions: Questions
) -> Iterator[Floats]:
    """For each question, everyone's part of its score. The asker and a lone seed get 0."""
    network, seeds = method.network, method.seeds(query)
    book = method.ledger(seeds)
    if not book.answers["paid"].sum():
        yield from [np.zeros(network.size)] * len(questions)
        return
    signals, weights = (
        Signals(network, book, method.half_life),
        np.array([fit.weights[name] for name in WEIGHTS]),
    )
    is_viewer = (seeds[signals.people] == 1) & (query.seeds is not None)
    for some, found in signals(questions):
        offsets = np.where(is_viewer, -np.inf, _offsets(signals, some))
        for scores in capped(_chances(found, offsets, weights), signals.allowance):
            yield sums(signals.people, scores / (scores.sum() or 1), network.size)


def fit_router(network: Network) -> RouterFit:
    """Replay the last stretches of the history: who answered, given the answers before each?

    The weights maximise the likelihood, drawn towards WEIGHTS, so a small site keeps near to that.
    """
    prior = np.array(list(WEIGHTS.values()))
    with step("Learning who answers what"), quiet():
        lessons = list(_lessons(_latest(network)))
        return RouterFit(dict(zip(WEIGHTS, _tuned(lessons, prior).tolist(), strict=True)))


@dataclass(frozen=True)
class _Lesson:
    """`answered` is questions × candidates. A row sums to at most 1."""

    signals: Floats
    offsets: Floats
    answered: Floats


def _latest(network: Network) -> Network:
    """A large community without its older posts."""
    times = network.dataset.posts["created"].drop_nulls()
    if len(times) <= _MOST_POSTS:
        return network
    records = since(network.dataset.records, times.top_k(_MOST_POSTS).sort()[0])
    return Network(clean(records, replace(network.settings, min_posts=0)), network.settings)


def _lessons(network: Network) -> Iterator[_Lesson]:
    """Only paid answers teach, so fake accounts cannot train the router."""
    dataset = network.dataset
    paid = own_ledger(network).answers.filter(pl.col("paid") > 0)
    questions = dataset.posts.filter(
        ~pl.col("is_answer"), pl.col("thread").is_in(paid["thread"].implode())
    )
    questions = questions.drop_nulls("created").sort("created", "record")
    width = max(int(_WINDOW_PART * questions.height), 1)
    for window in range(1, min(_WINDOWS, questions.height // width - 1) + 1):
        asked = questions.slice(-window * width, width).gather_every(
            1 + width // _QUESTIONS_A_WINDOW
        )
        if not (paid["created"] < asked["created"][0]).any():
            continue
        past = network.before(asked["created"][0])
        if past.dataset.answers.is_empty() or not own_ledger(past).answers["paid"].sum():
            continue
        signals, number = Signals(past, own_ledger(past)), past.numbers_of(network)
        batch = Questions.of(
            past,
            dataset.recorded("words", asked["record"]),
            tag_names(dataset, asked["topics"]),
            number[asked["asker"]],
            asked["created"],
        )
        kept = np.sort(np.argsort(-signals.activity, kind="stable")[:_MOST_CANDIDATES])
        columns = pl.DataFrame({"author": signals.people[kept]}).with_row_index("column")
        hits = paid.join(asked.select("thread").with_row_index("row"), "thread")
        hits = hits.with_columns(author=number[hits["author"]]).join(columns, "author")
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

    return minimize(
        loss, prior, jac=True, method="L-BFGS-B", bounds=[(0, _MOST_WEIGHT)] * len(prior)
    ).x


def _offsets(signals: Signals, questions: Questions) -> Floats:
    return np.where(signals.people == questions.asker[:, None], -np.inf, np.log(signals.activity))


def _chances(signals: Floats, offsets: Floats, weights: Floats) -> Floats:
    odds = offsets + np.einsum("sqc,s->qc", signals, weights)
    scores = np.exp(odds - np.maximum(odds.max(axis=1, keepdims=True), -1e300))
    return scores / np.maximum(scores.sum(axis=1, keepdims=True), 1)
