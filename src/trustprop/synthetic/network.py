"""A generated rating network, shaped like CouchSurfing's in the 2012 paper."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from trustprop.base.errors import InputError

_UNKNOWN_PART = 0.06
_RETURNED_PART = 0.9
_LOCAL_PART = 0.86
_CIRCLE = 8
_SECONDS = 6 * 365 * 86_400


@dataclass(frozen=True)
class GeneratedNetwork:
    """ratings: `rater`, `ratee`, `rating` and `time`. A rating is 2 to 6, or 1 for "I can't tell".
    planted: each `person`'s `generosity`, `discernment` and `trustworthiness`.
    people: each `person`'s `country`, as a table for `people=`.
    """

    ratings: pl.DataFrame
    planted: pl.DataFrame
    people: pl.DataFrame


def generate_ratings(
    ratings: int = 20_000, *, people: int | None = None, seed: int = 0
) -> GeneratedNetwork:
    """Generate about this many ratings. By default there is a person for every seven.

    Most ties are within circles of eight friends, which gives about two triads a rating, and most
    are rated both ways. A rating is the rater's generosity, plus their discernment times the
    ratee's trustworthiness, plus what the two feel for each other, which is more within a country.
    """
    people = max(ratings // 7, 3) if people is None else people
    if ratings < 2 or people < 3:
        raise InputError("A network needs at least 2 ratings and 3 people.")
    random = np.random.default_rng(seed)
    activity = np.minimum(random.pareto(2, people) + 0.5, people**0.5)
    wanted = max(round(ratings / (1 + _RETURNED_PART)), 1)
    one, far = random.choice(people, (2, 4 * wanted), p=activity / activity.sum())
    near = (one // _CIRCLE * _CIRCLE + random.integers(_CIRCLE, size=len(one))) % people
    other = np.where(random.random(len(one)) < _LOCAL_PART, near, far)
    ties = pl.DataFrame({"low": np.minimum(one, other), "high": np.maximum(one, other)})
    first = ties.select(pl.struct(pl.all()).is_first_distinct()).to_series().to_numpy()
    kept = np.flatnonzero(first & (one != other))[:wanted]
    one, other = one[kept], other[kept]

    country = random.integers(5, size=people)
    generosity, worth = random.normal(0, 0.45, people), random.normal(0, 0.3, people)
    discernment = random.normal(1, 0.4, people)
    bond = random.normal(0, 0.5, len(one)) + 0.4 * ((country[one] == country[other]) - 0.2)
    met = 1_104_537_600 + random.integers(_SECONDS, size=len(one))
    back = np.flatnonzero(random.random(len(one)) < _RETURNED_PART)
    rater, ratee, tie = (
        np.r_[one, other[back]],
        np.r_[other, one[back]],
        np.r_[np.arange(len(one)), back],
    )
    felt = 4.45 + generosity[rater] + discernment[rater] * worth[ratee] + bond[tie]
    rating = np.clip(np.rint(felt + random.normal(0, 0.4, len(tie))), 2, 6).astype(np.int8)
    rating[random.random(len(tie)) < _UNKNOWN_PART] = 1
    time = (met[tie] + random.integers(86_400, size=len(tie))).astype("datetime64[s]")

    person = pl.Series("person", np.arange(1, people + 1)).cast(pl.String)
    table = {
        "rater": rater + 1,
        "ratee": ratee + 1,
        "rating": rating,
        "time": time.astype("datetime64[ms]"),
    }
    planted = {"generosity": generosity, "discernment": discernment, "trustworthiness": worth}
    return GeneratedNetwork(
        pl.DataFrame(table),
        pl.DataFrame({"person": person, **planted}),
        pl.DataFrame({"person": person, "country": pl.Series(list("ABCDE")).gather(country)}),
    )
