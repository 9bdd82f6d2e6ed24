"""The passage of a post that is closest to a subject, to quote as evidence."""

import re
from collections.abc import Mapping, Sequence
from textwrap import wrap

import polars as pl

from trustprop.index.terms import Term, stems_in

LONGEST = 220
"""Characters in a quotation."""

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")
_ASKS = 0.5  # for a passage that asks, since answers often begin by repeating the question
_ENOUGH = 60  # characters; a shorter sentence is read together with the next


def closest_passages(
    texts: pl.Series,
    weights: Sequence[Mapping[str, float]],
    spelt: Mapping[Term, float] | None = None,
) -> pl.Series:
    """From each text, the passage with the largest sum of its `weights`, which are by stem, and of
    the weights of the terms that are `spelt` out. The first wins a tie. Null without a text."""
    cut = [_passages(text or "") for text in texts]
    rows = pl.DataFrame({"quote": cut}, {"quote": pl.List(pl.String)}).with_row_index("text")
    rows = rows.explode("quote", empty_as_null=True)
    scores = [
        sum(weights[text].get(stem, 0) for stem in sorted(set(stems)))
        for text, stems in zip(rows["text"], stems_in(rows["quote"]), strict=True)
    ]
    score = pl.lit(pl.Series(scores, dtype=pl.Float64))
    for term, weight in (spelt or {}).items():
        score += weight * pl.col("quote").str.contains(term.pattern)
    score *= pl.when(pl.col("quote").str.ends_with("?")).then(_ASKS).otherwise(1)
    ranked = rows.sort("text", -score, maintain_order=True)
    return ranked.unique("text", keep="first", maintain_order=True)["quote"]


def _passages(text: str) -> list[str]:
    """Whole sentences where they fit. An ellipsis marks where a long one was cut."""
    passages: list[str] = []
    for sentence in filter(None, map(str.strip, _SENTENCE_END.split(text))):
        if len(sentence) > LONGEST:
            pieces = wrap(sentence, LONGEST - 2)
            passages += "…\n…".join(pieces).split("\n")
        elif passages and len(passages[-1]) < min(_ENOUGH, LONGEST - len(sentence)):
            passages[-1] += f" {sentence}"
        else:
            passages.append(sentence)
    return passages
