"""A ranking method that the user wrote: a function of `Tables`, or an object with `score`."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np
import polars as pl

from trustprop.base.arrays import NOBODY, Floats, sums
from trustprop.base.errors import InputError, check_choice, quoted
from trustprop.ranking.method import Method, Query, checked_numbers, plain_parts
from trustprop.ranking.network import Network
from trustprop.ranking.subject import Subject


class Tables:
    """What a method of your own is given. People appear by their ids, and are null if unknown.

    subject: the topic or the typed words, or None in `rank`.
    """

    def __init__(self, network: Network, query: Query) -> None:
        self._network, self._query = network, query
        self.subject = query.subject.name or None

    @property
    def people(self) -> pl.DataFrame:
        """`person` and `name`."""
        return self._network.dataset.persons.clone()

    @cached_property
    def posts(self) -> pl.DataFrame:
        """`post` and `thread` (numbers), `is_answer`, `author`, `asker`, `created`, `score`,
        `accepted`, and `weight`: how far the post is on the subject, from 0 to 1."""
        posts = self._with_ids(self._network.dataset.posts, "author", "asker")
        facts = ("thread", "is_answer", "author", "asker", "created", "score", "accepted")
        weights = self._query.subject.match(self._network).weights
        return posts.select(pl.col("record").alias("post"), *facts, weight=weights)

    @property
    def answers(self) -> pl.DataFrame:
        """The `posts` that are answers by a known author, and have some weight."""
        return self.posts.filter("is_answer", pl.col("weight") > 0).drop_nulls("author")

    @cached_property
    def ratings(self) -> pl.DataFrame:
        """`rater`, `ratee`, `rating`, `time`, and `weight`: the ratee's share of the subject."""
        ratings = self._network.dataset.ratings
        weights = self._query.subject.shares(self._network)[ratings["ratee"]]
        return self._with_ids(ratings, "rater", "ratee").with_columns(weight=weights)

    @cached_property
    def seeds(self) -> dict[str, float]:
        """Where trust starts, with weights that sum to 1. It is empty unless the user gave `from_`
        or `pretrust`, or the method has `seeds`."""
        if (seeds := self._query.seeds) is None:
            return {}
        chosen = np.flatnonzero(seeds)
        return dict(zip(self.people["person"][chosen], seeds[chosen].tolist(), strict=True))

    def posts_with(self, *columns: str) -> pl.DataFrame:
        """`posts` with more columns of the records, such as `text`, `tags`, `paths` or `state`."""
        for name in columns:
            check_choice("columns", name, ("title", "tags", "text", "role", "state", "paths"))
        recorded = self._network.dataset.recorded
        return self.posts.with_columns(recorded(name, self.posts["post"]) for name in columns)

    def _with_ids(self, rows: pl.DataFrame, *columns: str) -> pl.DataFrame:
        people = self._network.dataset.people
        return rows.with_columns(
            people.at(rows[name].to_numpy())["person"].alias(name) for name in columns
        )


class Scorer(Protocol):
    """A method as a class. It may also have `seeds(tables)` and `explain(tables, person)`."""

    def score(self, tables: Tables, /) -> Any: ...


@dataclass(kw_only=True)
class OwnMethod(Method):
    """Runs the user's code, and checks what it returns. Errors within that code pass through."""

    is_thread_safe = False  # nothing is known of the user's code

    code: Any

    def __post_init__(self) -> None:
        if isinstance(self.code, type):
            _check_call(self.code, 0, "Give an instance as `method=`: this class needs arguments.")
            self.code = self.code()
        _check_call(
            self._scorer,
            1,
            "`method=` must be a name, a function of one `Tables`, or an object with such a"
            " `score`. Pass a function of (transition, seeds) through `topic_sensitive`.",
        )

    @classmethod
    def options(cls) -> set[str]:
        return set()

    @property
    def has_seeds(self) -> bool:
        return callable(getattr(self.code, "seeds", None))

    @property
    def _scorer(self) -> Callable[[Tables], Any]:
        return getattr(self.code, "score", self.code)

    def choose_seeds(self, subject: Subject) -> Floats:
        if not self.has_seeds:
            return super().choose_seeds(subject)
        _check_call(self.code.seeds, 1, "The method's `seeds` must take one `Tables`.")
        found = self.code.seeds(Tables(self.network, Query(subject)))
        weights = self._by_person(found, "seed weights")
        if (weights < 0).any():
            raise InputError("The method's seed weights must not be below 0.")
        return weights / (weights.sum() or 1)

    def score(self, query: Query) -> Floats:
        return self._by_person(self._scorer(self._tables(query)), "scores")

    def explain(self, query: Query, person: int) -> pl.DataFrame:
        _check_call(
            explain := getattr(self.code, "explain", None),
            2,
            "This method cannot be explained, since it has no `explain(tables, person)`.",
        )
        assert explain
        parts = explain(self._tables(query), self.network.dataset.persons["person"][person])
        if not isinstance(parts, Mapping):
            raise InputError("The method's `explain` must return a dict from reasons to amounts.")
        amounts = checked_numbers(list(parts.values()), len(parts), "amounts")
        if not np.isclose(amounts.sum(), score := self.score(query)[person], atol=0):
            raise InputError(
                f"The method's reasons add up to {amounts.sum():g}, but its score is {score:g}."
            )
        return plain_parts(("reason", n, str(why)) for why, n in zip(parts, amounts, strict=True))

    def _tables(self, query: Query) -> Tables:
        return Tables(self.network, Query(query.subject, self.seeds(query)))

    def _by_person(self, found: Any, what: str) -> Floats:
        """A number for each person, from an array in the order of `Tables.people`, a table of ids
        and numbers, or a dict or pandas Series by id. Missing people get 0; repeats are summed."""
        if isinstance(found, pl.LazyFrame):
            found = found.collect()
        if hasattr(found, "columns") and hasattr(found, "dtypes"):
            if len(found.columns) != 2:
                raise InputError(f"A table of {what} must have two columns: ids, and numbers.")
            ids, values = (list(found[name]) for name in found.columns)
        elif hasattr(found, "items"):
            ids, values = [key for key, _ in found.items()], [value for _, value in found.items()]
        else:
            return checked_numbers(found, self.network.size, what)
        if not all(each is None or isinstance(each, str) for each in ids):
            raise InputError(f"The method's {what} must be listed under people's ids, as text.")
        names = pl.Series(ids, dtype=pl.String)
        numbers = self.network.dataset.people.numbers(names)
        if len(unknown := names.filter(numbers == NOBODY).drop_nulls()):
            raise InputError(
                f"The method's {what} name {quoted(unknown[0])}, which is nobody's id."
            )
        is_known = numbers != NOBODY  # a null id stands for the unknown authors
        amounts = checked_numbers(values, len(values), what)
        return sums(numbers[is_known], amounts[is_known], self.network.size)


def _check_call(function: Any, arguments: int, message: str) -> None:
    try:
        inspect.signature(function).bind(*[None] * arguments)
    except (TypeError, ValueError):
        raise InputError(message) from None
