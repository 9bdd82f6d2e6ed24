"""Where readers put their rows."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any

import polars as pl

from trustprop.base.threads import budget
from trustprop.base.words import gives_thanks, to_words
from trustprop.model.clearing import IN_PLACE_OF_NAME
from trustprop.model.on_disk import Texts
from trustprop.model.paths import without_addresses_in
from trustprop.model.records import (
    CONTRIBUTION,
    IS_OPENING,
    SCHEMAS,
    Dropped,
    Records,
    conform,
)
from trustprop.sources.plain_text import ADDRESS, plain_text

READ_COLUMNS: dict[str, Any] = {**SCHEMAS["posts"], "body": pl.String, "words": pl.Null}
"""The schema of the rows that `add_posts` takes, for a reader that makes them from dicts."""

BATCH = 5_000
"""Posts tokenised at once, which bounds the memory in use."""

_JOBS_AT_ONCE = 2  # parsing one batch takes about half as long as tokenising it


class Collector:
    """Gathers one source's rows. Posts are cleaned as they come, so their markup is not held."""

    def __init__(self) -> None:
        self.dropped = Dropped()
        self._pool = ThreadPoolExecutor(min(_JOBS_AT_ONCE, budget()))
        self._jobs: deque[tuple[Collector, Future[None]]] = deque()
        self._batches: dict[str, list[pl.DataFrame]] = {table: [] for table in SCHEMAS}
        self._texts = Texts()

    def meanwhile(self, job: Callable[["Collector"], None]) -> None:
        """Run a job that adds rows on another thread, so that parsing need not wait for it."""
        self._finish(leave=_JOBS_AT_ONCE)
        own = _JobCollector()
        self._jobs.append((own, self._pool.submit(job, own)))

    def _finish(self, leave: int = 0) -> None:
        while len(self._jobs) > leave:
            own, job = self._jobs.popleft()
            job.result()
            self.dropped.update(own.dropped)
            for table, batches in own._batches.items():
                for batch in batches:
                    self._keep(table, batch)

    def add(self, table: str, rows: pl.DataFrame | list[dict[str, Any]]) -> None:
        frame = pl.DataFrame(rows, SCHEMAS[table]) if isinstance(rows, list) else rows
        self._keep(table, conform(table, frame))

    def _keep(self, table: str, rows: pl.DataFrame) -> None:
        self._batches[table].append(self._texts.taken_from(rows) if table == "posts" else rows)

    def add_posts(self, rows: pl.DataFrame, tokenised: pl.Expr | None = None) -> None:
        """Add rows of the posts table. Their words come from `tokenised`, by default the title and
        `body`. Their text is the `text` column, or else `body`, with its markup removed."""
        if "title" not in rows:
            rows = rows.with_columns(title=pl.lit(None, pl.String))
        for batch in rows.iter_slices(BATCH):
            self.meanwhile(partial(Collector._add_batch, rows=batch, tokenised=tokenised))

    def _add_batch(self, rows: pl.DataFrame, tokenised: pl.Expr | None) -> None:
        texts = rows.select(post_text() if tokenised is None else tokenised).to_series()
        words = to_words(texts.str.replace_all(IN_PLACE_OF_NAME, " ", literal=True))
        has_text = pl.col("body").is_not_null() | (words.list.len() > 0)
        length = pl.when(has_text).then(words.list.n_unique())
        rows = rows.with_columns(words=words, length=length, thanks=gives_thanks(texts))
        own = plain_text(rows["text" if "text" in rows else "body"])
        posts = conform("posts", rows).with_columns(
            pl.col("title").str.replace_all(ADDRESS, "[address]"),
            pl.col("paths").list.eval(without_addresses_in(pl.element()).unique().sort()),
            # A merged change repeats its pull request, which has the text already.
            text=pl.when(pl.col("kind").ne_missing(CONTRIBUTION)).then(own),
            thread_kind=pl.when(IS_OPENING).then(pl.col("thread_kind").fill_null("question")),
        )
        self.add("posts", posts)

    def records(self) -> Records:
        self._finish()
        self._pool.shutdown()
        tables = {}
        for table, schema in SCHEMAS.items():
            self._keep(table, pl.DataFrame(schema=schema))  # in case there are no rows
            # A column at a time, so that the table is never in memory twice.
            columns = pl.concat(self._batches.pop(table)).get_columns()
            rows = pl.DataFrame([_in_one_piece(columns.pop(0)) for _ in range(len(columns))])
            tables[table] = self._texts.given_back(rows) if table == "posts" else rows.lazy()
        return Records(tables, self.dropped)


class _JobCollector(Collector):
    """Holds one job's rows whole, on a worker thread, until the source's collector takes them."""

    def meanwhile(self, job: Callable[[Collector], None]) -> None:
        job(self)

    def _keep(self, table: str, rows: pl.DataFrame) -> None:
        self._batches[table].append(rows)


def _in_one_piece(column: pl.Series) -> pl.Series:
    """A new column of nulls takes no memory, whereas a copy of one would."""
    return column.rechunk() if column.count() else column.clear(len(column))


def post_text() -> pl.Expr:
    """Title and body as HTML. A title is plain text, so its <T> must not be taken for a tag."""
    title = pl.col("title").str.replace_all("[<>]", " ")
    return pl.concat_str(title, "body", separator="\n", ignore_nulls=True)
