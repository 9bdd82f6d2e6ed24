"""Scores for new questions, with the signals' weights tuned on the community's own past."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from trustprop.base.arrays import Floats, sums
from trustprop.base.fitted import Fitted
from trustprop.base.notes import quiet
from trustprop.base.progress import step
from trustprop.intake.cleaning.steps import clean
from trustprop.intake.past import since
from trustprop.ranking.method import Query
from trustprop.ranking.network import Network, Stage, has_answers
from trustprop.trust.method import Vouched
from trustprop.trust.routing.answerers import counted_answers
from trustprop.trust.routing.chances import Lesson, capped, chances, offsets_of, tuned
from trustprop.trust.routing.questions import Questions, tag_rows
from trustprop.trust.routing.signals import SIGNALS, Signals, resemblances, signals_of
from trustprop.trust.standing import own_ledger, thread_index

WEIGHTS = {
    "recent": 1.0,
    "busy": 0.25,
    "new": 1.0,
    "threads": 1.0,
    "words": 1.0,
    "tags": 0.35,
    "hour": 0.45,
    "asker": 0.3,
}
"""Where a community's own tuning starts: one fit to the earlier history of eleven communities."""

_RESEMBLES = 0.05  # the least cosine at which a thread counts as resembling a question
_GUESSING = 0.25  # the power that flattens the chances where no thread resembles the question

_PRIOR_STRENGTH = 7.0  # the starting weights count as about this many questions
_WINDOWS, _WINDOW_PART = 6, 0.05  # at most the last 30% of the questions are replayed
# Each window rebuilds the past, and more than these would cost time and teach little.
_MOST_POSTS = 40_000
_QUESTIONS_A_WINDOW, _ENOUGH_QUESTIONS = 500, 800
_MOST_CANDIDATES = 1_000

# Sharing a question among venues.
_SHARPNESS = 4  # the power of a cosine, so that a few close threads outweigh many faint ones
_LEAST_PART = 0.1  # skip venues below this fraction of the likeliest, so that few are searched


@dataclass(frozen=True)
class RouterFit(Fitted):
    """The weight of each signal."""

    NAME = "router"
    VERSION = 4

    weights: dict[str, float]


@dataclass(frozen=True)
class Routed:
    """scores: everyone's part of the question's score. The asker and a lone seed get 0.
    cosines: of the question with each of the index's `answered` threads.
    is_familiar: whether any answered thread resembles it, in its words or its tags.
    """

    scores: Floats
    cosines: Floats
    is_familiar: bool


def routed(method: Vouched, query: Query, fit: RouterFit, questions: Questions) -> Iterator[Routed]:
    """Each question is routed within its venue, or within each that it may belong to."""
    network = method.network
    if not (by_venue := signals_of(network, method.ledger(query), method.half_life)):
        yield from [Routed(np.zeros(network.size), np.zeros(0), False)] * len(questions)
        return
    parts = _venue_parts(network, by_venue, questions)
    venues = [
        _routed_within(network, query, fit, signals, questions[np.flatnonzero(part)])
        for signals, part in zip(by_venue, parts.T, strict=True)
    ]
    for part in parts:
        found = {venue: next(venues[venue]) for venue in np.flatnonzero(part)}
        scores = np.sum([part[venue] * each.scores for venue, each in found.items()], axis=0)
        likeliest = found[part.argmax()]
        yield replace(likeliest, scores=scores / (scores.sum() or 1))


def _routed_within(
    network: Network, query: Query, fit: RouterFit, signals: Signals, questions: Questions
) -> Iterator[Routed]:
    threads = thread_index(network).places[signals.answers["thread"]]
    weights = np.array([fit.weights[name] for name in SIGNALS])
    is_viewer = query.seeds is not None and query.seeds[signals.people] == 1
    for some, matches, cosines in signals(questions):
        is_familiar = (cosines[threads].max(axis=0) >= _RESEMBLES) | (np.diff(some.tags.indptr) > 0)
        offsets = np.where(is_viewer, -np.inf, _offsets(signals, some))
        found = chances(signals.habits, matches, offsets, weights)
        found[~is_familiar] **= _GUESSING
        for row, scores in enumerate(capped(found, signals.witnessed)):
            everyone = sums(signals.people, scores / (scores.sum() or 1), network.size)
            yield Routed(everyone, cosines[:, row], bool(is_familiar[row]))


def fit_router(network: Network) -> RouterFit:
    """Tune the signals' weights by replaying recent windows, each predicted from its own past."""
    prior = np.array([WEIGHTS[name] for name in SIGNALS])
    if network.dataset.cleaned.tables["posts"].select(pl.all("is_change")).collect().item():
        return RouterFit(dict(WEIGHTS))  # there is no question to learn from
    with step("Learning who answers what"), quiet():
        lessons = list(_lessons(latest(network)))
        weights = tuned(lessons, prior, _PRIOR_STRENGTH, least=0)  # no signal flips its sign
        return RouterFit(dict(zip(SIGNALS, weights.tolist(), strict=True)))


def latest(network: Network) -> Network:
    """The network cut to its latest _MOST_POSTS posts, if it has more. Both routers use it."""
    times = network.dataset.cleaned.tables["posts"].select("created").collect()["created"]
    if times.count() <= _MOST_POSTS:
        return network

    def cut() -> Network:
        records = since(network.dataset.records, times.top_k(_MOST_POSTS).sort()[0])
        return Network(clean(records, replace(network.settings, min_posts=0)), network.settings)

    return network.remembered("latest posts", cut)


def _lessons(network: Network) -> Iterator[Lesson]:
    """Training data from the latest windows. Only backed answers count, so fakes teach nothing."""
    dataset = network.dataset
    counted = counted_answers(own_ledger(network))
    questions = dataset.posts.filter(
        ~pl.col("is_answer"), pl.col("thread").is_in(counted["thread"].implode())
    )
    questions = questions.drop_nulls("created").sort("created", "record")
    width, replayed = max(int(_WINDOW_PART * questions.height), 1), 0
    for window in range(1, min(_WINDOWS, questions.height // width - 1) + 1):
        asked = questions.slice(-window * width, width).gather_every(
            1 + width // _QUESTIONS_A_WINDOW
        )
        if not (counted["created"] < asked["created"][0]).any():
            continue
        past = network.before(asked["created"][0])
        if not past.dataset.answer_count:
            continue
        number = past.numbers_of(network)
        batch = Questions.posted(past, dataset, asked.with_columns(asker=number[asked["asker"]]))
        hits = counted.with_columns(author=number[counted["author"]])
        for signals in signals_of(past, own_ledger(past)):
            if len(rows := np.flatnonzero(batch.venue == signals.venue)):
                yield _lesson(signals, batch[rows], asked["thread"].gather(rows), hits)
                replayed += len(rows)
        if replayed >= _ENOUGH_QUESTIONS:
            return


def _lesson(
    signals: Signals, batch: Questions, threads: pl.Series, answers: pl.DataFrame
) -> Lesson:
    kept = np.sort(np.argsort(-signals.activity, kind="stable")[:_MOST_CANDIDATES])
    columns = pl.DataFrame({"author": signals.people[kept]}).with_row_index("column")
    hits = answers.join(threads.to_frame().with_row_index("row"), "thread").join(columns, "author")
    answered = np.zeros((len(batch), len(kept)))
    np.maximum.at(answered, (hits["row"], hits["column"]), hits["weight"].to_numpy())
    answered /= np.maximum(answered.sum(axis=1, keepdims=True), 1)
    found = [values.take(kept, axis=2) for _, values, _ in signals(batch)]
    matches = np.concatenate(found, axis=1, dtype=float)
    return Lesson(signals.habits[:, kept], matches, _offsets(signals, batch)[:, kept], answered)


def _offsets(signals: Signals, questions: Questions) -> Floats:
    return np.log(signals.activity) + offsets_of(signals.people, questions)


ROUTER: Stage[RouterFit] = Stage(
    RouterFit, fit_router, needs=has_answers, update=lambda old, new, changes: ROUTER.of(old)
)


def _venue_parts(network: Network, venues: list[Signals], questions: Questions) -> Floats:
    """Questions × these venues, with rows that sum to 1.

    A question belongs to the venue where it was asked. Failing that, it is shared among the venues
    that use its tags, by how far their answered threads resemble it, or else by their thread count.
    """
    numbers = np.array([signals.venue for signals in venues])
    parts = 1.0 * ((questions.venue[:, None] == numbers) | (len(venues) == 1))
    if parts.any(axis=1).all():
        return parts
    dataset, unknown = network.dataset, np.flatnonzero(~parts.any(axis=1))
    answers = [signals.answers.unique("thread").sort("thread") for signals in venues]
    index, asked = thread_index(network), questions[unknown]
    threads = [index.places[own["thread"]] for own in answers]
    alike = np.vstack(
        [
            np.column_stack([np.sum(cosines[own] ** _SHARPNESS, axis=0) for own in threads])
            for cosines in resemblances(index, asked)
        ]
    )
    tags = [tag_rows(dataset, dataset.posts["topics"].gather(own["post"])) for own in answers]
    has_tags = np.column_stack([asked.tags @ own.sum(axis=0) > 0 for own in tags])
    has_tags |= ~has_tags.any(axis=1, keepdims=True)
    alike = alike * has_tags
    found = np.where(alike.any(axis=1, keepdims=True), alike, has_tags * list(map(len, threads)))
    found *= found >= _LEAST_PART * found.max(axis=1, keepdims=True)
    parts[unknown] = found / found.sum(axis=1, keepdims=True)
    return parts
