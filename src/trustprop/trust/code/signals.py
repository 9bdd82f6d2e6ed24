"""What earlier work says about who will review a change or fix an issue.

A signal is the logarithm of someone's share of one kind of work, on threads like the new one, as
that fades with time. Each question sees only the work that came before its own day. So the past
can be replayed in one pass, with the history brought up to each change.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import NOBODY, Floats, Ints, days_of, maxima, sums
from trustprop.model.paths import ROUTINE, folder_of, within_folders
from trustprop.ranking.network import Network
from trustprop.trust.routing.questions import Questions, tag_rows
from trustprop.trust.standing import path_index, thread_index

FILE, FOLDER, TREE = "file", "folder", "tree"  # the same files, their folders, or any folder above
TEXT, TAGS, ASKER, ANY = "text", "tags", "asker", "any"

_FLOOR = 0.001  # added to each share, so that no single signal rules anyone out
_PRIOR_WORK = 0.02  # added to the total, so that a share of next to nothing is small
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
        self.witnessed = maxima(work["author"].to_numpy(), work["witnessed"].to_numpy(), network.size)[people]
        self._work = work = work.filter(pl.col("author").is_in(people))
        self._threads, self._row = np.unique(work["thread"].to_numpy(), return_inverse=True)
        self._column = np.searchsorted(people, work["author"].to_numpy())
        day = days_of(work["created"])
        self._day = np.nan_to_num(day, nan=np.nanmedian(day) if work["created"].count() else 0)
        threads = pl.DataFrame({"thread": self._threads}).with_row_index("row")
        openings = network.dataset.posts.with_row_index("post").filter(~pl.col("is_answer"))
        self._openings = threads.join(openings, "thread", "left", maintain_order="left")

    def __call__(
        self, signals: Sequence[Signal], questions: Questions, days: Floats | None = None
    ) -> Iterator[tuple[Questions, Floats]]:
        """Batches of questions, each with signals × questions × candidates. With `days`, each
        question sees only the work before its day. None sees its own thread."""
        end = self._day.max(initial=0)
        days = np.full(len(questions), np.nextafter(end, np.inf)) if days is None else days
        height = max(1, _CELLS_AT_ONCE // max(self._work.height, len(self.people) * len(signals)))
        places = {alike: self.places(questions, alike) for alike in (FILE, FOLDER, TREE)}
        for start in range(0, len(questions), height):
            rows = slice(start, start + height)
            some = questions[rows]
            likeness = self._likeness(some, {key: each[rows] for key, each in places.items()})
            yield some, np.stack([self._signal(each, likeness, some, days[rows]) for each in signals])

    def familiarity(self, questions: Questions) -> Floats:
        """For each question: the part of its files and folders that this work has touched, plus its
        highest cosine, plus a trace for the amount of work."""
        cosines = questions.words @ self._words_and_tags[0].T
        found = cosines.max(axis=1).toarray() + 1e-12 * self._work.height
        cells = questions.paths.to_frame("path").with_row_index("row").explode("path").drop_nulls()
        for alike, (places, _) in self._places.items():
            known = _in_places(cells, alike).join(places, "place", "semi")["row"]
            found += sums(known, None, len(found)) / np.maximum(sums(cells["row"], None, len(found)), 1)
        return found

    def _signal(
        self, signal: Signal, likeness: dict[str, Floats], questions: Questions, days: Floats
    ) -> Floats:
        rows, by_person = self._kinds.get(signal.did) or (np.zeros(0, int), None)
        if by_person is None:
            return np.zeros((len(questions), len(self.people)), np.float32)
        age = days - self._day[rows, None]
        is_seen = (age > 0) & (self._threads[self._row[rows], None] != questions.thread)
        faded = is_seen / (1 + age.clip(0).astype(np.float32) / signal.days) ** 2
        if signal.alike != ANY:
            faded *= likeness[signal.alike][self._row[rows]]
        done = (by_person @ faded).T
        return np.log1p(done / (done.sum(axis=1, keepdims=True) + _PRIOR_WORK) / _FLOOR)

    @cached_property
    def _kinds(self) -> dict[str, tuple[Ints, sparse.csr_array]]:
        """For each kind of work: its rows, and candidates × those rows, with their weights."""
        kinds, weight = {}, self._work["weight"].to_numpy().astype(np.float32)
        for did in self._work["did"].unique():
            rows = np.flatnonzero(self._work["did"] == did)
            cells = (weight[rows], (self._column[rows], np.arange(len(rows))))
            kinds[did] = rows, sparse.csr_array(cells, (len(self.people), len(rows)))
        return kinds

    def _likeness(
        self, questions: Questions, places: dict[str, sparse.csr_array]
    ) -> dict[str, Floats]:
        """Threads × questions, for each way of being alike."""
        words, tags = self._words_and_tags
        asker = self._openings["author"].fill_null(NOBODY).to_numpy()[:, None]
        found = {alike: self._places[alike][1] @ asked.T for alike, asked in places.items()}
        found |= {TEXT: (words @ questions.words.T).power(_SHARPNESS), TAGS: tags @ questions.tags.T}
        dense = {alike: each.astype(np.float32).toarray() for alike, each in found.items()}
        return dense | {ASKER: (asker == questions.asker) & (asker != NOBODY)}

    @cached_property
    def _words_and_tags(self) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Of each thread's opening post. An erased one has none."""
        post, is_known = self._openings["post"], self._openings["post"].is_not_null().to_numpy()
        words = thread_index(self._network).matrix[post.fill_null(0).to_numpy()]
        tags = tag_rows(self._network.dataset, self._openings["topics"])
        return sparse.csr_array(words * is_known[:, None]), tags

    @cached_property
    def _places(self) -> dict[str, tuple[pl.DataFrame, sparse.csr_array]]:
        """For FILE, FOLDER and TREE: each `place` with its `column` and `rarity`, and threads ×
        places."""
        cells = path_index(self._network).cells.join(self._openings["thread", "row"], "thread")
        cells = cells.with_columns(
            pl.col("weight") * pl.when("is_generated").then(ROUTINE).otherwise(1)
        )
        found = {}
        for alike in (FILE, FOLDER, TREE):
            own = _in_places(cells, alike).group_by("row", "place").agg(pl.max("weight"))
            places = own.group_by("place").agg(rarity=1 / pl.len()).sort("place")
            own = own.join(places := places.with_row_index("column"), "place")
            where, shape = (own["row"], own["column"]), (len(self._threads), places.height)
            found[alike] = places, sparse.csr_array((own["weight"].to_numpy(), where), shape)
        return found

    def places(self, questions: Questions, alike: str) -> sparse.csr_array:
        """Questions × places, with rows that sum to 1 or 0. A rare place weighs more, and so a deep
        folder weighs more than the one above it."""
        places, _ = self._places[alike]
        cells = questions.paths.to_frame("path").with_row_index("row").explode("path").drop_nulls()
        cells = _in_places(cells, alike).group_by("row", "place").len().join(places, "place")
        weight = (cells["len"] * cells["rarity"]).to_numpy()
        shape = (len(questions), places.height)
        asked = sparse.csr_array((weight, (cells["row"], cells["column"])), shape)
        return sparse.csr_array(asked / np.maximum(asked.sum(axis=1), 1e-300)[:, None])


def _in_places(cells: pl.DataFrame, alike: str) -> pl.DataFrame:
    """The cells, each with the `place` or places in which its `path` lies."""
    paths = cells.select(pl.col("path").unique())
    if alike == TREE:
        places = within_folders(paths).filter(pl.col("depth") > 0).select("path", place="folder")
    else:
        places = paths.with_columns(place=folder_of(pl.col("path")) if alike == FOLDER else "path")
    return cells.join(places, "path")
