"""What the comments above an edge list declare, as in KONECT's and SNAP's files."""

import re
from dataclasses import dataclass
from typing import Self

import polars as pl

from trustprop.base.errors import InputError
from trustprop.sources.tables.ratings import both_ways, ratings_of
from trustprop.sources.tables.table import Table

COMMENTS = r"(?:[ \t]*(?:[#%].*)?\n)*"

_KONECT = r"(?m)^%\s*(sym|asym|bip)\b[ \t]*(\w*)"
# At a comment's start, as in "# Undirected graph: ..." or "# type: bipartite".
_IN_WORDS = (
    r"(?m)^[#%]+ *(?:(?:this is )?an? |\w+: *)?((?:(?:undirected|bipartite)\b[ ,]*)+)"
    r"(?![a-z]* *[:=] *(?:false|no|0)\b)(?<![ ,])"
)


@dataclass(frozen=True)
class Declaration:
    """is_dynamic: the third column is +1 where an edge is added, and -1 where it is removed."""

    is_undirected: bool = False
    is_bipartite: bool = False
    is_dynamic: bool = False

    @classmethod
    def of(cls, text: str) -> Self:
        above = re.match(COMMENTS, text)
        comments = above[0].lower() if above else ""
        if konect := re.search(_KONECT, comments):
            return cls(konect[1] == "sym", konect[1] == "bip", konect[2] == "dynamic")
        words = " ".join(re.findall(_IN_WORDS, comments))
        return cls("undirected" in words, "bipartite" in words)

    def ratings_in(self, table: Table) -> pl.DataFrame:
        ratings = ratings_of(table)
        if self.is_dynamic:
            ratings = self._standing(table, ratings)
        return both_ways(ratings, self.is_undirected)

    def _standing(self, table: Table, events: pl.DataFrame) -> pl.DataFrame:
        """The edges added since their last removal: by time, and then by line."""
        table.refuse(
            events["rating"].abs().ne_missing(1),
            "rating",
            "a dynamic network adds an edge with +1 and removes it with -1, but this is {value}.",
        )
        ends = [pl.col("rater"), pl.col("ratee")]
        if self.is_undirected:
            ends = [pl.min_horizontal(ends).alias("one"), pl.max_horizontal(ends).alias("other")]
        events = events.sort("time", maintain_order=True)
        is_undone = (pl.col("rating") < 0).cum_sum(reverse=True).over(ends) > 0
        return table.dropped.keep(events, ~is_undone, "removed edge, or its removal")


def no_people(name: str, reason: str) -> InputError:
    return InputError(
        f"{name} is no network of people: {reason}, so it links two kinds of thing, such as users"
        " and items."
    )
