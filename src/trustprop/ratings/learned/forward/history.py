"""What the ratings before a moment say about a pair (a, b), as columns for a learned model.

Columns are named as in `Features`. A rating is poor if it is below 0, or below the mean on a
scale that has no negative side. What a person got counts only if an established member gave it,
so neither new accounts nor denounced ones can make or break a record, however many they are. Where
ratings usually come from new accounts, as from one-time buyers, everyone counts as established.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from trustprop.base.arrays import Flags, Floats, Ints, starts_of, sums
from trustprop.prediction.ratings import Ratings, at
from trustprop.prediction.scale import Scale
from trustprop.ratings.learned.features.pairs import Found
from trustprop.ratings.learned.features.paths import Acquaintances
from trustprop.ratings.learned.features.profiles import Columns, stacked

WEEK = 7  # days. A prediction is for a rating that comes within this time

_PATH_HALF_LIFE = 30  # days, for what the rater's acquaintances said of the ratee lately
# Days after which a ratee's record stops ageing. People who have left are mostly rated negatively,
# so without this limit a good member who is away would look worse than a stranger.
_MOST_IDLE = 30.0


@dataclass(frozen=True)
class Course:
    """Facts that need one pass over all the network's ratings in order of time.

    days: every rating's day, sorted. An undated rating gets the earliest day.
    is_established: for each rating, whether its rater was established on giving it.
    is_open: whether most ratings come from new accounts, so that everyone counts as established.
    """

    scale: Scale
    days: Floats
    is_established: Flags
    is_open: bool

    @classmethod
    def of(cls, ratings: Ratings, like: Self | None = None) -> Self:
        from trustprop.ratings.learned.forward._timelines import by_established

        days = np.nan_to_num(ratings.day, nan=float(np.nanmin(ratings.day)))
        order = np.argsort(days, kind="stable")
        days = days[order]
        in_order = by_established(
            ratings.rater[order], ratings.ratee[order], days, ratings.given[order], ratings.size
        )
        is_open = like.is_open if like else _is_open(days, in_order)
        is_established = np.empty(len(ratings), bool)
        is_established[order] = in_order | is_open
        return cls(like.scale if like else ratings.scale, days, is_established, is_open)

    def dated(self, days: Floats) -> Floats:
        return np.nan_to_num(days, nan=float(self.days[0]))


class History:
    """The features of pairs at any moment.

    like: an earlier history whose scale is kept, so that a model trained on it can read this one.
    course: that of the whole network. With it, `ratings` need only cover the people asked about.
    """

    def __init__(
        self, ratings: Ratings, like: Self | None = None, course: Course | None = None
    ) -> None:
        self.course: Course = course or Course.of(ratings, like.course if like else None)
        self._days, self.is_established = self.course.days, self.course.is_established
        self.ratings = ratings = replace(ratings, day=self.course.dated(ratings.day))
        self.acquaintances = Acquaintances(ratings)
        scale, rater, ratee, day = self.course.scale, ratings.rater, ratings.ratee, ratings.day
        self._value = np.nan_to_num(scale.standard(ratings.given))
        self._is_poor = ratings.given < (0 if scale.low < 0 else scale.mean)
        order = np.argsort(day, kind="stable")
        order = order[ratings.known[order]]
        self._timelines = {}
        for name, owner, rows in (
            ("gave", rater, order),
            ("got", ratee, order[self.is_established[order]]),
        ):
            rows = rows[np.argsort(owner[rows], kind="stable")]
            starts = starts_of(np.bincount(owner[rows], minlength=ratings.size))
            self._timelines[name] = starts, day[rows], self._value[rows], self._is_poor[rows]

    def __call__(self, a: Ints, b: Ints, moments: Floats | None = None) -> Found:
        """Each pair's features, from the ratings strictly before its moment (by default, now).

        Ages are measured at the network's last rating before the moment, and not at the moment
        itself. So a data set that ended years ago is read as it stood at its end.
        """
        count = np.searchsorted(self._days, np.full(len(a), np.inf) if moments is None else moments)
        moments = np.where(count, np.nextafter(self._days[count - 1], np.inf), self._days[0])
        columns: Columns = {}
        for role, people, most_idle in (("rater", a, np.inf), ("ratee", b, _MOST_IDLE)):
            found = self._records(people, moments, most_idle)
            columns |= {f"{role}_{name}": values for name, values in found.items()}
        returned = self._before(self.ratings.position(b, a), moments)
        columns["returned_rating"] = at(self._value, returned)
        columns["returned_age"] = moments - at(self.ratings.day, returned)
        columns["returned_surprise"] = columns["returned_rating"] - columns["ratee_gave_effect"]
        columns |= self._paths(a, b, moments)
        if self.ratings.attributes:
            columns |= self.ratings.attributes.features(a, b)
        counts = [values for name, values in columns.items() if name.endswith("_count")]
        return Found.of(columns, np.any(counts, axis=0))

    def counted(self, positions: Ints) -> Ints:
        """These positions of ratings, with −1 for those that no established member gave."""
        return np.where(self.is_established[positions], positions, -1)

    def _before(self, positions: Ints, moments: Floats) -> Ints:
        return np.where(at(self.ratings.day, positions) < moments, positions, -1)

    def _records(self, people: Ints, moments: Floats, most_idle: float) -> Columns:
        from trustprop.ratings.learned.forward._timelines import SUMMARY, summarise

        owners = people.astype(np.int64) % self.ratings.size
        order = np.lexsort((moments, owners))
        back = np.argsort(order)
        columns: Columns = {}
        for side, timelines in self._timelines.items():
            found = np.full((len(people), len(SUMMARY)), np.nan, np.float32)
            summarise(timelines, owners[order], moments[order], most_idle, found)
            columns |= {f"{side}_{name}": found[back, n] for n, name in enumerate(SUMMARY)}
        return columns

    def _paths(self, a: Ints, b: Ints, moments: Floats) -> Columns:
        """Means over common acquaintances k. `onward` uses each k that a did not rate poorly."""
        value, batches = self._value, []
        for common in self.acquaintances.common(a, b):
            size, then = len(a[common.pairs]), moments[common.pairs][common.pair]
            a_k, k_a, b_k, k_b = (
                self._before(link, then)
                for link in (common.a_k, common.k_a, common.b_k, common.k_b)
            )
            k_b = self.counted(k_b)
            is_onward, is_shared = (a_k >= 0) & (k_b >= 0), (a_k >= 0) & (b_k >= 0)
            is_trusted = is_onward & ~self._is_poor[a_k]
            age = np.where(is_trusted, then - self.ratings.day[k_b], 0)
            is_common = (np.maximum(a_k, k_a) >= 0) & (np.maximum(b_k, k_b) >= 0)
            batch = {"paths_common": sums(common.pair, is_common, size)}
            for name, weights, values in (
                ("onward", is_trusted, value[k_b]),
                ("onward_poor", is_trusted, self._is_poor[k_b]),
                ("onward_lately", is_trusted * 0.5 ** (age / _PATH_HALF_LIFE), value[k_b]),
                ("onward_weakest", is_onward, np.minimum(value[a_k], value[k_b])),
                ("distrusted", is_onward & ~is_trusted, value[k_b]),
                ("backward", (k_a >= 0) & (b_k >= 0), np.minimum(value[b_k], value[k_a])),
                ("both_rate", is_shared, value[a_k] * value[b_k]),
                ("both_rated", (k_a >= 0) & (k_b >= 0), value[k_a] * value[k_b]),
            ):
                # Shrunk by one typical path, so that the mean also tells how many there are.
                weight = sums(common.pair, weights, size)
                mean = sums(common.pair, weights * values, size) / (weight + 1)
                batch[f"paths_{name}"] = np.where(weight > 0, mean, np.nan)
            batches.append(batch)
        return stacked(batches)


def _is_open(day: Floats, is_established: Flags) -> bool:
    """Whether new accounts give most ratings in most weeks, which no single flood can achieve."""
    week = ((day - day.min()) // WEEK).astype(np.int64)
    leads = np.bincount(week, np.where(is_established, 1, -1))
    return bool(np.sign(leads).sum() < 0)
