"""`vouched`, the default method: the sum of the ranking by answers and the ranking by ratings."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import Floats, sums
from trustprop.ranking.method import Query, check_damping
from trustprop.ranking.subject import Subject
from trustprop.ratings.standing import ByRatings, praise_in, rating_parts
from trustprop.trust.answers import ByAnswers

_FULL_VOICE = 0.1
"""If answers or ratings are under this fraction of the other kind, their seeds weigh less."""


@dataclass(kw_only=True)
class Vouched(ByAnswers, ByRatings):
    """Adds the rankings by answers and by ratings, from the same seeds. Either may be empty."""

    def __post_init__(self) -> None:
        super().__post_init__()
        check_damping(self.damping)

    def choose_seeds(self, subject: Subject) -> Floats:
        if self.seeds_by:
            return ByRatings.choose_seeds(self, subject)
        seeds = ByAnswers.choose_seeds(self, subject)
        if not (ratings := praise_in(self.network).height):
            return seeds
        answers = self.network.dataset.answer_count
        by_kind = ((seeds, answers), (ByRatings.choose_seeds(self, subject), ratings))
        full = _FULL_VOICE * max(answers, ratings)
        seeds = np.maximum(*((some > 0) * min(size / full, 1) for some, size in by_kind))
        return seeds / (seeds.sum() or 1)

    def score(self, query: Query) -> Floats:
        answers, flows = self._in_common_units(query)
        return sums(answers["author"], answers["amount"], self.network.size) + flows.sum(axis=0)

    def explain(self, query: Query, person: int) -> pl.DataFrame:
        answers, flows = self._in_common_units(query)
        return pl.concat([rating_parts(flows, person), self.answer_parts(query, answers, person)])

    def _in_common_units(self, query: Query) -> tuple[pl.DataFrame, sparse.csr_array]:
        """Answers and flows, scaled so that the mean positive flow equals the mean answer."""
        answers, flows = self.earned(query), self.flows(query)
        earned = answers["amount"].to_numpy()
        if not (earned.any() and (given := np.maximum(flows.data, 0)).any()):
            return answers, flows
        rate = earned[earned != 0].mean() / given[given != 0].mean()
        if np.count_nonzero(earned) >= np.count_nonzero(given):
            return answers, flows * rate
        return answers.with_columns(pl.col("amount") / rate), flows
