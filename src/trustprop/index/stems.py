"""Words to stems, so that "shader" finds "shaders" and "brewed" finds "brewing"."""

import polars as pl

# A word's script tells its language well enough. Latin goes by English, whose plural -s it shares
# with French, Spanish and Portuguese.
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

    bare = vocabulary.str.normalize("NFD").str.replace_all(r"(\p{Latin})\p{M}+", "$1")
    stems = bare.str.normalize("NFC").rename("stem")
    for script, language in _LANGUAGES.items():
        if len(rows := stems.str.contains(rf"^\p{{{script}}}").arg_true()):
            stemmer = Stemmer.Stemmer(language, maxCacheSize=0)
            stems = stems.scatter(rows, stemmer.stemWords(stems.gather(rows).to_list()))
    return stems
