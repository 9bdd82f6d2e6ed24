"""What the backed answers say about who will answer a question."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from trustprop.base.arrays import NOBODY, Floats, Ints, starts_of, sums
from trustprop.base.threads import in_order
from trustprop.index.thread_index import ThreadIndex, rows_of_cells, unit_rows
from trustprop.ranking.network import Network
from trustprop.trust.ledger import Ledger
from trustprop.trust.routing.answerers import (
    HABITS,
    MOST_MATCH,
    PRIOR_ANSWERS,
    Answerers,
    answerers_in,
    is_weekend,
    lift,
)
from trustprop.trust.routing.questions import Questions, tag_rows
from trustprop.trust.standing import kept_for, thread_index

MATCHES = (
    "threads",  # threads that they answered are similar to the question
    "words",  # each of its words is common in those threads
    "tags",
    "hour",  # they answer at this time of day, on working days or at weekends
    "asker",  # they have answered this asker
)
SIGNALS = HABITS + MATCHES

_HOURS = (np.arange(24) + 0.5) / 24
_HOUR_SHARPNESS = 2  # of a von Mises kernel, which then halves in about three hours
_OTHER_DAYS = 0.25  # what a working day says about a weekend, and the reverse
_CELLS_AT_ONCE = 500_000


def resemblances(index: ThreadIndex, questions: Questions) -> Iterator[Floats]:
    """The cosines of each batch of questions: the index's `answered` threads × questions."""
    used, postings = _postings(index, questions)
    return (_summed(postings, some.words[:, used]) for some in _batches(index, questions))


def _summed(rows: sparse.csr_array, weights: sparse.csr_array) -> Floats:
    """`(weights @ rows).T`, dense. It reads only the rows that have a weight."""
    used = np.unique(weights.indices)
    return rows[used].T @ weights[:, used].T.toarray("C")


def _batches(index: ThreadIndex, questions: Questions) -> list[Questions]:
    height = max(1, _CELLS_AT_ONCE // max(len(index.answered), 1))
    return [questions[start : start + height] for start in range(0, len(questions), height)]


def _postings(index: ThreadIndex, questions: Questions) -> tuple[Ints, sparse.csr_array]:
    """The stems that the questions use, and the weights of those × the `answered` threads."""
    used = np.unique(questions.words.indices)
    return used, (index.members[index.answered] @ index.matrix[:, used]).T.tocsr()


def signals_of(network: Network, book: Ledger, half_life: float | None = None) -> list["Signals"]:
    """One for each venue that has answerers. Those of the default ledger are kept."""

    def work_out() -> list[Signals]:
        return [Signals(network, own) for own in answerers_in(network, book, half_life).by_venue()]

    return work_out() if half_life else kept_for(network, book, "signals", work_out)


class Signals:
    """A candidate's score is their `activity` times exp(weights · signals).

    Every signal is made of sums over their answers' weights, and tends to 0 with those. So replies
    that weigh next to nothing score next to nothing, however many or recent they are.
    """

    def __init__(self, network: Network, answerers: Answerers) -> None:
        """The answerers are those of one venue."""
        people, work, index = answerers.people, answerers.work, thread_index(network)
        self.venue: int = people["venue"][0]
        self.answers = work.select("post", "thread").filter(~work["is_contribution"])
        self.people, self.witnessed, self.activity = (
            people[name].to_numpy() for name in ("author", "witnessed", "activity")
        )
        self.habits = np.stack([people[name].to_numpy() for name in HABITS])
        thread, weight = work["thread"].to_numpy(), work["weight"].to_numpy()
        starts = starts_of(work["author"].rle().struct.field("len").to_numpy())

        def by(groups: Ints, count: int) -> sparse.csr_array:
            """Candidates × `count` groups of their work, with their activity in each."""
            return sparse.csr_array((weight, groups, starts), (people.height, count))

        self._index = index
        self._of_thread = by(index.places[thread], len(index.answered)).astype(np.float32)
        self._in_thread = self._of_thread.T.tocsr()
        usual = sums(thread, weight, index.members.shape[0]) / self.activity.sum()
        self._mean_thread = sparse.csr_array(usual[None, index.answered], dtype=np.float32)
        typical = (index.members @ index.products(index.centroid(usual)))[index.answered]
        self._typical = (typical - self._mean_thread @ typical)[:, None]
        tags = tag_rows(network.dataset, network.dataset.posts["topics"].gather(work["post"]))
        self._in_tag = (by(np.arange(work.height), work.height) @ tags).T.tocsr()
        self._in_hour = by(work["hour"].to_numpy(), 48).tocoo().tocsr()  # which sums repeats
        # An unknown asker indexes the last, empty row, and so matches no answers to deleted users.
        asker = work["asker"].to_numpy()
        asker = np.where(asker == NOBODY, network.size, asker)
        self._for_asker = by(asker, network.size + 2).T.tocsr()

    def __call__(self, questions: Questions) -> Iterator[tuple[Questions, Floats, Floats]]:
        """Batches of questions, each with its signals (MATCHES × questions × candidates) and its
        cosines (the index's `answered` threads × questions)."""
        used, postings = _postings(self._index, questions)
        word_lifts = self._word_lifts(postings)

        def matched(some: Questions) -> tuple[Questions, Floats, Floats]:
            words = some.words[:, used]
            cosines = _summed(postings, words)
            return some, self._matches(some, words, cosines, word_lifts), cosines

        return in_order(matched, _batches(self._index, questions))

    def _matches(
        self, some: Questions, words: sparse.csr_array, cosines: Floats, lifts: sparse.csr_array
    ) -> Floats:
        # Stems that only unbacked threads use are left out, so that those change nothing.
        words = sparse.csr_array(words.astype(float) * (np.diff(lifts.indptr) > 0))
        lengths = np.sqrt(words.power(2).sum(axis=1)).clip(1e-9)
        words, centred = unit_rows(words), cosines / lengths.astype(np.float32)
        # Cosines about the mean thread, since a long or vague thread resembles any question.
        centred -= self._mean_thread @ centred
        centred -= self._typical
        np.maximum(centred, 0, out=centred)
        total = words.sum(axis=1)[:, None]
        dilution = total * np.log1p(self.activity / PRIOR_ANSWERS["words"])
        matching = {
            "threads": (self._of_thread @ centred).T.astype(float, "C"),
            "tags": (some.tags @ self._in_tag).toarray(),
            "hour": (self._in_hour @ _hours(some.day).T).T.copy(),
        }
        signals = {name: lift(name, each, self.activity) for name, each in matching.items()}
        signals["words"] = (_summed(lifts, words).T - dilution) / (1 + total)
        signals["asker"] = np.log1p(self._for_asker[some.asker].toarray())
        return np.stack([signals[name] for name in MATCHES], dtype=np.float32)

    def _word_lifts(self, postings: sparse.csr_array) -> sparse.csr_array:
        """Stems × candidates: each stem's `lift`, less that of someone who never met the stem.
        That keeps the matrix sparse."""
        met = postings @ self._in_thread
        stem = rows_of_cells(met)
        usual = sums(stem, met.data, 0) / self.activity.sum()
        matching = np.minimum(met.data / usual[stem], MOST_MATCH * self.activity.take(met.indices))
        lifts = np.log1p(matching / PRIOR_ANSWERS["words"])
        return sparse.csr_array((lifts, met.indices, met.indptr), met.shape)


def _hours(day: Floats) -> Floats:
    """How near each time is to the 24 hours of a working day, and then to those of a weekend."""
    nearness = np.nan_to_num(np.exp(_HOUR_SHARPNESS * np.cos(2 * np.pi * (day[:, None] - _HOURS))))
    weekend = is_weekend(day)[:, None]
    return np.hstack(
        [nearness * np.where(weekend == kind, 1, _OTHER_DAYS) for kind in (False, True)]
    )
