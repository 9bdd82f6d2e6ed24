"""Who could answer a question, with all that is known of them before any is asked."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from trustprop.base.arrays import Flags, Floats, days_of, sums
from trustprop.base.fitted import Fitted
from trustprop.model.records import MERGING, REVIEW
from trustprop.model.venues import at_least_one_venue, by_venue
from trustprop.ranking.fading import ages, fade
from trustprop.ranking.network import Network, Stage, has_answers
from trustprop.trust.ledger import Ledger
from trustprop.trust.standing import own_ledger

HABITS = (
    "recent",  # they answered the latest threads
    "busy",  # they gave many answers lately
    "new",  # few of their answers are old
)
"""The signals that are the same for every question."""

PRIOR_ANSWERS = {"recent": 1, "new": 1, "threads": 10, "words": 30, "tags": 5, "hour": 5}
"""A lift is shrunk towards 1 as if the person had this many more answers, all of them ordinary."""

MOST_MATCH = 30
"""An answer matches at most this many times as well as the usual one. Otherwise a reply with next
to no weight could hold the whole match of a rare tag."""

_HALF_LIVES_IN_HISTORY = 3  # half-lives of the base activity, which the signals then scale
_RECENT_DAYS = 10  # a thread of this age counts half, and one nine times as old a tenth
_BUSY_DAYS = 40  # a half-life
_ANSWER_DELAY = 1 / 24  # days from a question to a typical answer
_COLUMNS = (
    *("post", "record", "thread", "venue", "author", "asker", "created", "is_contribution"),
    *("is_work", "heeded", "weight", "backing", "witnessed"),
)


@dataclass(frozen=True)
class Answerers(Fitted):
    """people: in each `venue`, each `author` of one of the `counted_answers`, with their
        `witnessed` answers, their `activity`, and their HABITS.
    work: their answers and merged changes, by author and then by time. Beside columns of the
        ledger, each has its `weight` in that activity, its thread's `opening` (a row of the posts,
        or −1), whether it `is_review`, and its `hour`, from 24 up at a weekend.
    """

    NAME = "answerers"
    VERSION = 1 + Ledger.VERSION

    people: pl.DataFrame
    work: pl.DataFrame

    @classmethod
    def of(cls, network: Network, book: Ledger, half_life: float | None = None) -> Self:
        work = _counted_work(book).sort("author", "created", "record")
        found = [_in_venue(network, own, half_life) for own in at_least_one_venue(work).values()]
        people, work = map(pl.concat, zip(*found, strict=True))
        return cls(people, work if len(found) == 1 else work.sort("author", "created", "record"))

    def by_venue(self) -> list[Self]:
        work = by_venue(self.work)
        return [replace(self, people=own, work=work[n]) for n, own in by_venue(self.people).items()]


ANSWERERS = Stage(Answerers, lambda net: Answerers.of(net, own_ledger(net)), needs=has_answers)


def answerers_in(network: Network, book: Ledger, half_life: float | None = None) -> Answerers:
    if book is own_ledger(network) and not half_life:
        return ANSWERERS.of(network)
    return Answerers.of(network, book, half_life)


def counted_answers(book: Ledger) -> pl.DataFrame:
    """The answers that the signals use, each with its `weight`: no junk, and none unbacked.

    A merged pull request is not among them, since it makes nobody a reviewer. `heeded` counts
    a second time, since few people are active at once, and a trace of filler would be listed.
    """
    weighted = book.answers.select(_COLUMNS).with_columns(
        weight=pl.col("backing") * pl.col("weight") * pl.col("heeded")
    )
    return weighted.filter(pl.col("weight") > 0, ~pl.col("is_contribution"))


def lift(signal: str, matching: Floats, activity: Floats) -> Floats:
    """The log of the lift: the matching share of a person's activity, over everyone's. `matching`
    is questions × people."""
    usual = matching.sum(axis=1, keepdims=True) / (activity.sum() or 1)
    matching = np.minimum(matching / np.where(usual > 0, usual, 1), MOST_MATCH * activity)
    prior = PRIOR_ANSWERS[signal]
    return np.log((matching + prior) / (activity + prior)) * (usual > 0)


def is_weekend(day: Floats) -> Flags:
    return (day + 3) % 7 >= 5  # day 0 was a Thursday


def _counted_work(book: Ledger) -> pl.DataFrame:
    """The `counted_answers`, and their authors' merged changes, which also show expertise."""
    counted = counted_answers(book)
    changes = book.answers.select(_COLUMNS).filter("is_contribution", pl.col("backing") > 0)
    theirs = changes.join(counted, ["venue", "author"], "semi")
    return pl.concat([counted, theirs.with_columns(weight="backing")])


def _in_venue(
    network: Network, work: pl.DataFrame, half_life: float | None
) -> tuple[pl.DataFrame, pl.DataFrame]:
    dataset, weight, times = network.dataset, work["weight"].to_numpy(), work["created"]
    people = work.select("venue", "author", "witnessed").filter(
        pl.col("author").is_first_distinct()
    )
    person = work["author"].rle_id().to_numpy()

    def total(values: Floats) -> Floats:
        return sums(person, values, people.height)

    age = ages(times, None if half_life else times)
    lasting = weight * fade(age, half_life or float(age.max(initial=0)) / _HALF_LIVES_IN_HISTORY)
    activity, opening = total(lasting), dataset.openings(work["thread"])
    # A late reply to an old thread says little about who takes new ones.
    days_late = days_of(times) - days_of(dataset.posts["created"].gather(opening))
    recent = weight / (1 + (age + np.nan_to_num(days_late).clip(0)) / _RECENT_DAYS)
    people = people.with_columns(
        activity=activity,
        recent=lift("recent", total(recent)[None], activity)[0],
        busy=np.log1p(total(weight * fade(age, _BUSY_DAYS))),
        new=-lift("new", total(weight)[None], activity)[0],
    )
    day = np.nan_to_num(days_of(times) - _ANSWER_DELAY)
    return people, work.drop("heeded", "backing", "witnessed").with_columns(
        weight=lasting,
        opening=opening.cast(pl.Int32).fill_null(-1),
        is_review=dataset.recorded("kind", work["record"])
        .is_in([REVIEW, MERGING])
        .fill_null(False),
        hour=((day * 24).astype(int) % 24 + 24 * is_weekend(day)).astype(np.int32),
    )
