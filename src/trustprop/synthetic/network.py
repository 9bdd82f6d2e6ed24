"""A generated rating network, shaped like CouchSurfing's in the 2012 paper."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from trustprop.base.errors import InputError

_START = 1_104_537_600  # 2005-01-01 in Unix time
_DAY = 86_400  # seconds
_SECONDS = 6 * 365 * _DAY

# Who rates whom.
_RATINGS_A_PERSON = 7
_ACTIVITY_TAIL = 2  # the Pareto index: a few people have many ties
_LEAST_ACTIVITY = 0.5  # so that anyone may have a tie
_RETURNED_PART = 0.9  # the share of ties that are rated both ways
_CIRCLE = 8  # people in a circle of friends
_LOCAL_PART = 0.86  # the share of ties within a circle; it gives about two triads a rating
_DRAWS_A_TIE = 4  # spare draws, since repeats and ties to oneself are dropped
_COUNTRIES = list("ABCDE")

# The ratings' values. Each spread is a standard deviation, in points of the scale.
_UNKNOWN, _LOWEST, _HIGHEST = 1, 2, 6
_UNKNOWN_PART = 0.06  # the share of ratings that say "I can't tell"
_MEAN_RATING = 4.45
_GENEROSITY_SPREAD = 0.45
_WORTH_SPREAD = 0.3
_DISCERNMENT_SPREAD = 0.4  # discernment is a factor around 1
_BOND_SPREAD = 0.5
_NOISE_SPREAD = 0.4
_SAME_COUNTRY_BONUS = 0.4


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
    ratee's trustworthiness, plus the bond between the two, which is stronger within a country.
    """
    people = max(ratings // _RATINGS_A_PERSON, 3) if people is None else people
    if ratings < 2 or people < 3:
        raise InputError("A network needs at least 2 ratings and 3 people.")
    random = np.random.default_rng(seed)
    activity = np.minimum(random.pareto(_ACTIVITY_TAIL, people) + _LEAST_ACTIVITY, people**0.5)
    wanted = max(round(ratings / (1 + _RETURNED_PART)), 1)
    one, far = random.choice(people, (2, _DRAWS_A_TIE * wanted), p=activity / activity.sum())
    near = (one // _CIRCLE * _CIRCLE + random.integers(_CIRCLE, size=len(one))) % people
    other = np.where(random.random(len(one)) < _LOCAL_PART, near, far)
    ties = pl.DataFrame({"low": np.minimum(one, other), "high": np.maximum(one, other)})
    first = ties.select(pl.struct(pl.all()).is_first_distinct()).to_series().to_numpy()
    kept = np.flatnonzero(first & (one != other))[:wanted]
    one, other = one[kept], other[kept]

    country = random.integers(len(_COUNTRIES), size=people)
    generosity = random.normal(0, _GENEROSITY_SPREAD, people)
    worth = random.normal(0, _WORTH_SPREAD, people)
    discernment = random.normal(1, _DISCERNMENT_SPREAD, people)
    same_country = (country[one] == country[other]) - 1 / len(_COUNTRIES)  # centred on zero
    bond = random.normal(0, _BOND_SPREAD, len(one)) + _SAME_COUNTRY_BONUS * same_country
    met = _START + random.integers(_SECONDS, size=len(one))
    back = np.flatnonzero(random.random(len(one)) < _RETURNED_PART)
    rater, ratee = np.r_[one, other[back]], np.r_[other, one[back]]
    tie = np.r_[np.arange(len(one)), back]
    felt = _MEAN_RATING + generosity[rater] + discernment[rater] * worth[ratee] + bond[tie]
    noise = random.normal(0, _NOISE_SPREAD, len(tie))
    rating = np.clip(np.rint(felt + noise), _LOWEST, _HIGHEST).astype(np.int8)
    rating[random.random(len(tie)) < _UNKNOWN_PART] = _UNKNOWN
    time = (met[tie] + random.integers(_DAY, size=len(tie))).astype("datetime64[s]")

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
        pl.DataFrame({"person": person, "country": pl.Series(_COUNTRIES).gather(country)}),
    )
