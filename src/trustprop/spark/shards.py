"""How rows are divided into shards. That follows from the data alone, never from the cluster."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import polars as pl

SHARD = "#shard"
"""The column that says which shard a row goes to."""

_SAMPLED_PER_SHARD = 100  # keys; shards then differ in size by about a tenth
_LENGTH_DIGITS = 9  # more than the length of any id needs


@dataclass(frozen=True)
class Sizes:
    """The most that one task is given: bytes of a file, posts, or other rows."""

    piece: int = 32 << 20
    posts: int = 100_000
    rows: int = 1_000_000


SIZES = Sizes()


def post_key(id_column: str = "id") -> pl.Expr:
    """A text key in the records' order: by origin, then the id's length, then the id."""
    name = pl.col(id_column)
    place = pl.concat_str(name.str.len_bytes().cast(pl.String).str.zfill(_LENGTH_DIGITS), name)
    return pl.concat_str("origin", place, separator="\0")


def pair_key() -> pl.Expr:
    return pl.concat_str("giver", "taker", separator="\0")


def sampled(rows: pl.DataFrame, key: pl.Expr, size: int) -> pl.Series:
    """A sample of keys for choosing `Ranges` of this size. It does not depend on row order."""
    keys = rows.select(key=key).to_series()
    return keys.filter(keys.hash() % max(size // _SAMPLED_PER_SHARD, 1) == 0).unique()


@dataclass(frozen=True)
class Ranges:
    """Shards that hold runs of keys. Each of `cuts` is the first key of a shard."""

    cuts: pl.Series

    @classmethod
    def of(cls, samples: Iterable[pl.Series], size: int) -> Self:
        keys, each = pl.concat(samples).unique().sort(), min(size, _SAMPLED_PER_SHARD)
        return cls(keys.gather_every(each, each))

    def __len__(self) -> int:
        return len(self.cuts) + 1

    def addressed(self, rows: pl.DataFrame, key: pl.Expr) -> pl.DataFrame:
        """The rows, each with the SHARD of its key."""
        keys = rows.select(key).to_series()
        return rows.with_columns(self.cuts.search_sorted(keys, "right").alias(SHARD))


def scattered(rows: pl.DataFrame, key: str | pl.Expr, shards: int) -> pl.DataFrame:
    """Add a SHARD column that sends rows with the same key to the same shard."""
    return rows.with_columns(
        ((pl.col(key) if isinstance(key, str) else key).hash() % shards).alias(SHARD)
    )
