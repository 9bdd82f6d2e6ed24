"""Names that are also what a community talks about, such as that of a member called docker.

Erasing such a name from others' posts would erase the subject, and would hide nothing.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import polars as pl

from trustprop.model.marks import TOKEN, Erased, folded, mark
from trustprop.model.records import Records

# Thresholds for `is_common`. They count threads that use the word without the person taking part.
_IN_TITLES = 3
_BEFORE_THEY_CAME = 3
_MANY, _TIMES_THEIR_OWN = 20, 10


@dataclass
class _Uses:
    """The uses of one name, outside the threads that its bearer took part in."""

    own_threads: set[str]
    came: datetime | None
    word: str = ""
    authors: set[str | None] = field(default_factory=set)
    threads: set[str] = field(default_factory=set)
    titles: set[str] = field(default_factory=set)
    earlier: set[str] = field(default_factory=set)

    def add(self, word: str, post: dict[str, Any]) -> None:
        if (thread := post["thread"]) in self.own_threads:
            return
        self.word = word
        self.authors.add(post["account"])
        self.threads.add(thread)
        if self.came and post["created"] and post["created"] < self.came:
            self.earlier.add(thread)
        if word in TOKEN.findall(folded(post["title"] or "")):
            self.titles.add(thread)

    def is_common(self) -> bool:
        """Whether the word was a subject before its bearer came, or is in far more threads
        than its bearer took part in."""
        is_older = len(self.titles) >= _IN_TITLES and len(self.earlier) >= _BEFORE_THEY_CAME
        is_frequent = len(self.threads) >= max(_MANY, _TIMES_THEIR_OWN * len(self.own_threads))
        return " " not in self.word and (is_older or is_frequent)


def subjects_among(bearers: Mapping[str, set[str]], records: Records) -> dict[str, str]:
    """The marks of names that others clearly use for something else, each with its word.

    That is a common word, or a whole label that several people use. `bearers` has the accounts
    that go by each mark.
    """
    thread = pl.concat_str("origin", pl.coalesce("thread", "parent", "id"), separator=" ")
    posts = records.posts.with_columns(thread=thread)
    is_theirs = pl.col("account").is_in(set().union(*bearers.values())).fill_null(False)
    theirs = posts.filter(is_theirs).select("account", "thread", "created").collect()
    sought, words = Erased(names=frozenset(bearers)), pl.col("words").cast(pl.List(pl.String))
    vocabulary = posts.select(pl.col("words").explode().unique()).collect()
    firsts = sought.first_words(vocabulary.to_series())
    suspects = posts.filter(words.list.eval(pl.element().is_in(firsts)).list.any())
    found: dict[str, _Uses] = {}
    rows = suspects.select("thread", "account", "created", "title", words).collect()
    for post in rows.iter_rows(named=True):
        for start, end in sought.names_in(post["words"]):
            if (name := mark(word := " ".join(post["words"][start:end]))) not in found:
                own = theirs.filter(pl.col("account").is_in(bearers[name]))
                found[name] = _Uses(set(own["thread"]), own.select(pl.min("created")).item())
            found[name].add(word, post)
    labels = _labels(records)
    return {
        name: uses.word
        for name, uses in found.items()
        if uses.is_common() or (name in labels and len(uses.authors) > 1)
    }


def _labels(records: Records) -> set[str]:
    tags = records.posts.select(name=pl.col("tags").explode().unique())
    labels = pl.concat([tags, records.categories.select("name")]).drop_nulls().collect()
    return {mark(" ".join(TOKEN.findall(folded(label)))) for label in labels["name"]}
