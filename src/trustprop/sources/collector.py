"""Where readers put their rows."""

import html
import re
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any

import polars as pl

from trustprop.base.threads import budget
from trustprop.base.words import gives_thanks, to_words
from trustprop.model.addresses import PLAIN_ADDRESS
from trustprop.model.records import IS_OPENING, LONGEST_TEXT, SCHEMAS, Dropped, Records, conform

READ_COLUMNS: dict[str, Any] = {**SCHEMAS["posts"], "body": pl.String, "words": pl.Null}
"""The schema of the rows that `add_posts` takes, for a reader that makes them from dicts."""

_BATCH = 5_000  # posts tokenised at once, which bounds the memory in use
_JOBS_AT_ONCE = 2  # parsing one batch takes about half as long as tokenising it

# On Discourse, an aside is a quotation or the preview of a link.
_QUOTE_START = r"<(?:blockquote|aside)\b[^<>]*>|\[quote(?:=[^\]\n]*)?\]"
_QUOTE_END = r"</(?:blockquote|aside)>|\[/quote\]"
_DEEPEST_QUOTE = 5
# Only HTML's own tags count as markup, so that vector<int> and <C-x> stay.
_BLOCK_TAGS = "p|br|hr|div|pre|h[1-6]|[oud]l|li|d[td]|table|thead|tbody|tr|details|summary"
_INLINE_TAGS = "a|b|i|s|u|em|strong|code|kbd|tt|span|su[bp]|del|ins|strike|small|big|mark|font"
_EMPTY_TAGS = "img|td|th|svg|use|iframe|video|audio|source|picture|center"
_MARKUP = {
    r'(?s)<!--.*?-->|<script.*?</script>|<style.*?</style>|<div class="meta">.*?</div>': " ",
    r"(?m)^[ \t]*(?:>.*|(?:```|~~~)[\w+#`~-]*[ \t\r]*$|#{2,6} )": "",  # Markdown's blocks
    rf"</?(?:{_BLOCK_TAGS})(?:\s[^<>]*|/)?>": "\n",
    rf"</?(?:{_INLINE_TAGS})(?:\s[^<>]*)?>|`|\[/?(?:code|url|img)(?:=[^\]\n]*)?\]": "",
    rf"</?(?:{_EMPTY_TAGS})(?:\s[^<>]*|/)?>|!\[[^\]\n]*\]\([^)\n]*\)": " ",
    r"\[([^\]\n]*)\]\((?:https?:|mailto:|[/#])[^)\n]*\)": "$1",  # a link keeps its label
    r"(^|\s)\*\*?([^\s*](?:[^*\n]*[^\s*])?)\*\*?(?-u:\B)": "$1$2",  # emphasis
    r"(^|\s)_([^\s_](?:[^_\n]*[^\s_])?)_(?-u:\b)": "$1$2",
}
_ENTITY = re.compile(r"&#?\w{1,8};")  # without the semicolon, &copy or &para may be code
_SPELT_ADDRESS = r"[\w.%+-]+ ?[\[(]at[\])] ?[\w-]+(?:(?:\.| ?[\[(]dot[\])] ?)[\w-]+)+"
_PLACEHOLDERS = {
    r"<https?://[^\s<>]+>|(?:https?://|www\.)[^\s<>]*[^\s<>.,;:!?)\"']": "[link]",
    PLAIN_ADDRESS: "[address]",
    _SPELT_ADDRESS: "[address]",
    r"\s*\n\s*": "\n",
    r"[^\S\n]{2,}|[^\S\n ]": " ",
}


class Collector:
    """Gathers one source's rows. Posts are cleaned as they come, so their markup is not held."""

    def __init__(self, is_in_job: bool = False) -> None:
        self.dropped, self._is_in_job = Dropped(), is_in_job
        self._pool = ThreadPoolExecutor(min(_JOBS_AT_ONCE, budget()))
        self._jobs: deque[tuple[Collector, Future[None]]] = deque()
        self._batches = {table: [pl.DataFrame(schema=schema)] for table, schema in SCHEMAS.items()}

    def meanwhile(self, job: Callable[["Collector"], None]) -> None:
        """Run a job that adds rows on another thread, so that parsing need not wait for it."""
        if self._is_in_job:  # already on a worker thread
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

    def add(self, table: str, rows: pl.DataFrame | list[dict[str, Any]]) -> None:
        frame = pl.DataFrame(rows, SCHEMAS[table]) if isinstance(rows, list) else rows
        self._batches[table].append(conform(table, frame))

    def add_posts(self, rows: pl.DataFrame, tokenised: pl.Expr | None = None) -> None:
        """Add rows of the posts table. Their words come from `tokenised`, by default the title and
        `body`. Their text is the `text` column, or else `body`, with its markup removed."""
        if "title" not in rows:
            rows = rows.with_columns(title=pl.lit(None, pl.String))
        for batch in rows.iter_slices(_BATCH):
            self.meanwhile(partial(Collector._add_batch, rows=batch, tokenised=tokenised))

    def _add_batch(self, rows: pl.DataFrame, tokenised: pl.Expr | None) -> None:
        texts = rows.select(post_text() if tokenised is None else tokenised).to_series()
        words = to_words(texts)
        has_text = pl.col("body").is_not_null() | (words.list.len() > 0)
        length = pl.when(has_text).then(words.list.n_unique())
        rows = rows.with_columns(words=words, length=length, thanks=gives_thanks(texts))
        own = plain_text(rows["text" if "text" in rows else "body"])
        # A picture such as icon@2x.png only looks like an address.
        path = pl.element().str.replace_all(rf"([\w.-]+@\dx\.\w+$)|{PLAIN_ADDRESS}", "$1")
        posts = conform("posts", rows).with_columns(
            pl.col("paths").list.eval(path.unique().sort()),
            text=own,
            thread_kind=pl.when(IS_OPENING).then(pl.col("thread_kind").fill_null("question")),
        )
        self.add("posts", posts)

    def records(self) -> Records:
        self._finish()
        self._pool.shutdown()
        tables = {}
        for table in SCHEMAS:
            # A column at a time, so that the table is never in memory twice.
            columns = pl.concat(self._batches.pop(table)).get_columns()
            tables[table] = pl.DataFrame([columns.pop(0).rechunk() for _ in SCHEMAS[table]]).lazy()
        return Records(tables, self.dropped)


def plain_text(bodies: pl.Series) -> pl.Series:
    """HTML or Markdown without its markup, quotations, links and e-mail addresses."""
    plain = bodies.cast(pl.String).str.replace_all(_QUOTE_START, "\x02")
    plain = plain.str.replace_all(_QUOTE_END, "\x03")
    if plain.str.contains("[\x02\x03]").any():  # a regex cannot match nested tags, so go inside out
        for pattern in [r"\x02[^\x02\x03]*\x03"] * _DEEPEST_QUOTE + [r"(?s)\x02(?:.*\x03)?|\x03"]:
            plain = plain.str.replace_all(pattern, "\n")
    for pattern, replacement in _MARKUP.items():
        plain = plain.str.replace_all(pattern, replacement)
    escaped = plain.str.contains(_ENTITY.pattern).arg_true()
    unescaped = (_ENTITY.sub(lambda m: html.unescape(m[0]), text) for text in plain.gather(escaped))
    plain = plain.scatter(escaped, list(unescaped))
    for pattern, replacement in _PLACEHOLDERS.items():
        plain = plain.str.replace_all(pattern, replacement)
    plain = plain.str.strip_chars().str.head(LONGEST_TEXT + 1)
    # Cut at a word boundary: erasure would not find a name that was cut in half.
    cut = (plain.str.len_chars() > LONGEST_TEXT).arg_true()
    return plain.scatter(cut, plain.gather(cut).str.replace(r"\s\S{0,99}$|.$", ""))


def post_text() -> pl.Expr:
    """Title and body as HTML. A title is plain text, so its <T> must not be taken for a tag."""
    title = pl.col("title").str.replace_all("[<>]", " ")
    return pl.concat_str(title, "body", separator="\n", ignore_nulls=True)
