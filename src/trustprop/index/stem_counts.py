"""Words as stems, so that "shader" finds "shaders", and how often posts use each stem."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import Ints, starts_of
from trustprop.index.corpus import Corpus
from trustprop.model.dataset import Dataset

TITLE_REPEATS = 2  # how many more times a question's title and tags count

Counted = tuple[sparse.csr_array, sparse.csr_array]
"""Posts × stems: the counts in each whole post, and those in its heading."""

_PLURAL_ACRONYM = "^([b-df-hj-np-tv-z]{2,}[b-df-hj-np-rt-z])s$"  # DSLs, GPUs: Snowball keeps the s

# Choose the stemmer by a word's script. Latin script gets the English one, which also removes the
# plural -s of French, Spanish and Portuguese.
_LANGUAGES = {
    "Latin": "english",
    "Cyrillic": "russian",
    "Greek": "greek",
    "Arabic": "arabic",
    "Devanagari": "hindi",
    "Tamil": "tamil",
}


def stems_of(vocabulary: pl.Series) -> pl.Series:
    """The stem of each distinct word, without accents on Latin letters."""
    import Stemmer

    unusual = (vocabulary.str.len_bytes() != vocabulary.str.len_chars()).arg_true()
    bare = vocabulary.gather(unusual).str.normalize("NFD")
    bare = bare.str.replace_all(r"(\p{Latin})\p{M}+", "$1").str.normalize("NFC")
    stems = vocabulary.rename("stem").scatter(unusual, bare)
    for script, language in _LANGUAGES.items():
        if len(rows := stems.str.contains(rf"^\p{{{script}}}").arg_true()):
            stemmer = Stemmer.Stemmer(language, maxCacheSize=0)
            stems = stems.scatter(rows, stemmer.stemWords(stems.gather(rows).to_list()))
    return stems.str.replace(_PLURAL_ACRONYM, "$1")


def stem_numbers(stems: pl.Series, known: pl.Series) -> Ints:
    """Each stem's row in the sorted `known`, or −1."""
    if known.is_empty():
        return np.full(len(stems), -1)
    found = known.search_sorted(stems).clip(0, len(known) - 1)
    return np.where(known.gather(found) == stems, found.to_numpy().astype(np.int64), -1)


def to_stems(numbers: Ints, stems: int) -> sparse.csr_array:
    """Words × stems, with a 1 for each word that has a number."""
    words = np.flatnonzero(numbers >= 0)
    cells = (np.ones(len(words), np.float32), (words, numbers[words]))
    return sparse.csr_array(cells, (len(numbers), stems))


@dataclass(frozen=True)
class StemCounter:
    """Counts the stems in posts. `texts` holds the corpus of bodies and the corpus of headings;
    `to_stems` holds a words × stems matrix for each of the two."""

    texts: tuple[Corpus, ...]
    stems: pl.Series
    to_stems: list[sparse.csr_array]

    @classmethod
    def of(cls, corpus: Corpus, headings: Corpus) -> Self:
        own = [stems_of(each.vocabulary) for each in (corpus, headings)]
        stems = pl.concat(own).unique().sort()
        matrices = [to_stems(stem_numbers(some, stems), len(stems)) for some in own]
        return cls((corpus, headings), stems, matrices)

    def __call__(self, posts: Ints) -> Counted:
        body, heading = (
            text.tokens(posts) @ matrix
            for text, matrix in zip(self.texts, self.to_stems, strict=True)
        )
        whole = (body + TITLE_REPEATS * heading).tocsc().tocsr()  # quicker than sorting each row
        return whole, heading


def headings_of(dataset: Dataset, posts: pl.DataFrame) -> Corpus:
    """The words of each post's title and tags. An answer has none."""
    is_question = ~posts["is_answer"]
    records = posts["record"].filter(is_question)
    # The placeholder for an e-mail address is no word of the title.
    titles = dataset.recorded("title", records).str.replace_all(r"[<>]|\[address\]", " ")
    tags = dataset.recorded("tags", records).list.join(" ")
    texts = pl.select(pl.concat_str(titles, tags, separator=" ", ignore_nulls=True)).to_series()
    asked, lengths = Corpus.of_texts(texts), np.zeros(posts.height, np.int64)
    lengths[is_question.to_numpy()] = asked.lengths
    return replace(asked, starts=starts_of(lengths))
