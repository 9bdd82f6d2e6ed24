"""Which words of a quotation match what was asked."""

import re
from collections.abc import Sequence

import polars as pl

from trustprop.index.terms import stems_in

_WORD = re.compile(r"([^\W_]+)")


def marked(texts: Sequence[str], asked: str) -> list[list[tuple[str, bool]]]:
    """Each text in pieces, and whether each is a word with the stem of one that was `asked`."""
    cut = [_WORD.split(text) for text in texts]
    words = sorted({word for pieces in cut for word in pieces[1::2]})
    wanted, *stems = stems_in(pl.Series([asked, *words], dtype=pl.String))
    matching = {word for word, own in zip(words, stems, strict=True) if {*own} & {*wanted}}
    return [[(piece, piece in matching) for piece in pieces if piece] for pieces in cut]
