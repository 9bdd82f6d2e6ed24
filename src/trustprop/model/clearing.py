"""Taking the names of erased people out of text."""

import re

import polars as pl

from trustprop.base.words import UNSPACED, to_words
from trustprop.model.marks import TOKEN, Erased, folded
from trustprop.model.on_disk import TEXT_GROUP

IN_PLACE_OF_NAME = "[name]"

_LONGEST_UNSPACED = 20  # characters of a name in a script without spaces


def without_names(texts: pl.Series, erased: Erased) -> pl.Series:
    """The texts with a placeholder for each erased name."""

    def cleared(text: str) -> str:
        tokens = list(TOKEN.finditer(text))
        done = 0
        pieces = []
        mentions = [n for n, token in enumerate(tokens) if text.endswith("@", 0, token.start())]
        for start, end in erased.names_in([folded(token[0]) for token in tokens], mentions):
            if text[tokens[start].start() - 1 : tokens[end - 1].end() + 1] == IN_PLACE_OF_NAME:
                continue
            if tokens[start].start() >= done:
                pieces += [text[done : tokens[start].start()], IN_PLACE_OF_NAME]
            done = max(done, tokens[end - 1].end())
        return "".join([*pieces, text[done:]])

    if len(texts) > TEXT_GROUP:  # tokens take several times the memory of their text
        groups = texts.to_frame().iter_slices(TEXT_GROUP)
        return pl.concat(without_names(group.to_series(), erased) for group in groups)
    # Splitting at spaces is quick, and then each distinct piece is tokenised only once.
    pieces = texts.str.split(" ")
    distinct = pieces.explode().unique()
    tokens = distinct.str.normalize("NFKC").str.to_lowercase().str.extract_all(TOKEN.pattern)
    rows = _rows_with(pieces, distinct.gather(_suspects(tokens, erased)).to_list())
    texts = texts.clone().scatter(rows, [cleared(text) for text in texts.gather(rows)])
    rows = texts.str.contains(UNSPACED).arg_true()
    return texts.scatter(rows, _without_unspaced_names(texts.gather(rows), erased))


def _without_unspaced_names(texts: pl.Series, erased: Erased) -> pl.Series:
    """Replace names in unspaced scripts such as Chinese, by trying substrings of each token."""
    if not (firsts := erased.first_words(to_words(texts).explode())):
        return texts
    start = re.compile(rf"(?i)(?=((?:{'|'.join(firsts)})\w{{0,{_LONGEST_UNSPACED}}}))")
    pieces = {
        run[:n] for text in texts for run in start.findall(text) for n in range(2, len(run) + 1)
    }
    names = [piece for piece in pieces - {"name"} if any(erased.names_in([folded(piece)]))]
    for name in sorted(names, key=lambda name: (-len(name), name)):
        pattern = rf"(?-u:\b){name}(?-u:\b)" if name.isascii() else name
        texts = texts.str.replace_all(pattern, IN_PLACE_OF_NAME)
    return texts


def lists_without_names(posts: pl.Series, erased: Erased) -> pl.Series:
    tags = posts.explode(empty_as_null=False).drop_nulls().unique()
    cleared = without_names(tags, erased)
    if cleared.equals(tags):
        return posts
    return posts.list.eval(pl.element().replace(tags, cleared).unique(maintain_order=True))


def words_without_names(posts: pl.Series, erased: Erased) -> pl.Series:
    rows, cleared = _suspects(posts, erased), []
    for words in posts.gather(rows).to_list():
        while names := {n for start, end in erased.names_in(words) for n in range(start, end)}:
            words = [word for place, word in enumerate(words) if place not in names]
        cleared.append(words)
    order = pl.int_range(len(posts), eager=True)
    order = order.scatter(rows, pl.int_range(len(posts), len(posts) + len(rows), eager=True))
    replacements = pl.Series(posts.name, cleared, pl.List(pl.String)).cast(posts.dtype)
    return pl.concat([posts, replacements]).gather(order) if cleared else posts


def _suspects(texts: pl.Series, erased: Erased) -> pl.Series:
    """The rows of these lists of words that hold the first word of an erased name."""
    return _rows_with(texts, erased.first_words(texts.explode()))


def _rows_with(lists: pl.Series, wanted: list[str]) -> pl.Series:
    return lists.list.eval(pl.element().is_in(wanted)).list.any().arg_true()
