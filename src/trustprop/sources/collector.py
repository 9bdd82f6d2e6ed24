"""Where readers put their rows."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

import polars as pl

from trustprop.base.threads import budget
from trustprop.base.words import gives_thanks, to_words
from trustprop.model.records import SCHEMAS, Dropped, Records, conform

_JOBS_AT_ONCE = 2  # parsing one batch takes about half as long as tokenising it


class Collector:
    """Gathers one source's rows in batches.

    Each batch of posts is tokenised when it is added, so a dump's full text is never in memory.
    """

    def __init__(self, is_in_job: bool = False) -> None:
        self.dropped, self._is_in_job = Dropped(), is_in_job
        self._pool = ThreadPoolExecutor(min(_JOBS_AT_ONCE, budget()))
        self._jobs: deque[tuple[Collector, Future[None]]] = deque()
        self._batches = {table: [pl.DataFrame(schema=schema)] for table, schema in SCHEMAS.items()}

    def meanwhile(self, job: Callable[["Collector"], None]) -> None:
        """Run a job that adds rows on another thread, so that parsing need not wait for it."""
        if self._is_in_job:  # it has a thread already
            job(self)
            return
        self._finish(leave=_JOBS_AT_ONCE)
        own = Collector(is_in_job=True)
        self._jobs.append((own, self._pool.submit(job, own)))

    def _finish(self, leave: int = 0) -> None:
        while len(self._jobs) > leave:
            own, job = self._jobs.popleft()
            job.result()
            self.dropped.update(own.dropped)
            for table, batches in own._batches.items():
                self._batches[table] += batches[1:]

    def add(self, table: str, rows: pl.DataFrame) -> None:
        self._batches[table].append(conform(table, rows))

    def add_posts(self, rows: pl.DataFrame, text: pl.Expr | None = None) -> None:
        """Add rows of the posts table, tokenising `text`: by default their title and `body`."""
        texts = rows.select(post_text() if text is None else text).to_series()
        words = to_words(texts)
        has_text = pl.col("body").is_not_null() | (words.list.len() > 0)
        length = pl.when(has_text).then(words.list.n_unique())
        self.add("posts", rows.with_columns(words=words, length=length, thanks=gives_thanks(texts)))

    def records(self) -> Records:
        self._finish()
        self._pool.shutdown()
        tables = {}
        for table in SCHEMAS:
            # A column at a time, so that the table is never in memory twice.
            columns = pl.concat(self._batches.pop(table)).get_columns()
            tables[table] = pl.DataFrame([columns.pop(0).rechunk() for _ in SCHEMAS[table]]).lazy()
        return Records(tables, self.dropped)


def post_text() -> pl.Expr:
    """Title and body as HTML. A title is plain text, so its <T> must not be taken for a tag."""
    title = pl.col("title").str.replace_all("[<>]", " ")
    return pl.concat_str(title, "body", separator="\n", ignore_nulls=True)
