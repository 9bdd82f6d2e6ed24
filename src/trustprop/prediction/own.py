"""A model of ratings that a user wrote, which takes frames of ids in place of numbered arrays."""

import inspect
from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl

from trustprop.base.arrays import Floats, Ints
from trustprop.base.errors import InputError, quoted
from trustprop.base.fitted import ModelCache
from trustprop.prediction.model import (
    NORMAL_QUANTILE,
    Basis,
    Prediction,
    Predictor,
    Term,
    normal_prediction,
)
from trustprop.prediction.ratings import Ratings, pair_draws

_HELD_OUT = 0.2  # of the pairs, whose errors give the intervals
_COLUMNS = ("trust", "low", "high", "level", "distrust")


class Model:
    """Subclass this for a model of your own, and pass it as `model=`. Each fit uses a copy."""

    def fit(self, ratings: pl.DataFrame) -> object:
        """Learn from the known ratings: `rater`, `ratee`, `rating` and `time`."""

    def score(self, pairs: pl.DataFrame) -> Any:
        """The expected rating for each row of `rater` and `ratee`, in order. Or a frame with those
        as `trust`, and any of `low`, `high`, `level` and `distrust`."""
        raise InputError("This model has no `score(pairs)`.")

    def explain(self, rater: str, ratee: str) -> Mapping[str, float]:
        """Named amounts that add up to the pair's expected rating."""
        raise InputError(
            "This model cannot explain. Make it a subclass of `trustprop.Model` with an"
            " `explain(rater, ratee)` that returns named amounts."
        )


OwnModel = Model | type[Model] | Callable[[pl.DataFrame, pl.DataFrame], Any]


class _Function(Model):
    def __init__(self, function: Callable[[pl.DataFrame, pl.DataFrame], Any]) -> None:
        self._function = function

    def __deepcopy__(self, memo: Any) -> Self:
        """Share the function, since deep-copying a bound method would copy its whole object."""
        return type(self)(self._function)

    def fit(self, ratings: pl.DataFrame) -> None:
        self._ratings = ratings

    def score(self, pairs: pl.DataFrame) -> Any:
        return self._function(self._ratings, pairs)


def as_model(own: OwnModel) -> Model:
    """The user's model as a `Model`, checked as far as is possible without running it."""
    try:
        if isinstance(own, type) and issubclass(own, Model):
            own = own()
        if not isinstance(own, Model):
            if not callable(own):
                raise TypeError(f"{quoted(own)} is not callable")
            inspect.signature(own).bind("ratings", "pairs")
            return _Function(own)
        inspect.signature(own.fit).bind("ratings")
        inspect.signature(own.score).bind("pairs")
        inspect.signature(own.explain).bind("rater", "ratee")
        return deepcopy(own)
    except (TypeError, ValueError) as error:
        raise InputError(
            "`model=` takes a name, a function of `(ratings, pairs)`, or a `trustprop.Model` with"
            f" `fit(ratings)` and `score(pairs)` that can be copied; but: {error}."
        ) from error


class Adapted(Predictor):
    """A user's model, made to answer as the built-in ones do."""

    def __init__(self, seed: int, own: Model) -> None:
        self.seed, self._unfitted = seed, own

    def fit(self, ratings: Ratings, cache: ModelCache | None = None) -> Self:
        self._ratings, self._own = ratings[ratings.known], deepcopy(self._unfitted)
        self._own.fit(self._ratings.frame())
        return self

    def score(self, rater: Ints, ratee: Ints) -> Prediction:
        return self.score_ids(self._pairs(rater, ratee))

    def score_ids(self, pairs: pl.DataFrame) -> Prediction:
        """Predict for pairs of ids. Columns that the model omits are derived from normal errors."""
        found, scale = self._columns(pairs), self._ratings.scale
        if {"low", "high"} <= found.keys():
            variance = ((found["high"] - found["low"]) / (2 * NORMAL_QUANTILE)) ** 2
        else:
            variance = np.full(pairs.height, self._variance)
        basis = np.full(pairs.height, Basis.NOTHING)
        given: Any = {name: c if name == "distrust" else scale.clip(c) for name, c in found.items()}
        whole = replace(normal_prediction(scale, found["trust"], variance, basis), **given)
        if (whole.low > whole.high).any() or (np.abs(whole.distrust - 0.5) > 0.5).any():
            raise InputError("The model must give `low` ≤ `high`, and a `distrust` from 0 to 1.")
        return whole

    def explain(self, rater: int, ratee: int) -> list[Term]:
        pair = self._pairs(np.array([rater]), np.array([ratee]))
        parts, (trust,) = self._own.explain(*pair.row(0)), self._columns(pair)["trust"]
        try:
            terms = [Term(str(name), float(amount)) for name, amount in parts.items()]
        except (AttributeError, TypeError, ValueError):
            raise InputError("The model's `explain` must return a dict of numbers.") from None
        if not np.isclose(total := sum(term.amount for term in terms), trust, atol=1e-6):
            raise InputError(f"The model's parts add up to {total:g}, but it predicts {trust:g}.")
        return terms

    @cached_property
    def _variance(self) -> float:
        """The mean squared error of a second fit, on pairs that are held out of it."""
        ratings = self._ratings
        held = pair_draws(ratings.rater, ratings.ratee, self.seed) < _HELD_OUT
        if held.all() or not held.any():
            return ratings.scale.spread**2
        trial = Adapted(self.seed, self._unfitted).fit(ratings[~held])
        trust = trial._columns(self._pairs(ratings.rater[held], ratings.ratee[held]))["trust"]
        return float(np.mean((ratings.scale.clip(trust) - ratings.given[held]) ** 2))

    def _pairs(self, rater: Ints, ratee: Ints) -> pl.DataFrame:
        ids = self._ratings.ids
        return pl.DataFrame({"rater": ids.gather(rater), "ratee": ids.gather(ratee)})

    def _columns(self, pairs: pl.DataFrame) -> dict[str, Floats]:
        """What the model says of these pairs, checked."""
        answer = self._own.score(pairs)
        try:
            names = [name for name in _COLUMNS if name in getattr(answer, "columns", ())]
            columns = {name: answer[name] for name in names} or {"trust": answer}
            found = {name: np.asarray(values, float) for name, values in columns.items()}
        except (TypeError, ValueError):
            found = {}
        if "trust" not in found or any(c.shape != (pairs.height,) for c in found.values()):
            raise InputError(
                f"The model must return a number for each pair ({pairs.height:,} here), or a frame"
                f" with those as `trust`; not {quoted(answer)}."
            )
        # A join may reorder rows, and nothing else would show it.
        if names and any(list(answer[c]) != list(pairs[c]) for c in answer.columns if c in pairs):
            raise InputError("The model must return the pairs in the order that it was given.")
        for name, values in found.items():
            if len(bad := np.flatnonzero(~np.isfinite(values))):
                rater, ratee = map(quoted, pairs.row(int(bad[0])))
                raise InputError(
                    f"The model's `{name}` is {values[bad[0]]} for {rater} rating {ratee}. It must"
                    " answer every pair, even of people who are in none of its ratings."
                )
        return found
