"""The rules that turn records into a dataset. Every row that they drop is counted."""

from dataclasses import dataclass
from typing import Self

import polars as pl

from trustprop.base.errors import InputError
from trustprop.base.progress import step
from trustprop.data.dataset import Dataset
from trustprop.data.identity.accounts import person_of
from trustprop.data.numbering import (
    busiest_first,
    count_topics,
    ids_in,
    numbered_posts,
    numbered_ratings,
    people_of,
)
from trustprop.data.records import ERASED, Dropped, Records, collected
from trustprop.data.settings import Settings
from trustprop.data.threads import threads, with_mail_parents


def clean(records: Records, settings: Settings) -> Dataset:
    dropped = Dropped(records.dropped)
    with step("Linking people and posts"):
        posts = linked_posts(records)
        posts = threaded(posts, Tagging.of(posts).is_by_tag(settings), dropped)
        count_stray_votes(records.votes, posts, dropped)
        posts = posts.drop("origin", "id")
        ratings = standing_ratings(records.ratings.collect(), dropped)
        if needs_regulars(settings, posts.height):
            posts = by_regulars(posts, settings.min_posts, has_labels(posts), dropped)
        people = people_of(ids_in(posts, ratings), records)
        topics = busiest_first(count_topics(posts["topics"]).lazy())
        return Dataset(
            records=records,
            persons=people.table,
            topics=topics,
            posts=numbered_posts(posts, people, topics),
            ratings=numbered_ratings(ratings, people),
            dropped=dict(sorted(dropped.items())),
        )


@dataclass(frozen=True)
class Tagging:
    """What decides whether tags or sites are the labels. That of two sets of posts adds up."""

    questions: int = 0
    tagged: int = 0
    sites: frozenset[str] = frozenset()

    @classmethod
    def of(cls, posts: pl.DataFrame) -> Self:
        tags = posts.select("parent", "tags").filter(pl.col("parent").is_null())["tags"]
        sites = frozenset(posts["site"].drop_nulls().unique().head(2))
        return cls(len(tags), int((tags.list.len() > 0).sum()), sites)

    def __add__(self, other: Self) -> Self:
        counts = self.questions + other.questions, self.tagged + other.tagged
        return type(self)(*counts, self.sites | other.sites)

    def is_by_tag(self, settings: Settings) -> bool:
        if settings.topic_by:
            return settings.topic_by == "tag"
        # A few stray tags do not outweigh a forum's categories. One site and no tags leaves no
        # labels, and then the topic model finds its own.
        return 5 * self.tagged > self.questions or len(self.sites) < 2


def linked_posts(records: Records, first_record: int = 0) -> pl.DataFrame:
    """The posts without their text, each with its `record` and `author`, and mail with parents."""
    posts = collected(records.posts.drop("words", "title")).with_row_index("record", first_record)
    posts = posts.with_columns(author=person_of(posts, records))
    return with_mail_parents(posts, records.posts.select("title"))


def threaded(posts: pl.DataFrame, by_tag: bool, dropped: Dropped) -> pl.DataFrame:
    """The standing posts of whole threads, each with its thread's asker and labels."""
    top = threads(posts)
    question = posts.select(
        pl.col("record", "author", "parent", "removed", "accepted_answer").gather(top)
    )
    labels = pl.col("tags") if by_tag else pl.concat_list(pl.col("site").str.to_lowercase())
    posts = posts.with_columns(
        thread=question["record"],
        is_answer=pl.col("parent").is_not_null(),
        asker=question["author"],
        accepted=pl.col("accepted").fill_null(False)
        | pl.col("id").eq_missing(question["accepted_answer"]),
        topics=labels.list.drop_nulls().fill_null([]).gather(top),
        has_question=question["parent"].is_null()
        & (question["removed"].fill_null(ERASED) == ERASED),
    )
    for reason in posts["removed"].drop_nulls().unique():
        posts = dropped.keep(posts, pl.col("removed").ne_missing(reason), reason)
    posts = dropped.keep(posts, pl.col("has_question"), "answer whose question is missing")
    return posts.select(
        "origin",
        "id",
        "record",
        "thread",
        "is_answer",
        "author",
        "asker",
        "created",
        pl.col("score").fill_null(0),
        pl.col("accepted") & pl.col("is_answer"),
        "topics",
    )


def count_stray_votes(votes: pl.LazyFrame, posts: pl.DataFrame, dropped: Dropped) -> None:
    for origin in votes.select(pl.col("origin").unique()).collect().to_series():
        ids = posts.select("origin", "id").filter(origin=origin)["id"].implode()
        missing = votes.filter(pl.col("origin") == origin, ~pl.col("post").is_in(ids))
        dropped.add("vote on a missing post", missing.select(pl.len()).collect().item())


def needs_regulars(settings: Settings, posts: int) -> bool:
    if settings.min_posts > 1 and not posts:
        raise InputError("--min-posts needs posts, and this data has none.")
    return settings.min_posts > 1


def has_labels(posts: pl.DataFrame) -> bool:
    return bool(posts["topics"].list.len().sum())


def by_regulars(
    posts: pl.DataFrame, least: int, is_labelled: bool, dropped: Dropped
) -> pl.DataFrame:
    """The posts of people with at least `least` in some topic, or in all if there are none."""
    counts = posts.select("author", pl.col("topics").list.unique()).explode(
        "topics", empty_as_null=True
    )
    if is_labelled:
        counts = counts.drop_nulls("topics")
    regulars = counts.group_by("author", "topics").len().filter(pl.col("len") >= least)["author"]
    return dropped.keep(
        posts, pl.col("author").is_in(regulars.implode()), "post by someone under --min-posts"
    )


def standing_ratings(ratings: pl.DataFrame, dropped: Dropped) -> pl.DataFrame:
    """One rating for each pair of different people: the latest, or else the last one read."""
    ratings = dropped.keep(ratings, pl.col("rater") != pl.col("ratee"), "self-rating")
    if ratings["time"].null_count() < ratings.height:
        # Of ratings at one instant the highest stands, so that row order does not matter.
        dated = pl.when(pl.col("time").is_not_null()).then("rating")
        ratings = ratings.sort("time", dated, maintain_order=True)
    return dropped.keep(ratings, pl.struct("rater", "ratee").is_last_distinct(), "repeated rating")
