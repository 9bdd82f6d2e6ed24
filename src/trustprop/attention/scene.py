"""`Scene`, the data that alerts are looked for in, and `Alert`, one row of the result."""

from collections.abc import Iterable
from datetime import date, datetime, timedelta
from functools import cached_property
from typing import NamedTuple

import polars as pl

from trustprop.base.areas import is_area
from trustprop.base.arrays import NOBODY
from trustprop.base.notes import joined
from trustprop.model.dataset import IS_WRITTEN
from trustprop.ranking.network import Network
from trustprop.trust.standing import own_ledger

ONCE_PER_THREAD = " Someone's answers in one thread count as one."

_MAIN = 0.1  # the least part of someone's answers that their main topic has


class Alert(NamedTuple):
    """`person` is a number, and `detail` the evidence in a sentence. Alerts from several venues
    are merged by descending `weight`; ties stay in the order in which they were found."""

    person: int
    detail: str
    since: date | None = None
    topic: str | None = None
    group: int | None = None
    weight: float = 0


class Scene:
    """One `venue`, or with None the whole community, as of the last date in its data.

    `days` overrides how far back each kind of alert looks by default.
    """

    def __init__(self, network: Network, days: int | None = None, venue: int | None = None) -> None:
        self.network, self.dataset, self._days = network, network.dataset, days
        self.venue, self.where = venue, network.dataset.where(venue)

    def by_venue(self) -> list["Scene"]:
        venues = range(max(self.dataset.venues.height, 1))  # ratings alone are in the first
        return [Scene(self.network, self._days, venue) for venue in venues]

    def own(self, rows: pl.DataFrame) -> pl.DataFrame:
        """The rows that belong to this venue."""
        is_all = self.venue is None or self.dataset.venues.height < 2
        return rows if is_all else rows.filter(venue=self.venue)

    @cached_property
    def end(self) -> datetime | None:
        times = self.own(self.dataset.posts.select("created", "venue"))["created"]
        if self.venue is None:
            times = pl.concat([times, self.dataset.ratings["time"]])
        return times.to_frame().max().item()

    def days(self, usual: int) -> int:
        return self._days or usual

    def start(self, usual: int) -> datetime:
        """The start of the period to look at, which is `usual` days long unless overridden."""
        end = self.end or datetime.max
        return end - min(timedelta(days=self.days(usual)), end - datetime.min)

    @cached_property
    def answers(self) -> pl.DataFrame:
        """One answer per person in each thread that someone else started. `earned` is what it adds
        to their score in `rank`, `has_repeats` says that they gave several in that thread, and
        `latest` is the time of the last."""
        answers = self.own(own_ledger(self.network).answers)
        given = self.own(self.dataset.answers).filter(
            (pl.col("author") != pl.col("asker")) | pl.col("is_contribution")
        )
        own = given.group_by("thread", "author").agg(
            has_repeats=pl.len() > 1, latest=pl.max("created")
        )
        answers = answers.join(own, ["thread", "author"], "left", maintain_order="left")
        return answers.with_columns(earned=pl.col("backing") * pl.col("worth"))

    @cached_property
    def answers_by_topic(self) -> pl.DataFrame:
        """The `answers`, with a row for each `topic` of the thread. In a tracker, labels such as
        "duplicate" are no topics."""
        labels = self.network.labels
        pairs = labels.posts.collect().cast({"post": pl.UInt32})
        if self.dataset.has_tracker(self.own(self.dataset.posts)):
            areas = labels.topics.select(is_area(pl.col("topic"))).to_series()
            pairs = pairs.filter(areas[pairs["topic"]])
        columns = (
            "thread",
            "author",
            "created",
            "latest",
            "earned",
            "has_repeats",
            "is_contribution",
        )
        return pairs.join(self.answers.select("post", *columns), "post", maintain_order="left")

    @cached_property
    def posts(self) -> pl.DataFrame:
        """`author` and `created` of every written post that has both."""
        posts = self.own(self.dataset.posts).filter(IS_WRITTEN, pl.col("author") != NOBODY)
        return posts.select("author", "created").drop_nulls()

    def main_topics(self, people: Iterable[int], days: int | None = None) -> dict[int, str]:
        """The topic that each of them answers most, ever or lately. Guessed topics are left out,
        and so is one that has under a tenth of their answers."""
        if self.network.labels.are_discovered:
            return {}
        is_theirs = pl.col("author").is_in(list(people))
        is_theirs &= pl.col("created") > self.start(days) if days else True
        totals = self.answers.filter(is_theirs).group_by("author").len("total")
        counts = self.answers_by_topic.filter(is_theirs).group_by("author", "topic").len()
        counts = counts.join(totals, "author").filter(pl.col("len") >= _MAIN * pl.col("total"))
        counts = counts.drop("total").sort("len", -pl.col("topic"))
        return {author: self.topic(topic) for author, topic, _ in counts.rows()}

    def topic(self, number: int) -> str:
        return self.network.labels.topics["topic"][number]

    def names(self, people: Iterable[int]) -> str:
        return joined([self.dataset.persons["name"][int(person)] for person in people])

    def counted_names(self, counts: pl.DataFrame) -> str:
        """A phrase such as "Ada (5) and Bo (2)", from a column of people and one of counts."""
        return joined([f"{self.names([person])} ({count:,})" for person, count in counts.rows()])


def part_of(part: int, whole: int) -> str:
    """A phrase such as "3 of the 7", "all 7" or "both"."""
    if part < whole:
        return f"{part:,} of the {whole:,}"
    return "both" if whole == 2 else f"all {whole:,}"
