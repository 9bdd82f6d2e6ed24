"""Names that are also what a community talks about, such as that of a member called docker.

Erasing those from others' words would erase the subject, and would hide nothing.
"""

from collections import defaultdict

import polars as pl

from trustprop.data.identity.marks import TOKEN, Erased, folded, mark
from trustprop.data.records import Records

# A word is no name if it is in this many threads that the person took no part in.
_IN_TITLES = 3
_BEFORE_THEY_CAME = 3
_AT_ANY_TIME = 20


def subjects_among(names: set[str], records: Records, is_theirs: pl.Expr) -> set[str]:
    """Those of these marks that others clearly use for something other than the person.

    That is a name which is also a whole label. Or it is one word that others ask about in titles,
    and use in more threads than the person took part in. `is_theirs` tells their posts.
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
    threads, earlier, in_title = defaultdict(set), defaultdict(set), defaultdict(set)
    rows = suspects.select("thread", "created", "title", words).collect()
    for place, created, title, text in rows.rows():
        for start, end in sought.names_in(text):
            threads[name := mark(found := " ".join(text[start:end]))].add(place)
            if came and created and created < came:
                earlier[name].add(place)
            if found in TOKEN.findall(folded(title or "")):
                in_title[name].add(place)
    common = {
        name
        for name in in_title
        if len(in_title[name]) >= _IN_TITLES
        and len(threads[name]) >= len(own)
        and (len(earlier[name]) >= _BEFORE_THEY_CAME or len(threads[name]) >= _AT_ANY_TIME)
    }
    return common | (threads.keys() & _labels(records))


def _labels(records: Records) -> set[str]:
    tags = records.posts.select(name=pl.col("tags").explode().unique())
    labels = pl.concat([tags, records.categories.select("name")]).drop_nulls().collect()
    return {mark(" ".join(TOKEN.findall(folded(label)))) for label in labels["name"]}
