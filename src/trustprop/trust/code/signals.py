"""What earlier work says about who will review a change or fix an issue.

A signal is a root of someone's share of one kind of work, in threads like the new one, as that
fades with time. Each question sees only the work that came before its own day. So the past can be
replayed in one pass, with the history brought up to each change.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import NOBODY, Floats, Ints, days_of, maxima
from trustprop.ranking.network import Network
from trustprop.trust.code.places import FILE, FOLDER, NAMES, TREE, Places
from trustprop.trust.routing.questions import Questions, tag_rows
from trustprop.trust.standing import path_index, thread_index

TEXT, TAGS, ASKER, ANY = "text", "tags", "asker", "any"

# A sixth root is much like a logarithm, but a share of 0 rules nobody out. The factor gives it
# about a logarithm's slope, so that the weights have the same range as those for answers.
_ROOT, _FACTOR = 1 / 6, 8
_PRIOR_WORK = 0.001  # added to each total, so that a share of next to nothing is small
_SHARPNESS = 3  # the power of a cosine, so that a few close threads outweigh many faint ones
_CELLS_AT_ONCE = 2_000_000


class Signal(NamedTuple):
    """What people `did`, in threads that are `alike` in some way. Work of age t counts
    1 / (1 + t / `days`)², which unlike a half-life leaves old work a say where there is no new."""

    did: str
    alike: str
    days: float


class WorkSignals:
    def __init__(self, network: Network, work: pl.DataFrame, people: Ints) -> None:
        """`work` is that of one venue. `people` are the candidates, in order."""
        self._network, self.people = network, people
        author, witnessed = (work[name].to_numpy() for name in ("author", "witnessed"))
        self.witnessed = maxima(author, witnessed, network.size)[people]
        self._work = work = work.filter(pl.col("author").is_in(people))
        self._threads, self._row = np.unique(work["thread"].to_numpy(), return_inverse=True)
        day = days_of(work["created"])
        self._day = np.nan_to_num(
            day, nan=float(np.nanmedian(day)) if work["created"].count() else 0
        )
        threads = pl.Series("thread", self._threads)
        post = network.dataset.openings(threads)
        openings = network.dataset.posts.select("author", "topics")[post]
        self._openings = openings.with_columns(threads, post=post).with_row_index("row")

    def __call__(
        self, signals: Sequence[Signal], questions: Questions, days: Floats | None = None
    ) -> Iterator[tuple[Questions, Floats]]:
        """Batches of questions, each with signals × questions × candidates. With `days`, each
        question sees only the work before its day; without, it comes a day after the last work.
        None sees its own thread."""
        tomorrow = self._day.max(initial=0) + 1
        days = np.full(len(questions), tomorrow) if days is None else days
        height = max(1, _CELLS_AT_ONCE // max(self._work.height, len(self.people) * len(signals)))
        for start in range(0, len(questions), height):
            some, their_days = questions[start : start + height], days[start : start + height]
            asked = {kind: places.asked(some.paths) for kind, places in self._places.items()}
            likeness = self._likeness(some, asked.pop(NAMES))
            shares = np.zeros((len(signals), len(some), len(self.people)), np.float32)
            for did, (rows, by_person) in self._kinds.items():
                if not (own := [each for each in enumerate(signals) if each[1].did == did]):
                    continue
                thread = self._row[rows]
                age = (their_days - self._day[rows, None]).astype(np.float32)
                age[(age <= 0) | (self._threads[thread, None] == some.thread)] = np.inf
                for number, (_, alike, span) in own:
                    faded = (span / (span + age)) ** 2
                    if alike in asked:
                        touched = self._places[alike].threads[thread]
                        shares[number] = _of_places(by_person, faded, touched, asked[alike])
                    else:
                        done = (by_person @ (faded * likeness[alike][thread])).T
                        shares[number] = done / (done.sum(axis=1, keepdims=True) + _PRIOR_WORK)
            yield some, _FACTOR * shares**_ROOT

    def familiarity(self, questions: Questions) -> Floats:
        """For each question: the parts of its places that this work has touched, plus its highest
        cosine, plus a trace for the amount of work."""
        cosines = (questions.words @ self._words_and_tags[0].T).max(axis=1).toarray()
        known = (self._places[kind].asked(questions.paths).sum(axis=1) for kind in (FILE, TREE))
        return cosines + sum(known) + 1e-12 * self._work.height

    @cached_property
    def _kinds(self) -> dict[str, tuple[Ints, sparse.csr_array]]:
        """For each kind of work: its rows, and candidates × those rows, with their weights."""
        kinds: dict[str, tuple[Ints, sparse.csr_array]] = {}
        weight = self._work["weight"].to_numpy().astype(np.float32)
        person = np.searchsorted(self.people, self._work["author"].to_numpy())
        for did in self._work["did"].unique():
            rows = np.flatnonzero(self._work["did"] == did)
            cells = (weight[rows], (person[rows], np.arange(len(rows))))
            kinds[did] = rows, sparse.csr_array(cells, (len(self.people), len(rows)))
        return kinds

    def _likeness(self, questions: Questions, names: sparse.csr_array) -> dict[str, Floats]:
        """Threads × questions, for each way of being alike other than by place."""
        words, tags = self._words_and_tags
        asker = self._openings["author"].fill_null(NOBODY).to_numpy()[:, None]
        found = {
            TEXT: (words @ questions.words.T).toarray() ** _SHARPNESS,
            NAMES: (self._places[NAMES].threads @ names.T).toarray() ** _SHARPNESS,
            TAGS: (tags @ questions.tags.T).toarray(),
            ASKER: (asker == questions.asker) & (asker != NOBODY),
            ANY: np.ones_like(asker),
        }
        return {alike: each.astype(np.float32) for alike, each in found.items()}

    @cached_property
    def _words_and_tags(self) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Of each thread's opening post. An erased one has none."""
        post = self._openings["post"]
        words = thread_index(self._network).matrix[post.fill_null(0).to_numpy()]
        tags = tag_rows(self._network.dataset, self._openings["topics"])
        return sparse.csr_array(words * post.is_not_null().to_numpy()[:, None]), tags

    @cached_property
    def _places(self) -> dict[str, Places]:
        cells = path_index(self._network).weighed.join(self._openings["thread", "row"], "thread")
        kinds = (FILE, FOLDER, TREE, NAMES)
        return {kind: Places.of(kind, cells, len(self._threads)) for kind in kinds}


def _of_places(
    by_person: sparse.csr_array, faded: Floats, touched: sparse.csr_array, asked: sparse.csr_array
) -> Floats:
    """Questions × candidates: the mean, over a question's places, of their share of each.

    by_person: candidates × work. faded: work × questions. touched: work × places.
    """
    used = np.unique(asked.indices)
    touched = touched[:, used]
    totals = touched.T @ (faded * by_person.sum(axis=0)[:, None]) + _PRIOR_WORK
    return (by_person @ (faded * (touched @ (asked[:, used].T.toarray() / totals)))).T
