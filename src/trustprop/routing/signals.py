"""What paid answers say about who will answer a question."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import NOBODY, Floats, Ints, sums
from trustprop.ranking.fading import ages, days, fade
from trustprop.ranking.network import Network
from trustprop.ranking.vouched.ledger import Ledger
from trustprop.ranking.vouched.relevance import thread_index
from trustprop.routing.questions import Questions, tag_rows

WEIGHTS = {
    "lately": 0.8,  # the part of their activity that is in the last half year
    "latest": 0.05,  # the same for the last 32nd of the history
    "present": 0.35,  # the less time since their last answer, the more
    "new": 0.4,  # the less time since their first, the more
    "merit": 0.4,  # the worth of their answers, by votes and acceptances
    "words": 1.0,  # threads that they answered are very like the question
    "tags": 0.4,
    "hour": 0.4,  # they answer at this time of day
    "asker": 0.4,  # they have answered this asker
}
"""Each signal, with the weight that a community's own tuning starts from."""

_FLOOR = 0.05
_MOST_LIFT = 5
_HOURS = np.arange(24) / 24
_CELLS_AT_ONCE = 4_000_000


class Signals:
    """A candidate's score is their `activity` times exp(weights · signals).

    Activity is in proportion to their paid answers, and unpaid ones move no signal.
    """

    def __init__(self, network: Network, ledger: Ledger, half_life: float | None = None) -> None:
        """At least one of the ledger's answers is paid."""
        answers = ledger.answers.filter(pl.col("paid") > 0)
        self.people, self._person = np.unique(answers["author"].to_numpy(), return_inverse=True)
        self.allowance = ledger.allowance[self.people]
        paid = (answers["paid"] * answers["effort"]).to_numpy()
        age = ages(answers["created"], None if half_life else answers["created"])
        history = float(age.max())
        self._lasting = lasting = paid * fade(age, half_life or history / 4)
        self.activity, volume = self._total(lasting), self._total(paid)
        idle, tenure = np.full(len(self.people), np.inf), np.zeros(len(self.people))
        np.minimum.at(idle, self._person, age)
        np.maximum.at(tenure, self._person, age)
        self._own = {
            "lately": np.log(_FLOOR + self._total(lasting * fade(age, 180)) / self.activity),
            "latest": np.log(
                _FLOOR + self._total(lasting * fade(age, history / 32)) / self.activity
            ),
            "present": -np.log1p(idle / 7),
            "new": -np.log1p(tenure / 7),
            "merit": np.log(self._total((answers["paid"] * answers["worth"]).to_numpy()) / volume),
        }
        self._threads, thread = np.unique(answers["thread"].to_numpy(), return_inverse=True)
        self._index, self._in_thread = thread_index(network), self._by(thread, len(self._threads))
        tags = tag_rows(network, network.dataset.posts["topics"].gather(answers["post"]))
        self._in_tag = (tags.T @ self._by(np.arange(answers.height), answers.height)).tocsr()
        hour = np.nan_to_num(days(answers["created"]) % 1 * 24 - 1).astype(int) % 24
        self._in_hour = self._by(hour, 24).toarray()
        asker = answers["asker"].to_numpy()
        self._for_asker = self._by(np.where(asker == NOBODY, network.size, asker), network.size + 2)

    def __call__(self, questions: Questions) -> Iterator[tuple[Questions, Floats]]:
        """In batches, each with an array of signals × questions × candidates."""
        height = max(1, _CELLS_AT_ONCE // max(len(self._threads), len(WEIGHTS) * len(self.people)))
        used = np.unique(questions.words.indices)
        using = self._index.matrix[:, used][self._threads].T.tocsr()
        for start in range(0, len(questions), height):
            some = questions[start : start + height]
            likeness = some.words[:, used] @ using
            likeness.data **= 2  # `power` would sort every row first
            nearness = np.nan_to_num(np.exp(3 * np.cos(2 * np.pi * (some.day[:, None] - _HOURS))))
            signals = self._own | {
                "words": self._lift((likeness @ self._in_thread).toarray(), 15),
                "tags": self._lift((some.tags @ self._in_tag).toarray(), 10),
                "hour": self._lift(np.einsum("qh,hc->qc", nearness, self._in_hour), 5),
                "asker": np.log1p(np.minimum(self._for_asker[some.asker].toarray(), _MOST_LIFT)),
            }
            shape = (len(some), len(self.people))
            yield (
                some,
                np.stack(
                    [np.broadcast_to(signals[name], shape) for name in WEIGHTS], dtype=np.float32
                ),
            )

    def _lift(self, matching: Floats, prior_answers: float) -> Floats:
        """The log of how much more of a person's activity matches than everyone's does."""
        usual = matching.sum(axis=1, keepdims=True) / self.activity.sum()
        lift = (matching / np.where(usual > 0, usual, 1) + prior_answers) / (
            self.activity + prior_answers
        )
        return np.log(np.minimum(lift, _MOST_LIFT)) * (usual > 0)

    def _total(self, values: Floats) -> Floats:
        return sums(self._person, values, len(self.people))

    def _by(self, rows: Ints, height: int) -> sparse.csr_array:
        """Each candidate's activity in each of `height` groups of answers."""
        return sparse.csr_array((self._lasting, (rows, self._person)), (height, len(self.people)))
