"""Keeping the posts' text, and other large tables, on disk until a query needs them."""

from collections.abc import Callable
from tempfile import TemporaryFile

import numpy as np
import polars as pl

from trustprop.base.progress import step
from trustprop.model.records import SCHEMAS, Records, collected, height

ROW_GROUP = 500_000
"""Rows in a Parquet row group. It is large because Polars writes the whole vocabulary in each."""

TEXT_GROUP = 2_000
"""Rows in a row group of the posts' text. It is small, since a quotation reads a whole group."""

_MOST_ROWS_HELD = 500_000  # about 300 MB of posts


def without_text(posts: pl.LazyFrame) -> pl.LazyFrame:
    """The posts with each one's row number in place of its text, until `with_text` puts it back."""
    rows = posts.drop("text", strict=False).with_row_index("text")
    held = rows.collect_schema()  # an older store lacks some columns
    return rows.select(name for name in SCHEMAS["posts"] if name in held)


def with_text(posts: pl.LazyFrame, source: Callable[[], pl.LazyFrame]) -> pl.LazyFrame:
    """Undo `without_text`: replace each row number with the text of that row of `source`.

    Polars leaves out a computed column that a query does not use, so only a query that selects
    the text calls `source`. With a join or a horizontal concat, Polars would read both sides.
    Only the row groups that hold the query's rows are read.
    """

    def texts(rows: pl.Series) -> pl.Series:
        if not rows.count():
            return rows.cast(pl.String)
        known = rows.drop_nulls().to_numpy().astype(np.int64)
        is_read = np.bincount(known // TEXT_GROUP) > 0
        edges = np.flatnonzero(np.diff(np.r_[False, is_read, False])).reshape(-1, 2) * TEXT_GROUP
        whole = source().select("text")
        stretches = [collected(whole.slice(start, end - start)) for start, end in edges.tolist()]
        skipped = pl.Series(np.cumsum(~is_read) * TEXT_GROUP).gather(rows // TEXT_GROUP)
        return pl.concat(stretches).to_series().gather(rows - skipped)

    return posts.with_columns(pl.col("text").map_batches(texts, pl.String, is_elementwise=True))


def is_large(rows: pl.LazyFrame) -> bool:
    return height(rows) > _MOST_ROWS_HELD


def spilled(records: Records) -> Records:
    """Large records, moved to nameless temporary files to leave the memory to the models."""
    tables = dict(records.tables)  # not `replace`, which would keep the old tables alive
    if is_large(records.posts):
        texts = _on_disk(records.posts.select("text"), TEXT_GROUP)
        tables["posts"] = with_text(_on_disk(without_text(records.posts), ROW_GROUP), lambda: texts)
    if is_large(records.votes):
        tables["votes"] = _on_disk(records.votes, ROW_GROUP)
    return Records(tables, records.dropped)


class Texts:
    """The text of posts as they are read, set aside whenever there is much of it."""

    def __init__(self) -> None:
        self._aside: list[pl.LazyFrame] = []
        self._held = [pl.DataFrame(schema={"text": pl.String})]

    def taken_from(self, posts: pl.DataFrame) -> pl.DataFrame:
        """Keep these posts' text, and return the rest of them."""
        self._held.append(posts.select("text"))
        if sum(map(len, self._held)) > _MOST_ROWS_HELD:
            self._aside.append(_on_disk(pl.concat(self._held).lazy(), TEXT_GROUP))
            del self._held[1:]
        return posts.drop("text")

    def given_back(self, posts: pl.DataFrame) -> pl.LazyFrame:
        """`posts` are all that `taken_from` returned, in order."""
        held = pl.concat(self._held, rechunk=True)
        if not self._aside:
            return posts.hstack(held).select(*SCHEMAS["posts"]).lazy()
        texts = pl.concat([*self._aside, held.lazy()])
        return with_text(without_text(posts.lazy()), lambda: texts)


def _on_disk(rows: pl.LazyFrame, row_group: int) -> pl.LazyFrame:
    with step("Setting the records aside"), TemporaryFile() as file:
        rows.sink_parquet(file, compression="lz4", row_group_size=row_group)
        file.seek(0)
        return pl.scan_parquet(file)  # Polars keeps a handle of its own
