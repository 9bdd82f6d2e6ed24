"""What to look for in a typed text: words by their stems, and anything else as it is spelt."""

import re
from dataclasses import dataclass
from typing import Self

import polars as pl

from trustprop.base.errors import InputError
from trustprop.base.stop_words import STOP_WORDS
from trustprop.base.words import to_words
from trustprop.index.stem_counts import stems_of
from trustprop.model.records import TEXTS

_PARTS = re.compile(r'["“„«]([^"“”„«»]+)["“”»]|(\S+)')
_AROUND = re.compile(r"^[^\w.$]+|^\.{2,}|['’]s\W*$|[^\w+#]+$")  # punctuation, and a possessive
_IDENTIFIER = re.compile(r"[^\W_](?:_+|::|[=&])[^\W_]|^[_.$]\w|^\w+(?:\.\w+)+$|\d[/,]\d")
_SIGNED = re.compile(r"<[\w-]+>|[A-Z]\*|\d[\d.]*%")  # <C-w>, A*, 5%
_BETWEEN = re.compile(r"[-/,;:()]+")
_UNINDEXED = re.compile(r"\d[\w.]*|\w+(?:\+\+?|#)\w*|[b-hj-zB-HJ-Z]")  # 2D, 3.2, C++, C#, R
_JOINERS = r"[\s_-]+"
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"  # scripts in which a word may end anywhere
_LONGEST = 1_000  # characters in a phrase


@dataclass(frozen=True)
class Term:
    """typed: as the user wrote it. A word has a `stem`, which the index holds. A phrase, an
    identifier, a number or a name with a symbol has none, and is found by its `pattern`."""

    typed: str
    stem: str | None = None

    @property
    def pattern(self) -> str:
        """In any letter case, in the plural too, and with any of space, _ and - between parts."""
        parts = (
            pl.escape_regex(part)
            for part in re.split(rf"(?<=[^\W_]){_JOINERS}(?=[^\W_])", self.typed)
        )
        start = rf"(?:^|[[^\w'’]{_UNSPACED}])" if self.typed[0].isalnum() else ""
        plural = "s?" if re.search(r"[^\W\d]{3}$", self.typed) else ""
        return rf"(?i){start}{_JOINERS.join(parts)}{plural}(?:[[^\w+#]{_UNSPACED}]|$)"

    @classmethod
    def words_of(cls, text: str) -> list[Self]:
        words = to_words(pl.Series([text])).explode().drop_nulls().cast(pl.String)
        return list(map(cls, words, stems_of(words)))


def parse(text: str) -> tuple[list[Term], list[str]]:
    """The text's distinct terms, and the words that are too common to look for."""
    spelt: list[str] = []
    plain: list[str] = []
    for phrase, chunk in _PARTS.findall(text):
        if len(phrase) > _LONGEST:
            raise InputError(f"A phrase in quotes can have at most {_LONGEST:,} characters.")
        signed = _SIGNED.fullmatch(chunk.strip("(),.;:?!"))
        chunk = signed[0] if signed else _AROUND.sub("", chunk)
        if phrase.strip() or signed or _IDENTIFIER.search(chunk):
            spelt.append(phrase.strip() or chunk)
            continue
        for piece in _BETWEEN.split(chunk):
            (spelt if _UNINDEXED.fullmatch(piece) else plain).append(piece)
    terms = [*(Term(each[:_LONGEST]) for each in spelt), *Term.words_of(" ".join(plain))]
    common = [word for word in plain if word.lower() in (*STOP_WORDS, "a", "i")]
    distinct = {term.stem or term.typed.lower(): term for term in reversed(terms)}
    return list(distinct.values())[::-1], list(dict.fromkeys(common))


def stems_in(texts: pl.Series) -> list[list[str]]:
    words = to_words(texts.str.replace_all(r"[<>]|\[(?:link|address)\]", " ")).cast(TEXTS)
    vocabulary = words.explode(empty_as_null=False).unique()
    stems = dict(zip(vocabulary, stems_of(vocabulary), strict=True))
    return [[stems[word] for word in own] for own in words.to_list()]
