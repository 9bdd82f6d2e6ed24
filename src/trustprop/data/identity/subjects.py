"""Names that are also what a community talks about, such as that of a member called docker.

Erasing those from others' words would erase the subject, and would hide nothing.
"""

from collections import defaultdict

import polars as pl

from trustprop.data.identity.marks import TOKEN, Erased, folded, mark
from trustprop.data.records import Records

# Threads that have the word, and in which the person took no part.
_BEFORE_THEY_CAME = 3
_ELSEWHERE = 20  # which must also be ten times their own
_TIMES_THEIR_OWN = 10


def subjects_among(names: set[str], records: Records, is_theirs: pl.Expr) -> set[str]:
    """Those of these marks that others clearly use for something else than the person.

    That is a name which is also a whole label, or one word that was in use before they came, or
    that is mostly used without them. `is_theirs` tells their posts.
    """
    thread = pl.concat_str("origin", pl.coalesce("thread", "parent", "id"), separator=" ")
    posts = records.posts.with_columns(thread=thread, is_theirs=is_theirs.fill_null(False))
    theirs = posts.filter("is_theirs").select("thread", "created").collect()
    came, own_threads = theirs["created"].min(), set(theirs["thread"])
    others, sought = posts.filter(~pl.col("is_theirs")), Erased(names=frozenset(names))
    words = pl.col("words").cast(pl.List(pl.String))
    vocabulary = others.select(pl.col("words").explode().unique().cast(pl.String)).collect()
    firsts = [word for word in vocabulary.to_series().drop_nulls() if sought.starts_name(word)]
    suspects = others.filter(words.list.eval(pl.element().is_in(firsts)).list.any())
    threads, earlier, single = defaultdict(set), defaultdict(set), set()
    for name, created, text in suspects.select("thread", "created", words).collect().rows():
        for start, end in sought.names_in(text):
            threads[found := mark(" ".join(text[start:end]))].add(name)
            if came and created and created < came:
                earlier[found].add(name)
            if end - start == 1:
                single.add(found)
    labels = _labels(records)

    def is_subject(name: str) -> bool:
        elsewhere, own = len(threads[name] - own_threads), len(threads[name] & own_threads)
        if name not in single or not elsewhere:
            return bool(elsewhere) and name in labels
        is_older = len(earlier[name] - own_threads) >= _BEFORE_THEY_CAME
        return name in labels or is_older or elsewhere >= max(_ELSEWHERE, _TIMES_THEIR_OWN * own)

    return set(filter(is_subject, list(threads)))


def _labels(records: Records) -> set[str]:
    tags = records.posts.select(name=pl.col("tags").explode().unique())
    labels = pl.concat([tags, records.categories.select("name")]).drop_nulls().collect()
    return {mark(" ".join(TOKEN.findall(folded(label)))) for label in labels["name"]}
