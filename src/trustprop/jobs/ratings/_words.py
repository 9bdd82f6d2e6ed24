"""Someone's ratings, in words."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from trustprop.base.notes import counted, note
from trustprop.jobs.community import Community
from trustprop.ranking.bands import LAST_RATINGS
from trustprop.ranking.network import Network


def names_by_rating(levels: Mapping[str, float]) -> dict[float, str]:
    """Map each rating to its level's name. Of two names, the first in the alphabet wins."""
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


_LEAST_RUN = 3  # fewer ratings of one kind in a row are no pattern


def tell_neutral(network: Network) -> None:
    """A note on how the scale was read, if that was a guess and could have gone another way."""
    given = network.remembered(
        "levels given", lambda: network.dataset.ratings["rating"].drop_nulls().unique().to_numpy()
    )
    if network.settings.neutral is not None or len(given) < 2:
        return
    if (neutral := network.neutral) and given.min() <= neutral:
        note(
            f"Assumed that low ratings are bad: those below {neutral:g} count against a person, and"
            " only those above it are praise.",
            advice="If even the lowest is praise, give `neutral=0`.",
        )
    elif given.min() >= 0:
        note(
            f"Assumed that every rating above {neutral:g} is praise, however low.",
            advice="If some are bad, give the rating that is neither good nor bad as `neutral=`.",
        )


def rating_sentence(levels: Mapping[str, float]) -> pl.Expr:
    """A sentence from the columns `rating` and `time`, using the level's name if it has one."""
    rating = pl.col("rating")
    said = rating.cast(pl.String).str.strip_suffix(".0")
    if names := names_by_rating(levels):
        said = rating.replace_strict(names, default=said, return_dtype=pl.String)
    when = pl.col("time").dt.to_string(" in %B %Y").fill_null("")
    return pl.format("Rated them {}{}.", said, when)


def latest_ratings(received: pl.DataFrame, community: Community) -> str | None:
    """A sentence on how the last of one person's ratings went, if enough have dates."""
    limit = community.network.neutral
    last = _last(received, limit)
    if last.height < _LEAST_RUN:
        return None
    which = f"last {last.height:,} ratings, since {last['time'][0]:%B %Y},"
    rating, low = last["rating"], int((last["rating"] < limit).sum())
    some = f"{low or 'none'} {'were' if low > 1 else 'was'}"
    if (scale := community.ratings.scale).low >= 0 or limit:
        if rating.n_unique() == 1:
            verdict = f"were all {with_name(community, rating[0])}"
        else:
            verdict = f"had a mean of {rating.to_numpy().mean():.3g}"
        verdict += f", where ratings run from {scale.low:g} to {scale.high:g}"
        if low and rating.n_unique() > 1:
            verdict += f", and {some} low"
        return f"Their {which} {verdict}."
    if low == last.height or (rating > 0).all():
        return f"Their {which} were all {'negative' if low else 'positive'}."
    return f"Of their {which} {some} negative."


def left_out(received: pl.DataFrame, community: Community, whose: str) -> str | None:
    """A sentence on the recent ratings that were left out of someone's record.

    received: one person's ratings, each with whether it `counts`.
    whose: words for the raters whose ratings do not count.
    """
    limit, given = community.network.neutral, received.drop_nulls("rating")
    last, ignored = _last(given.filter("counts"), limit), given.filter(~pl.col("counts"))
    if last.height >= _LEAST_RUN:
        ignored = ignored.filter(pl.col("time") >= last["time"][0])
    if ignored.is_empty():
        return None
    kind = "low" if limit else "negative"
    low = int((ignored["rating"] < limit).sum())
    what = counted(ignored.height, f"{kind} rating" if low == ignored.height else "rating")
    if 0 < low < ignored.height:
        what += f", {low:,} of them {kind}"
    if last.height and (latest := ignored.filter(pl.col("time") > last["time"][-1]).height):
        which = "the latest" if latest == 1 else f"the latest {latest:,}"
        what += (
            ", newer than any that counts" if latest == ignored.height else f", including {which}"
        )
    return f"Left out: {what}. Ratings do not count if they come from {whose}."


def _last(received: pl.DataFrame, limit: float) -> pl.DataFrame:
    """The latest streak of ratings below `limit`, or of positive ones on a signed scale, if it is
    long enough to be a pattern. Otherwise the last few ratings."""
    dated = received.drop_nulls(["rating", "time"]).sort("time", "rater")
    if dated.is_empty():
        return dated
    signs = (dated["rating"] - limit).sign()
    run = signs.rle().struct.field("len")[-1]
    is_bad_run = signs[-1] < 0 and run >= _LEAST_RUN
    is_good_run = signs[-1] > 0 and limit == 0 and run > LAST_RATINGS
    return dated.tail(run if is_bad_run or is_good_run else LAST_RATINGS)
