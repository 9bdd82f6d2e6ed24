"""What the backed answers say about who will answer a question."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import NOBODY, Floats, Ints, days_of, sums
from trustprop.index.thread_index import ThreadIndex
from trustprop.model.venues import by_venue
from trustprop.ranking.fading import ages, fade
from trustprop.ranking.network import Network
from trustprop.trust.ledger import Ledger
from trustprop.trust.routing.questions import Questions, tag_rows
from trustprop.trust.standing import thread_index

HALF_LIVES_IN_DAYS = (3, 14, 60, 240)
HALF_LIVES_IN_ANSWERS = (30, 150, 800)

HABITS = (
    # How much larger their part of the recent answers is than their part of all.
    *(f"last {n} days" for n in HALF_LIVES_IN_DAYS),
    *(f"last {n} answers" for n in HALF_LIVES_IN_ANSWERS),
    "present",  # higher the more recent their last answer
    "new",  # higher the more recent their first answer
    "steady",  # their answers are spread over many weeks
    "unproven",  # they are no seed, so only some of their answers are seen to count
    "merit",  # how their answers were received
    "quick",  # they are often the first to answer
)
"""The signals that are the same for every question."""

MATCHES = (
    "words",  # threads that they answered are similar to the question
    "own words",  # their own answers are similar to it
    "tags",
    "hour",  # they answer at this time of day
    "asker",  # they have answered this asker
)
SIGNALS = HABITS + MATCHES

_HALF_LIVES_IN_HISTORY = 4  # half-lives of the base activity, which the signals then scale
_FLOOR = 0.1  # added to a ratio, so that one silent week does not rule anyone out
_MOST_LIFT = 5
# A lift is shrunk towards 1 as if the person had this many more answers, all of them ordinary.
_PRIOR_ANSWERS = {"words": 10, "own words": 10, "tags": 10, "hour": 5, "merit": 3, "quick": 3}
_HOURS = (np.arange(24) + 0.5) / 24
_ANSWER_DELAY = 1 / 24  # days from a question to a typical answer
_HOUR_SHARPNESS = 3  # of a von Mises kernel, which then halves within three hours
_CELLS_AT_ONCE = 4_000_000


def counted_answers(book: Ledger) -> pl.DataFrame:
    """The answers that the signals use, each with its `weight`: no junk, and none unbacked.

    A merged pull request is not among them, since it makes nobody a reviewer.
    """
    weighted = book.answers.with_columns(weight=pl.col("backing") * pl.col("substance"))
    return weighted.filter(pl.col("weight") > 0, ~pl.col("is_contribution"))


def routable(book: Ledger) -> dict[int, Ledger]:
    """The answers of each venue that has any `counted_answers`, as a ledger of its own."""
    books = {n: Ledger(book.acts.clear(), own) for n, own in by_venue(book.answers).items()}
    return {venue: own for venue, own in books.items() if counted_answers(own).height}


def _with_contributions(counted: pl.DataFrame, book: Ledger) -> pl.DataFrame:
    """The `counted` answers, then their authors' merged changes, which also show expertise."""
    theirs = book.answers.filter(
        "is_contribution",
        pl.col("backing") > 0,
        pl.col("author").is_in(counted["author"].implode()),
    )
    return pl.concat([counted, theirs.with_columns(weight="backing")])


def resemblances(
    index: ThreadIndex, questions: Questions
) -> Iterator[tuple[Questions, Floats, Floats]]:
    """Batches of questions, each with its cosines: posts × questions, and threads × questions."""
    height = max(1, _CELLS_AT_ONCE // index.posts.height)
    used = np.unique(questions.words.indices)
    posts = index.matrix[:, used]
    for start in range(0, len(questions), height):
        some = questions[start : start + height]
        own = posts @ some.words[:, used].T.toarray("C")
        yield some, own, index.members @ own


class Signals:
    """A candidate's score is their `activity` times exp(weights · signals)."""

    def __init__(self, network: Network, book: Ledger, half_life: float | None = None) -> None:
        """The ledger is that of one venue, and has at least one of `counted_answers`."""
        self.answers = answers = _with_contributions(counted_answers(book), book)
        self.people, first, self._person = np.unique(
            answers["author"].to_numpy(), return_index=True, return_inverse=True
        )
        self.allowance = answers["allowance"].to_numpy()[first]
        weight = answers["weight"].to_numpy()
        age = ages(answers["created"], None if half_life else answers["created"])
        self._lasting = weight * fade(age, half_life or float(age.max()) / _HALF_LIVES_IN_HISTORY)
        self.activity = self._total(self._lasting)
        habits = self._habits(answers, weight, age) | {"unproven": 1.0 * (self.allowance != 1)}
        self.habits = np.stack([habits[name] for name in HABITS])

        self._index = thread_index(network)
        thread, post = answers["thread"].to_numpy(), answers["post"].to_numpy()
        self._of_post, self._of_thread = (
            self._by(rows, height).T.tocsr().astype(np.float32)
            for rows, height in zip((post, thread), self._index.members.T.shape, strict=True)
        )
        tags = tag_rows(network.dataset, network.dataset.posts["topics"].gather(answers["post"]))
        self._in_tag = (tags.T @ self._by(np.arange(answers.height), answers.height)).tocsr()
        hour = (
            np.nan_to_num((days_of(answers["created"]) - _ANSWER_DELAY) % 1 * 24).astype(int) % 24
        )
        self._in_hour = self._by(hour, 24).toarray()
        # An unknown asker indexes the last, empty row, and so matches no answers to deleted users.
        asker = answers["asker"].to_numpy()
        self._for_asker = self._by(np.where(asker == NOBODY, network.size, asker), network.size + 2)

    def __call__(self, questions: Questions) -> Iterator[tuple[Questions, Floats, Floats]]:
        """Batches of questions, each with its signals (MATCHES × questions × candidates) and its
        cosines (threads × questions)."""
        for some, own, cosines in resemblances(self._index, questions):
            turn = 2 * np.pi * (some.day[:, None] - _HOURS)
            nearness = np.nan_to_num(np.exp(_HOUR_SHARPNESS * np.cos(turn)))
            matching = {
                # Squared, so that a few very similar threads count for more than many faint ones.
                "words": (self._of_thread @ cosines**2).T.astype(float, "C"),
                "own words": (self._of_post @ own**2).T.astype(float, "C"),
                "tags": (some.tags @ self._in_tag).toarray(),
                "hour": np.einsum("qh,hc->qc", nearness, self._in_hour),
            }
            signals = {name: self._lift(name, each) for name, each in matching.items()}
            signals["asker"] = np.log1p(
                np.minimum(self._for_asker[some.asker].toarray(), _MOST_LIFT)
            )
            yield some, np.stack([signals[name] for name in MATCHES], dtype=np.float32), cosines

    def _habits(self, answers: pl.DataFrame, weight: Floats, age: Floats) -> dict[str, Floats]:
        order = np.argsort(age, kind="stable")
        answers_since = np.r_[0, np.cumsum(weight[order])][np.searchsorted(age[order], age)]
        part, found = self.activity / self.activity.sum(), {}
        for unit, since, half_lives in (
            ("days", age, HALF_LIVES_IN_DAYS),
            ("answers", answers_since, HALF_LIVES_IN_ANSWERS),
        ):
            for half_life in half_lives:
                recent = self._total(weight * fade(since, half_life))
                found[f"last {half_life} {unit}"] = np.log(_FLOOR + recent / recent.sum() / part)
        idle, tenure = np.full(len(self.people), np.inf), np.zeros(len(self.people))
        np.minimum.at(idle, self._person, age)
        np.maximum.at(tenure, self._person, age)
        facts = answers.with_columns(week=age // 7).select(
            once_a_week=1 / pl.len().over("author", "week"),
            is_first=(pl.col("created") == pl.col("created").min().over("thread")).fill_null(False),
            reception=pl.col("worth") / pl.col("substance"),
        )
        once_a_week, is_first, reception = (
            self._total(self._lasting * each.to_numpy()) for each in facts
        )
        return found | {
            "present": -np.log1p(idle / 7),
            "new": -np.log1p(tenure / 7),
            "steady": np.log(once_a_week / self.activity),
            "merit": self._lift("merit", reception[None])[0],
            "quick": self._lift("quick", is_first[None])[0],
        }

    def _lift(self, signal: str, matching: Floats) -> Floats:
        """The log of the lift: the matching share of a person's activity, over everyone's."""
        usual = matching.sum(axis=1, keepdims=True) / self.activity.sum()
        prior = _PRIOR_ANSWERS[signal]
        lift = (matching / np.where(usual > 0, usual, 1) + prior) / (self.activity + prior)
        return np.log(np.minimum(lift, _MOST_LIFT)) * (usual > 0)

    def _total(self, values: Floats) -> Floats:
        return sums(self._person, values, len(self.people))

    def _by(self, rows: Ints, height: int) -> sparse.csr_array:
        """Each candidate's activity in each of `height` groups of answers."""
        return sparse.csr_array((self._lasting, (rows, self._person)), (height, len(self.people)))
