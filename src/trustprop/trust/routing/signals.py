"""What the backed answers say about who will answer a question."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import NOBODY, Flags, Floats, Ints, days_of, sums
from trustprop.index.thread_index import ThreadIndex, unit_rows
from trustprop.model.venues import by_venue
from trustprop.ranking.fading import ages, fade
from trustprop.ranking.network import Network
from trustprop.trust.ledger import Ledger
from trustprop.trust.routing.questions import Questions, tag_rows
from trustprop.trust.standing import thread_index

HABITS = (
    "recent",  # they answered the latest threads
    "busy",  # they gave many answers lately
    "new",  # few of their answers are old
)
"""The signals that are the same for every question."""

MATCHES = (
    "threads",  # threads that they answered are similar to the question
    "words",  # each of its words is common in those threads
    "tags",
    "hour",  # they answer at this time of day, on working days or at weekends
    "asker",  # they have answered this asker
)
SIGNALS = HABITS + MATCHES

_HALF_LIVES_IN_HISTORY = 3  # half-lives of the base activity, which the signals then scale
_RECENT_DAYS = 10  # a thread of this age counts half, and one nine times as old a tenth
_BUSY_DAYS = 40  # a half-life
# A lift is shrunk towards 1 as if the person had this many more answers, all of them ordinary.
_PRIOR_ANSWERS = {"recent": 1, "new": 1, "threads": 10, "words": 30, "tags": 5, "hour": 5}
# An answer matches at most this many times as well as the usual one. Otherwise a reply with next to
# no weight could hold the whole match of a rare tag.
_MOST_MATCH = 30
_HOURS = (np.arange(24) + 0.5) / 24
_ANSWER_DELAY = 1 / 24  # days from a question to a typical answer
_HOUR_SHARPNESS = 2  # of a von Mises kernel, which then halves in about three hours
_OTHER_DAYS = 0.25  # what a working day says about a weekend, and the reverse
_CELLS_AT_ONCE = 4_000_000


def counted_answers(book: Ledger) -> pl.DataFrame:
    """The answers that the signals use, each with its `weight`: no junk, and none unbacked.

    A merged pull request is not among them, since it makes nobody a reviewer. `heeded` counts
    a second time, since few people are active at once, and a trace of filler would be listed.
    """
    weighted = book.answers.with_columns(
        weight=pl.col("backing") * pl.col("weight") * pl.col("heeded")
    )
    return weighted.filter(pl.col("weight") > 0, ~pl.col("is_contribution"))


def routable(book: Ledger) -> dict[int, Ledger]:
    """The answers of each venue that has any `counted_answers`, as a ledger of its own."""
    books = {n: Ledger(book.acts.clear(), own) for n, own in by_venue(book.answers).items()}
    return {venue: own for venue, own in books.items() if counted_answers(own).height}


def counted_work(book: Ledger) -> pl.DataFrame:
    """The `counted_answers`, then their authors' merged changes, which also show expertise."""
    counted = counted_answers(book)
    theirs = book.answers.filter(
        "is_contribution",
        pl.col("backing") > 0,
        pl.col("author").is_in(counted["author"].implode()),
    )
    return pl.concat([counted, theirs.with_columns(weight="backing")])


def resemblances(index: ThreadIndex, questions: Questions) -> Iterator[tuple[Questions, Floats]]:
    """Batches of questions, each with its cosines: threads × questions."""
    return _batches(questions, *_threads_on(index, questions))


def _batches(
    questions: Questions, used: Ints, threads: sparse.csr_array
) -> Iterator[tuple[Questions, Floats]]:
    height = max(1, _CELLS_AT_ONCE // threads.shape[0])
    for start in range(0, len(questions), height):
        some = questions[start : start + height]
        yield some, threads @ some.words[:, used].T.toarray("C")


def _threads_on(index: ThreadIndex, questions: Questions) -> tuple[Ints, sparse.csr_array]:
    """The stems that the questions use, and the threads' weights for those."""
    used = np.unique(questions.words.indices)
    return used, (index.members @ index.matrix[:, used]).sorted_indices()


class Signals:
    """A candidate's score is their `activity` times exp(weights · signals).

    Every signal is made of sums over their answers' weights, and tends to 0 with those. So replies
    that weigh next to nothing score next to nothing, however many or recent they are.
    """

    def __init__(self, network: Network, book: Ledger, half_life: float | None = None) -> None:
        """The ledger is that of one venue, and has at least one of `counted_answers`."""
        answers = counted_work(book)
        self.people, first, self._person = np.unique(
            answers["author"].to_numpy(), return_index=True, return_inverse=True
        )
        self.witnessed = answers["witnessed"].to_numpy()[first]
        weight, times = answers["weight"].to_numpy(), answers["created"]
        clock = None if half_life else times
        age = ages(times, clock)
        self._lasting = weight * fade(age, half_life or float(age.max()) / _HALF_LIVES_IN_HISTORY)
        self.activity = self._total(self._lasting)

        # A late reply to an old thread says little about who takes new ones.
        thread_age = age + _days_late(network, answers)
        recent = weight / (1 + thread_age / _RECENT_DAYS)
        habits = {
            "recent": self._lift("recent", self._total(recent)[None])[0],
            "busy": np.log1p(self._total(weight * fade(age, _BUSY_DAYS))),
            "new": -self._lift("new", self._total(weight)[None])[0],
        }
        self.habits = np.stack([habits[name] for name in HABITS])

        self._index = index = thread_index(network)
        in_thread = self._by(answers["thread"].to_numpy(), index.members.shape[0])
        self._of_thread = in_thread.T.tocsr().astype(np.float32)
        usual = in_thread.sum(axis=1) / self.activity.sum()
        self._mean_thread = sparse.csr_array(usual[None], dtype=np.float32)
        typical = index.members @ (index.matrix @ index.centroid(usual))
        self._typical = (typical - self._mean_thread @ typical)[:, None]
        tags = tag_rows(network.dataset, network.dataset.posts["topics"].gather(answers["post"]))
        self._in_tag = (tags.T @ self._by(np.arange(answers.height), answers.height)).tocsr()
        day = np.nan_to_num(days_of(times) - _ANSWER_DELAY)
        self._in_hour = self._by((day * 24).astype(int) % 24 + 24 * _is_weekend(day), 48).toarray()
        # An unknown asker indexes the last, empty row, and so matches no answers to deleted users.
        asker = answers["asker"].to_numpy()
        self._for_asker = self._by(np.where(asker == NOBODY, network.size, asker), network.size + 2)

    def __call__(self, questions: Questions) -> Iterator[tuple[Questions, Floats, Floats]]:
        """Batches of questions, each with its signals (MATCHES × questions × candidates) and its
        cosines (threads × questions)."""
        used, threads = _threads_on(self._index, questions)
        word_lifts = self._word_lifts(threads)
        is_met = np.diff(word_lifts.indptr) > 0
        for some, cosines in _batches(questions, used, threads):
            # Stems that only unbacked threads use are left out, so that those change nothing.
            words = sparse.csr_array(some.words[:, used].astype(float) * is_met)
            lengths = np.sqrt(words.power(2).sum(axis=1)).clip(1e-9)
            words, centred = unit_rows(words), cosines / lengths.astype(np.float32)
            # Cosines about the mean thread, since a long or vague thread resembles any question.
            centred = np.maximum(centred - self._mean_thread @ centred - self._typical, 0)
            total = words.sum(axis=1)[:, None]
            dilution = total * np.log1p(self.activity / _PRIOR_ANSWERS["words"])
            signals = {
                "threads": self._lift("threads", (self._of_thread @ centred).T.astype(float, "C")),
                "words": ((words @ word_lifts).toarray() - dilution) / (1 + total),
                "tags": self._lift("tags", (some.tags @ self._in_tag).toarray()),
                "hour": self._lift("hour", np.einsum("qh,hc->qc", _hours(some.day), self._in_hour)),
                "asker": np.log1p(self._for_asker[some.asker].toarray()),
            }
            yield some, np.stack([signals[name] for name in MATCHES], dtype=np.float32), cosines

    def _lift(self, signal: str, matching: Floats) -> Floats:
        """The log of the lift: the matching share of a person's activity, over everyone's."""
        usual = matching.sum(axis=1, keepdims=True) / self.activity.sum()
        matching = np.minimum(matching / np.where(usual > 0, usual, 1), _MOST_MATCH * self.activity)
        prior = _PRIOR_ANSWERS[signal]
        return np.log((matching + prior) / (self.activity + prior)) * (usual > 0)

    def _word_lifts(self, threads: sparse.csr_array) -> sparse.csr_array:
        """Stems × candidates: each stem's `_lift`, less that of someone who never met the stem.
        That keeps the matrix sparse."""
        met = (self._of_thread @ threads).astype(float).tocoo()
        usual = sums(met.col, met.data, 0)[met.col] / self.activity.sum()
        matching = np.minimum(met.data / usual, _MOST_MATCH * self.activity[met.row])
        lifts = np.log1p(matching / _PRIOR_ANSWERS["words"])
        return sparse.csr_array((lifts, (met.col, met.row)), met.shape[::-1])

    def _total(self, values: Floats) -> Floats:
        return sums(self._person, values, len(self.people))

    def _by(self, rows: Ints, height: int) -> sparse.csr_array:
        """Each candidate's activity in each of `height` groups of answers."""
        return sparse.csr_array((self._lasting, (rows, self._person)), (height, len(self.people)))


def _days_late(network: Network, answers: pl.DataFrame) -> Floats:
    """How long after its question each answer came; 0 if that is not known."""
    asked = network.dataset.posts.select("thread", "created", "is_answer").filter(is_answer=False)
    asked = answers.select("thread").join(asked, "thread", "left", maintain_order="left")
    return np.nan_to_num(days_of(answers["created"]) - days_of(asked["created"])).clip(0)


def _is_weekend(day: Floats) -> Flags:
    return (day + 3) % 7 >= 5  # day 0 was a Thursday


def _hours(day: Floats) -> Floats:
    """How near each time is to the 24 hours of a working day, and then to those of a weekend."""
    nearness = np.nan_to_num(np.exp(_HOUR_SHARPNESS * np.cos(2 * np.pi * (day[:, None] - _HOURS))))
    is_weekend = _is_weekend(day)[:, None]
    return np.hstack(
        [nearness * np.where(is_weekend == kind, 1, _OTHER_DAYS) for kind in (False, True)]
    )
