"""The input of the default ranking: answers with their worth, and acts, each in its period."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from trustprop.base.arrays import NOBODY, Ints, days_of
from trustprop.index.echoes import Echoes
from trustprop.model.acts import APPROVAL, MERGE, REPLY, THANKS, strengths
from trustprop.model.dataset import Dataset
from trustprop.model.venues import at_least_one_venue, by_venue
from trustprop.trust.worth import valued

PERIODS = 8
"""The number of periods in a venue's history. Trust given in a period backs only its threads."""

_LONGEST_SILENCE = 13  # weeks; a longer one counts as this long, so that no period is all silence


@dataclass(frozen=True)
class Evidence:
    """answers: each person's best answer in each thread that someone else started, and their
        merged changes, which have no asker unless a trailer claims them. Beside the dataset's
        columns each has its `post` (its row there), its `period`, and those of `valued`.
    acts: those that vouch for someone, with their `venue`, `thread`, `period` and `strength`.
    undated: the venues that have answers, but too few dates to use.
    """

    answers: pl.DataFrame
    acts: pl.DataFrame
    people: int
    undated: frozenset[int]

    @classmethod
    def of(cls, dataset: Dataset, echoes: Echoes, neutral: float) -> Self:
        posts = dataset.posts.drop("topics").with_row_index("post")
        copied = posts["author"].gather(echoes.rows["original"])
        posts = posts.with_columns(
            is_copy=copied.is_not_null(),
            copies_another=(copied != posts["author"]).fill_null(False),
            is_taken_up=posts["replied_to"] | echoes.rows["is_echoed"],
        )
        acts = dataset.acts_with_venues
        acts = acts.with_columns(strengths(acts, neutral)).filter(pl.col("strength") > 0)
        venues, their_acts = at_least_one_venue(posts), by_venue(acts)
        found = (_in_venue(own, their_acts.get(n, acts.clear())) for n, own in venues.items())
        answers, acts = map(pl.concat, zip(*found, strict=True))
        undated = frozenset(
            n for n in answers["venue"].unique() if not _is_dated(venues[n]["created"])
        )
        return cls(answers, acts, len(dataset.people), undated)

    @property
    def is_dated(self) -> bool:
        return not self.undated

    def by_venue(self) -> dict[int, Self]:
        """For each venue that has answers or acts."""
        answers, acts = by_venue(self.answers), by_venue(self.acts)
        return {
            venue: replace(
                self,
                answers=answers.get(venue, self.answers.clear()),
                acts=acts.get(venue, self.acts.clear()),
                undated=self.undated & {venue},
            )
            for venue in sorted(answers | acts) or [0]
        }


def _is_dated(times: pl.Series) -> bool:
    return times.drop_nulls().n_unique() > 1 and 2 * times.count() > len(times)


def _in_venue(posts: pl.DataFrame, acts: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The answers and acts of one venue, which has its own calendar and its own customs."""
    times = posts["created"]
    calendar = _Calendar(times if _is_dated(times) else times.clear())
    began = posts.select(pl.col("created").min().over("thread")).to_series()
    posts = posts.with_columns(period=calendar.periods(began))
    of_post = acts.join(
        posts.select("record", "thread", "period"), "record", "left", maintain_order="left"
    )
    acts = acts.with_columns(
        of_post["thread"],
        of_post["period"].fill_null(pl.Series(calendar.periods(acts["time"]))),
    )
    answers = posts.with_columns(
        asker=pl.when("is_contribution", ~pl.col("is_claimed")).then(NOBODY).otherwise("asker")
    ).filter("is_answer", pl.col("author") != NOBODY, pl.col("author") != pl.col("asker"))
    acts = _on_contributions(acts, answers)
    is_early = pl.col("period") <= pl.col("period").min() + PERIODS // 2
    answers = valued(_with_recognition(answers, acts), is_early)
    return answers, _heeded_acts(acts, answers)


class _Calendar:
    """Periods of equal numbers of weeks. They depend on which weeks have posts, not on how many,
    so a flood of posts cannot move them."""

    def __init__(self, times: pl.Series) -> None:
        self._weeks = np.unique(days_of(times.drop_nulls()) // 7)
        gaps = np.minimum(np.diff(self._weeks, prepend=self._weeks[:1]), _LONGEST_SILENCE)
        self._elapsed = np.cumsum(gaps)

    def periods(self, times: pl.Series) -> Ints:
        """The period of each time. A missing time falls in the middle period."""
        if not len(self._weeks):
            return np.zeros(len(times), np.int32)
        elapsed = np.interp(days_of(times) // 7, self._weeks, self._elapsed)
        part = np.nan_to_num(elapsed / (self._elapsed[-1] + 1), nan=0.5)
        return (part * min(PERIODS, self._elapsed[-1] + 1)).astype(np.int32)


def _on_contributions(acts: pl.DataFrame, answers: pl.DataFrame) -> pl.DataFrame:
    """Move the acts on a merged pull request's opening post to the merged change."""
    changes = answers.filter("is_contribution", ~pl.col("is_claimed"))
    if changes.is_empty():
        return acts
    return acts.with_columns(pl.col("record").replace(changes["thread"], changes["record"]))


def _with_recognition(answers: pl.DataFrame, acts: pl.DataFrame) -> pl.DataFrame:
    """Add each answer's `recognition`, from 0 to 1, which is the strength of its strongest act;
    whether it `is_approved` by any act but thanks; and `is_verdict`: whether its author approved
    or merged the pull request."""
    given = acts.filter(~pl.col("kind").is_in([REPLY, THANKS]))
    given = given.group_by("record").agg(pl.max("strength"))
    verdicts = acts.filter(pl.col("kind").is_in([APPROVAL, MERGE]))
    verdicts = verdicts.select("thread", author="giver", is_verdict=True).unique()
    found = (
        answers.select("record", "thread", "author")
        .join(given, "record", "left", maintain_order="left")
        .join(verdicts, ["thread", "author"], "left", maintain_order="left")
    )
    by_asker = (pl.col("accepted") | pl.col("thanked")).cast(pl.Float64)
    return answers.with_columns(
        found["is_verdict"].fill_null(False),
        recognition=pl.max_horizontal(by_asker, pl.lit(found["strength"].clip(0, 1))),
        is_approved=pl.col("accepted")
        | pl.col("is_contribution")
        | pl.col("is_sign_off")
        | found["strength"].is_not_null(),
    )


def _heeded_acts(acts: pl.DataFrame, answers: pl.DataFrame) -> pl.DataFrame:
    """Whoever posts in every thread comes before some thanks by chance, so discount those too."""
    theirs = answers.select("thread", "heeded", taker="author")
    found = acts.select("thread", "taker").join(
        theirs, ["thread", "taker"], "left", maintain_order="left"
    )
    kept = pl.when(kind=THANKS).then(found["heeded"].fill_null(1)).otherwise(1)
    return acts.with_columns(pl.col("strength") * kept)
