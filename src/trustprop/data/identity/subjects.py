"""Names that are also what a community talks about, such as that of a member called docker.

Erasing those from others' words would erase the subject, and would hide nothing.
"""

from dataclasses import dataclass, field

import polars as pl

from trustprop.data.identity.marks import TOKEN, Erased, folded, mark
from trustprop.data.records import Records

# Threads that have the word, and in which the person took no part.
_IN_TITLES = 3
_BEFORE_THEY_CAME = 3
_MANY, _TIMES_THEIR_OWN = 20, 10


@dataclass
class _Uses:
    """Of one name, outside the person's own threads."""

    word: str
    authors: set[str | None] = field(default_factory=set)
    threads: set[str] = field(default_factory=set)
    titles: set[str] = field(default_factory=set)
    earlier: set[str] = field(default_factory=set)

    def is_common(self, own_threads: int) -> bool:
        """Whether it was asked about before they came, or is used far more than they took part."""
        is_older = len(self.titles) >= _IN_TITLES and len(self.earlier) >= _BEFORE_THEY_CAME
        is_frequent = len(self.threads) >= max(_MANY, _TIMES_THEIR_OWN * own_threads)
        return " " not in self.word and (is_older or is_frequent)


def subjects_among(names: set[str], records: Records, is_theirs: pl.Expr) -> dict[str, str]:
    """Those of these marks that others clearly use for something else, each with its word.

    That is a common word, or a whole label that several people use. `is_theirs` tells their posts.
    """
    thread = pl.concat_str("origin", pl.coalesce("thread", "parent", "id"), separator=" ")
    posts = records.posts.with_columns(thread=thread)
    theirs = posts.filter(is_theirs).select("thread", "created").collect()
    came, own = theirs["created"].min(), theirs["thread"].unique()
    elsewhere = posts.filter(~pl.col("thread").is_in(own.implode()))
    sought, words = Erased(names=frozenset(names)), pl.col("words").cast(pl.List(pl.String))
    vocabulary = elsewhere.select(pl.col("words").explode().unique().cast(pl.String)).collect()
    firsts = [word for word in vocabulary.to_series().drop_nulls() if sought.starts_name(word)]
    suspects = elsewhere.filter(words.list.eval(pl.element().is_in(firsts)).list.any())
    found: dict[str, _Uses] = {}
    rows = suspects.select("thread", "account", "created", "title", words).collect()
    for place, author, created, title, text in rows.rows():
        for start, end in sought.names_in(text):
            word = " ".join(text[start:end])
            uses = found.setdefault(mark(word), _Uses(word))
            uses.authors.add(author)
            uses.threads.add(place)
            if came and created and created < came:
                uses.earlier.add(place)
            if word in TOKEN.findall(folded(title or "")):
                uses.titles.add(place)
    labels = _labels(records)
    return {
        name: uses.word
        for name, uses in found.items()
        if uses.is_common(len(own)) or (name in labels and len(uses.authors) > 1)
    }


def _labels(records: Records) -> set[str]:
    tags = records.posts.select(name=pl.col("tags").explode().unique())
    labels = pl.concat([tags, records.categories.select("name")]).drop_nulls().collect()
    return {mark(" ".join(TOKEN.findall(folded(label)))) for label in labels["name"]}
