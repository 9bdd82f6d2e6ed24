"""What `people=` says of each person, as numbers."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from trustprop.base.arrays import NOBODY, Floats, Ints
from trustprop.base.errors import InputError
from trustprop.model.dataset import Dataset
from trustprop.model.people import People


@dataclass(frozen=True)
class Attributes:
    """people: the dataset's, followed by those who are only in the table.
    values: (people + 1) × attributes, NaN where missing. Text is coded from 0, commonest first.
    """

    people: People
    values: Floats
    is_text: list[bool]

    @classmethod
    def of(cls, dataset: Dataset) -> Self | None:
        rows = dataset.records.attributes.collect()
        if rows.is_empty():
            return None
        listed = rows["person"].unique().sort()
        newcomers = listed.filter(dataset.people.numbers(listed) == NOBODY)
        if len(newcomers) == len(listed):
            raise InputError("Nobody in `people=` is in the data.")
        others = pl.DataFrame({"person": newcomers, "name": newcomers})
        people = People(pl.concat([dataset.persons, others]))
        groups = rows.sort("attribute").partition_by("attribute", maintain_order=True)
        values = np.full((len(people) + 1, len(groups)), np.nan, np.float32)
        is_text = []
        for column, group in enumerate(groups):
            numbers = group["value"].cast(pl.Float32, strict=False)
            is_text.append(not numbers.is_finite().fill_null(False).all())
            if is_text[-1]:
                kinds = group["value"].value_counts().sort("count", "value", descending=True)
                numbers = group["value"].replace_strict(kinds["value"], range(kinds.height))
            values[people.numbers(group["person"]), column] = numbers.to_numpy()
        return cls(people, values, is_text)

    def features(self, rater: Ints, ratee: Ints) -> dict[str, Floats]:
        """For each attribute: the rater's, the ratee's, and how far they differ."""
        features = {}
        for column, is_text in enumerate(self.is_text):
            one, other = self.values[rater, column], self.values[ratee, column]
            kind = "kind" if is_text else "amount"
            features[f"rater_{kind}_{column}"] = one
            features[f"ratee_{kind}_{column}"] = other
            gap = np.abs(one - other)
            features[f"gap_{column}"] = np.minimum(gap, 1) if is_text else gap
        return features
