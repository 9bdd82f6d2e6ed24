"""What every ranking method offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, ClassVar, Self

import numpy as np
import polars as pl

from trustprop.base.arrays import NOBODY, Floats
from trustprop.base.errors import InputError, check_choice, quoted
from trustprop.base.threads import budget, side_by_side
from trustprop.ranking.network import Network
from trustprop.ranking.subject import EVERYTHING, Subject

PARTS = pl.Schema(
    {
        "part": pl.String,
        "giver": pl.Int32,
        "record": pl.UInt32,
        "amount": pl.Float64,
        "detail": pl.String,
        "closeness": pl.Float64,
    }
)
"""An explanation: what happened, who did it, in which post, what that adds to the score, any
sentence that says more, and how surely the post is on the subject."""

_MOST_DAMPING = 0.999  # nearer to 1, a ranking takes tens of thousands of steps


@dataclass(frozen=True)
class Query:
    """`seeds` has a weight for each person and sums to 1. None leaves the choice to the method."""

    subject: Subject = EVERYTHING
    seeds: Floats | None = None


@dataclass(kw_only=True)
class Method(ABC):
    """A way to score everyone. Its fields are its options, under the names that users give.

    seeds_by, seed_count: how to choose seeds where the query has none.
    half_life: the number of days in which evidence fades by half.
    """

    needs_topic: ClassVar[bool] = False
    takes_any_subject: ClassVar[bool] = True  # or else only a topic
    counts_distrust: ClassVar[bool] = False  # whether ratings below the neutral one lower a score
    is_thread_safe: ClassVar[bool] = True

    seeds_by: str | None = None
    seed_count: int | None = None
    half_life: float | None = None
    network: Network = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        if self.seeds_by is not None:
            check_choice("seeds_by", self.seeds_by, ("pagerank", "inverse-pagerank"))
        if self.seed_count is not None and self.seed_count < 1:
            raise InputError("`seed_count=` must be 1 or more.")
        if self.half_life is not None and not self.half_life > 0:
            raise InputError("`half_life=` must be above 0 days.")

    @classmethod
    def options(cls) -> set[str]:
        return {each.name for each in fields(cls) if each.init}

    def using(self, options: Mapping[str, Any]) -> Self:
        """A copy with these options set. Options that the method lacks are ignored."""
        return replace(self, **{name: options[name] for name in options.keys() & self.options()})

    def fit(self, network: Network) -> Self:
        """A copy that scores this network. Work that all queries share belongs here."""
        fitted = replace(self)
        fitted.network = network
        return fitted

    @property
    def has_seeds(self) -> bool:
        return True

    @property
    def seeds_by_topic(self) -> bool:
        """Whether each topic gets seeds of its own."""
        return True

    def seeds(self, query: Query) -> Floats:
        return self.choose_seeds(query.subject) if query.seeds is None else query.seeds

    def choose_seeds(self, subject: Subject) -> Floats:
        """A seed weight for each person. They sum to 1, or to 0 if nobody qualifies."""
        return np.zeros(self.network.size)

    def seed_venues(self) -> pl.DataFrame | None:
        """The `person` and `venue` of each chosen seed, if they are not seeds in every venue."""
        return None

    @abstractmethod
    def score(self, query: Query) -> Floats:
        """A score for each person."""

    def explain(self, query: Query, person: int) -> pl.DataFrame:
        """PARTS whose amounts add up to the person's score."""
        raise InputError("This method cannot be explained.")

    def caveat(self, query: Query) -> str | None:
        """A sentence that says so, if the ranking rests on too little."""
        return None

    def score_all(self, queries: Sequence[Query]) -> Iterator[Floats]:
        """Score the first query alone, to fill the shared caches, then the rest in parallel."""
        yield from map(self.score, queries[:1])
        if len(queries) > 1 and self.is_thread_safe:
            yield from side_by_side("Scoring", self.score, queries[1:], at_once=budget())
        else:
            yield from map(self.score, queries[1:])


def check_damping(damping: float | None) -> None:
    if damping is not None and not 0 <= damping <= _MOST_DAMPING:
        raise InputError(
            f"`damping=` must be from 0 to {_MOST_DAMPING}, not {damping}. At 1, trust never"
            " settles."
        )


def checked_numbers(found: Any, count: int, what: str) -> Floats:
    """What a user's own code returned, as an array of `count` finite numbers."""
    try:
        numbers = np.asarray(found)
    except (TypeError, ValueError):
        numbers = np.asarray(None)
    if numbers.dtype.kind not in "biuf":
        fault = quoted(found)
    elif numbers.shape != (count,):
        fault = f"an array of shape {numbers.shape}"
    elif not np.isfinite(numbers).all():
        fault = "NaN or infinity"
    else:
        return numbers.astype(float)
    raise InputError(f"The method must return {count:,} finite {what}, but it returned {fault}.")


def parts_from(rows: pl.DataFrame, **columns: pl.Expr | str | None) -> pl.DataFrame:
    return (
        rows.with_columns(**{"detail": None, "closeness": 1.0, **columns})
        .select(PARTS.names())
        .cast(PARTS)
    )


def plain_parts(rows: Iterable[tuple[str, float, str | None]]) -> pl.DataFrame:
    """PARTS from rows of (part, amount, detail), for parts that have no giver and no post."""
    return pl.DataFrame(
        [(part, NOBODY, None, *rest, 1.0) for part, *rest in rows], PARTS, orient="row"
    )


def edge_parts(part: str, amounts: Floats) -> pl.DataFrame:
    """A part for each giver, from the amount that everyone passes to the person explained."""
    givers = np.flatnonzero(amounts)
    rows = pl.DataFrame({"giver": givers, "amount": amounts[givers]})
    return parts_from(rows, part=pl.lit(part), record=None)
