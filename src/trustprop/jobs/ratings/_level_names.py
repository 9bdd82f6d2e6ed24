"""The names that `levels=` gave to ratings."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from trustprop.jobs.community import Community


def names_by_rating(levels: Mapping[str, float]) -> dict[float, str]:
    """Of two names for one number, the first in the alphabet."""
    return {float(value): name for name, value in sorted(levels.items(), reverse=True)}


def level_names(community: Community, values: pl.Series) -> pl.Series:
    """The name of the level nearest to each value. Null where that level has none."""
    names = names_by_rating(community.settings.levels)
    levels = np.union1d(community.ratings.scale.levels, list(names))
    nearest = np.searchsorted((levels[1:] + levels[:-1]) / 2, values.to_numpy())
    found = pl.Series([names.get(level) for level in levels], dtype=pl.String).gather(nearest)
    return found.set(values.is_null(), None)


def with_name(community: Community, rating: float) -> str:
    """As in "0.9 (Master)"."""
    name = level_names(community, pl.Series([rating])).item()
    return f"{rating:g} ({name})" if name else f"{rating:g}"
