"""Why someone suits a question, in a sentence."""

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import Flags, Ints
from trustprop.model.dataset import Dataset
from trustprop.model.records import REVIEW
from trustprop.trust.routing.questions import tag_rows
from trustprop.trust.routing.router import Routed

# A thread is similar if its cosine reaches both this part of the best one's, and this minimum.
_PART_OF_BEST, _LEAST_COSINE = 0.3, 0.03
_UNFAMILIAR = "Nothing here resembles the question; they are listed for being active."


class Closest:
    """Collects each listed person's closest answer to each question, and then writes reasons."""

    def __init__(self, dataset: Dataset, answers: pl.DataFrame) -> None:
        """`answers` are the `counted_answers`."""
        self._dataset = dataset
        self._answers = answers.sort("author", "created", "record", maintain_order=True)
        self._thread = self._answers["thread"].to_numpy()
        self._author = self._answers["author"].to_numpy()
        self._tags = tag_rows(dataset, dataset.posts["topics"].gather(self._answers["post"]))
        kinds = dataset.recorded("kind", self._answers["record"])
        self._is_review = kinds.eq_missing(REVIEW).to_numpy()
        self._cited: list[int | None] = []  # rows of the answers
        self._reasons: list[str | None] = []  # each with {} for the cited thread's title

    def add(self, found: Routed, tags: sparse.csr_array, people: Ints) -> None:
        cosines = found.cosines[self._thread]
        is_similar = cosines >= max(_PART_OF_BEST * cosines.max(initial=0), _LEAST_COSINE)
        is_tagged = (self._tags @ tags.toarray()[0]) > 0
        starts, ends = (np.searchsorted(self._author, people, side) for side in ("left", "right"))
        for person, theirs in zip(people, map(slice, starts, ends), strict=True):
            if not (found.scores[person] and found.is_familiar):
                self._cited.append(None)
                self._reasons.append(_UNFAMILIAR if found.scores[person] else None)
                continue
            similar, tagged = is_similar[theirs], is_tagged[theirs]
            # Similar first, then tagged, then the closest; and among equals, the latest.
            fit = 2 * similar + tagged * ~similar + cosines[theirs]
            self._cited.append(int(theirs.stop - 1 - fit[::-1].argmax()))
            self._reasons.append(_reason(similar, tagged, self._is_review[theirs]))

    def columns(self) -> list[pl.Series]:
        """`reason` and `link`, for each person added."""
        cited = self._answers.select("record", "thread")[pl.Series(self._cited, dtype=pl.UInt32)]
        titles = self._dataset.recorded("title", cited["thread"])
        reasons = [
            reason and reason.format(f"“{title}”" if title else "the one linked")
            for reason, title in zip(self._reasons, titles, strict=True)
        ]
        return [pl.Series("reason", reasons, pl.String), self._dataset.links(cited["record"])]


def _reason(is_similar: Flags, is_tagged: Flags, is_review: Flags) -> str:
    """The reason's sentence, with {} for a title, from flags on each of one person's answers."""
    is_review = is_review[is_similar if is_similar.any() else is_tagged]
    if not (count := len(is_review)):
        return "Active here, though nothing of theirs is close; the nearest is {}."
    if is_review.all():
        did, thread = "Reviewed", "pull request"
    elif is_review.any():
        did, thread = "Reviewed or answered", "thread"
    else:
        did, thread = "Answered", "question"
    thread += "s" * (count > 1)
    what = f"similar {thread}" if is_similar.any() else f"{thread} with its tags"
    return f"{did} a {what}: {{}}." if count == 1 else f"{did} {count} {what}, such as {{}}."
