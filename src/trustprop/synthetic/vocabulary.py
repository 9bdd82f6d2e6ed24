"""Generated names for topics, words and people."""

import numpy as np
import polars as pl

from trustprop.base.arrays import Ints

_THEMES = {
    "bread": "dough flour yeast crust oven starter knead loaf proof gluten crumb rye",
    "gardening": "soil compost seedling prune mulch root tomato weed frost shade bulb hedge",
    "cycling": "chain brake tyre gear saddle spoke frame pedal puncture rim crank helmet",
    "astronomy": "telescope orbit nebula eyepiece planet comet galaxy mount lunar star eclipse sky",
    "woodwork": "chisel plane oak joint grain dovetail clamp glue saw veneer lathe timber",
    "chess": "opening endgame pawn bishop gambit rook castle tactic knight queen tempo mate",
    "pottery": "clay glaze kiln wheel slip firing bisque stoneware trim mould crack porcelain",
    "sailing": "keel jib mast tack anchor rudder tide halyard hull reef wind harbour",
}
_COMMON = "problem help good time better start try work idea first new small"
_COLOURS = "amber ashen azure coral hazel indigo ivory jade olive russet sable silver"
_ANIMALS = "badger crane falcon heron lynx marten newt otter plover stoat vole wren"
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_SYLLABLES_A_WORD = 4  # gives 24 million distinct words
_NAME_STRIDE = 37  # coprime to the 144 pairs, so all are used and neighbours differ

TOPIC_WORDS = 60
COMMON_WORDS = 20_000


def topic_names(count: int) -> pl.Series:
    names = [*_THEMES, *(f"topic-{number + 1}" for number in range(len(_THEMES), count))]
    return pl.Series("topic", names[:count])


def vocabulary(topics: int) -> pl.Series:
    """COMMON_WORDS words that all topics use, and then TOPIC_WORDS for each; commonest first."""
    words = _nonsense(np.arange(COMMON_WORDS + topics * TOPIC_WORDS))
    themes = [_COMMON, *_THEMES.values()][: topics + 1]
    for start, theme in zip(
        [0, *range(COMMON_WORDS, len(words), TOPIC_WORDS)], themes, strict=False
    ):
        real = theme.split()
        words.scatter(range(start, start + len(real)), real)
    return words


def handles(count: int) -> pl.Series:
    """Distinct names that are clearly made up."""
    pairs = [f"{colour}-{animal}" for colour in _COLOURS.split() for animal in _ANIMALS.split()]
    numbers = np.arange(count)
    stems = pl.Series("name", pairs).gather(numbers * _NAME_STRIDE % len(pairs))
    return stems + "-" + pl.Series(numbers + 1).cast(pl.String)


def _nonsense(numbers: Ints) -> pl.Series:
    syllables, base = pl.Series(_SYLLABLES), len(_SYLLABLES)
    parts = [syllables.gather(numbers // base**place % base) for place in range(_SYLLABLES_A_WORD)]
    return pl.select(pl.concat_str(parts)).to_series()
