"""Why someone suits a question, in a sentence."""

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import Ints
from trustprop.model.dataset import Dataset
from trustprop.model.records import REVIEW
from trustprop.trust.routing.questions import tag_rows
from trustprop.trust.routing.router import Routed

# A thread is similar if its cosine reaches both this part of the best one's, and this minimum.
_PART_OF_BEST, _LEAST_COSINE = 0.3, 0.03
_SCHEMA = pl.Schema(
    {"record": pl.UInt32, "thread": pl.UInt32, "similar": int, "tagged": int}
    | {"reviews": int, "is_familiar": bool}
)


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
        self._rows: list[tuple[int | None, int | None, int, int, int, bool]] = []

    def add(self, found: Routed, tags: sparse.csr_array, people: Ints) -> None:
        cosines = found.cosines[self._thread]
        is_similar = cosines >= max(_PART_OF_BEST * cosines.max(initial=0), _LEAST_COSINE)
        is_tagged = (self._tags @ tags.toarray()[0]) > 0
        starts, ends = (np.searchsorted(self._author, people, side) for side in ("left", "right"))
        for person, theirs in zip(people, map(slice, starts, ends), strict=True):
            if not found.scores[person]:
                self._rows.append((None, None, 0, 0, 0, found.is_familiar))
                continue
            # Similar first, then tagged, then the closest; and among equals, the latest.
            fit = (
                2 * is_similar[theirs] + is_tagged[theirs] * ~is_similar[theirs] + cosines[theirs]
            )[::-1]
            best = int(theirs.stop - 1 - fit.argmax())
            counts = int(is_similar[theirs].sum()), int(is_tagged[theirs].sum())
            is_cited = is_similar[theirs] if counts[0] else is_tagged[theirs]
            self._rows.append(
                (
                    self._answers["record"][best],
                    self._answers["thread"][best],
                    *counts,
                    int(self._is_review[theirs][is_cited].sum()),
                    found.is_familiar,
                )
            )

    def columns(self) -> pl.DataFrame:
        """`reason` and `link`, for each person added."""
        rows = pl.DataFrame(self._rows, _SCHEMA, orient="row")
        title = self._dataset.recorded("title", rows["thread"])
        which = pl.format("“{}”", pl.lit(title)).fill_null("the one linked")

        def several(count: str, one: str, many: str) -> pl.Expr:
            """`one` and `many` have {} for the kind of thread."""

            def worded(did: str, thread: str) -> pl.Expr:
                once = pl.format(f"{did} {one.format(thread)}: {{}}.", which)
                often = pl.format(f"{did} {{}} {many.format(thread)}, such as {{}}.", count, which)
                return pl.when(pl.col(count) == 1).then(once).otherwise(often)

            return (
                pl.when(pl.col("reviews") == 0)
                .then(worded("Answered", "question"))
                .when(pl.col("reviews") == pl.col(count))
                .then(worded("Reviewed", "pull request"))
                .otherwise(worded("Reviewed or answered", "thread"))
            )

        reason = (
            pl.when(pl.col("record").is_null())
            .then(None)
            .when(~pl.col("is_familiar"))
            .then(pl.lit("Nothing here resembles the question; they are listed for being active."))
            .when(pl.col("similar") > 0)
            .then(several("similar", "a similar {}", "similar {}s"))
            .when(pl.col("tagged") > 0)
            .then(several("tagged", "a {} with its tags", "{}s with its tags"))
            .otherwise(
                pl.format(
                    "Active here, though nothing of theirs is close; the nearest is {}.", which
                )
            )
        )
        links = self._dataset.links(rows["record"])
        return rows.select(reason=reason, link=pl.when("is_familiar").then(links))
