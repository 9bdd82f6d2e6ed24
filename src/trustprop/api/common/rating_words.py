"""Someone's ratings, in words."""

from collections.abc import Mapping

import polars as pl

_LAST = 10  # ratings; about what the default ranking listens to
_LEAST_RUN = 3  # fewer ratings of one sign in a row are no story


def rating_sentence(levels: Mapping[str, float]) -> pl.Expr:
    """From the columns `rating` and `time`, with a named level by its name."""
    names = {float(value): name for name, value in reversed(list(levels.items()))}
    rating = pl.col("rating")
    said = rating.cast(pl.String).str.strip_suffix(".0")
    if names:
        said = rating.replace_strict(names, default=said, return_dtype=pl.String)
    when = pl.col("time").dt.to_string(" in %B %Y").fill_null("")
    return pl.format("Rated them {}{}.", said, when)


def latest_ratings(received: pl.DataFrame) -> str | None:
    """A sentence on how the last of one person's ratings went, if enough have dates."""
    dated = received.drop_nulls(["rating", "time"]).sort("time", "rater")
    if dated.height < _LEAST_RUN:
        return None
    signs = dated["rating"].sign()
    run = signs.rle().struct.field("len")[-1]
    is_run = signs[-1] != 0 and run >= (_LEAST_RUN if signs[-1] < 0 else min(_LAST, dated.height))
    last = dated.tail(run if is_run else _LAST)
    which = f"last {last.height:,} ratings, since {last['time'][0]:%B %Y},"
    if is_run:
        return f"Their {which} were all {'negative' if signs[-1] < 0 else 'positive'}."
    negative = int((last["rating"] < 0).sum())
    return f"Of their {which} {negative or 'none'} {'were' if negative > 1 else 'was'} negative."
