"""How a dataset differs from an earlier one, whose fitted models are to be carried over."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from trustprop.base.arrays import NOBODY, Flags, Ints
from trustprop.model.dataset import Dataset
from trustprop.model.records import collected


@dataclass(frozen=True)
class Changes:
    """former_person: each person's earlier number, or NOBODY.
    former_post: each post's earlier row, or −1.
    is_same: for each post, whether it existed earlier with the same author, thread and text.
    threads: the threads in which a post was added, removed or changed.
    has_lost_text: whether any earlier post was removed or changed.
    rows: how many posts and ratings were added, removed or changed.
    """

    former_person: Ints
    former_post: Ints
    is_same: Flags
    threads: pl.Series
    has_lost_text: bool
    rows: int

    @classmethod
    def between(cls, old: Dataset, new: Dataset) -> Self:
        former_person = old.people.numbers(new.persons["person"])
        was = np.r_[former_person, NOBODY]
        then, now = _outline(old), _outline(new)
        now = now.with_columns(author=was[now["author"].to_numpy()])
        both = now.join(then, ["origin", "id"], "left", suffix="_then", maintain_order="left")
        is_same = both.select(
            pl.all_horizontal(
                pl.col(name).eq_missing(pl.col(f"{name}_then"))
                for name in ("author", "question", "text")
            )
        ).to_series()
        lost = then.join(both.filter(is_same).select(post="post_then"), "post", "anti")
        left_behind = now.join(lost, ["origin", "question"], "semi")
        gone = then.height - both["post_then"].count()
        return cls(
            former_person,
            both["post_then"].cast(pl.Int64).fill_null(-1).to_numpy(),
            is_same.to_numpy(),
            pl.concat([now["thread"].filter(~is_same), left_behind["thread"]]).unique(),
            lost.height > 0,
            int((~is_same).sum()) + gone + _changed_ratings(old, new, was),
        )


def _outline(dataset: Dataset) -> pl.DataFrame:
    """Each post under ids that do not change, with a hash of its text."""
    words = pl.col("words").to_physical().hash()
    recorded = collected(
        dataset.records.posts.select("origin", "id", text=pl.struct(words, "title", "tags").hash())
    )
    posts = dataset.posts.select("thread", "author").with_row_index("post")
    return posts.hstack(recorded[dataset.posts["record"]]).with_columns(
        question=recorded["id"].gather(posts["thread"])
    )


def _changed_ratings(old: Dataset, new: Dataset, was: Ints) -> int:
    now = new.ratings.with_columns(
        **{end: was[new.ratings[end].to_numpy()] for end in ("rater", "ratee")}
    )
    same = now.cast(old.ratings.schema).join(old.ratings, now.columns, "semi", nulls_equal=True)
    return max(now.height, old.ratings.height) - same.height
