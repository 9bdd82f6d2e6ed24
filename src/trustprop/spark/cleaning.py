"""The steps of `clean`, each on parts that hold all the rows which its rule compares."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from trustprop.data import cleaning, numbering
from trustprop.data.dataset import Dataset
from trustprop.data.identity.erasure import erase
from trustprop.data.identity.people import People
from trustprop.data.records import Dropped, Records, conformed
from trustprop.data.settings import Settings
from trustprop.spark import threads
from trustprop.spark.merging import Merged
from trustprop.spark.reading.batches import records_of
from trustprop.spark.runtime.cluster import PART, Tables
from trustprop.spark.runtime.engine import Engine
from trustprop.spark.runtime.parts import post_key, scattered
from trustprop.spark.runtime.workspace import Workspace
from trustprop.text.corpus import Corpus

_SMALL_TABLES = ("users", "links", "shares", "attributes")


@dataclass(frozen=True)
class Cleaned:
    """The records and the dataset as they lie in the workspace, for a task to open."""

    space: Workspace
    parts: range
    settings: Settings
    dropped_from_records: Dropped
    dropped: Dropped

    def records(self) -> Records:
        space, stage = self.space, _stage(self.settings)
        records = records_of(
            posts=conformed("posts", space.scan(f"{stage} posts", self.parts)),
            ratings=space.scan(f"{stage} ratings", self.parts),
            votes=space.scan("merged votes", self.parts),
            **{table: space.scan(table) for table in _SMALL_TABLES},
        )
        return replace(records, dropped=self.dropped_from_records)

    def dataset(self, with_posts: bool = True) -> Dataset:
        return Dataset(
            records=self.records(),
            persons=self.space.read("persons"),
            topics=self.space.read("topics"),
            posts=self.space.scan("posts", self.parts).filter(with_posts).collect().rechunk(),
            ratings=self.space.scan("ratings", self.parts).collect().rechunk(),
            dropped=dict(sorted(self.dropped.items())),
        )


def clean(engine: Engine, merged: Merged, outline: Records, settings: Settings) -> Cleaned:
    """`outline` has the tables that are as small as the people: users, shares and the like."""
    for table in _SMALL_TABLES:
        engine.space.write(table, 0, getattr(outline, table).collect())
    erased, dropped = Dropped(merged.dropped), Dropped()
    tagging, loose = _link(engine, merged, settings, erased, dropped)
    kept = _thread(
        engine, merged, threads.find_questions(engine, merged, loose), tagging, settings, dropped
    )
    _count(engine, merged, kept)
    _number(engine, merged, kept, settings, dropped)
    return Cleaned(engine.space, merged.parts, settings, erased, Dropped.sum([erased, dropped]))


def _stage(settings: Settings) -> str:
    """Where the finished records are."""
    return "erased" if settings.exclude else "merged"


def _link(
    engine: Engine, merged: Merged, settings: Settings, erased: Dropped, dropped: Dropped
) -> tuple[cleaning.Tagging, int]:
    space = engine.space

    def link(part: int) -> tuple[Dropped, Dropped, cleaning.Tagging, int]:
        own = {table: space.scan(f"merged {table}", [part]) for table in ("posts", "ratings")}
        records, lost = (
            erase(records_of(users=space.scan("users"), **own), settings.exclude),
            Dropped(),
        )
        for table in own if settings.exclude else ():
            space.write(f"erased {table}", part, getattr(records, table).collect())
        space.write("standing", part, cleaning.standing_ratings(records.ratings.collect(), lost))
        posts = cleaning.linked_posts(records, int(merged.starts[part]))
        loose = threads.leave_linked(space, part, posts, merged.homes)
        return Dropped(records.dropped), lost, cleaning.Tagging.of(posts), loose

    found = engine.cluster.each("Linking people and posts", merged.parts, link)
    gone, lost, taggings, loose = zip(*found, strict=True)
    erased.update(Dropped.sum(gone))
    dropped.update(Dropped.sum(lost))
    return sum(taggings, cleaning.Tagging()), sum(loose)


def _thread(
    engine: Engine,
    merged: Merged,
    loose: str,
    tagging: cleaning.Tagging,
    settings: Settings,
    dropped: Dropped,
) -> str:
    """The name under which the posts that count end up."""
    space, parts = engine.space, merged.parts

    def thread(part: int, got: Tables) -> tuple[Dropped, int, bool]:
        posts = cleaning.threaded(got["posts"], tagging.is_by_tag(settings), lost := Dropped())
        space.write("threaded", part, posts)
        return lost, posts.height, cleaning.has_labels(posts)

    def send(part: int) -> Tables:
        return {"posts": threads.homeward(space, part, loose)}

    found = engine.cluster.regroup("Joining answers to askers", parts, send, len(parts), thread)
    lost, heights, labelled = zip(*found, strict=True)
    dropped.update(Dropped.sum(lost))
    if not cleaning.needs_regulars(settings, sum(heights)):
        return "threaded"

    def by_author(part: int) -> Tables:
        return {"posts": scattered(space.read("threaded", part), "author", len(parts))}

    def choose(part: int, got: Tables) -> Dropped:
        posts = cleaning.by_regulars(
            got["posts"], settings.min_posts, any(labelled), lost := Dropped()
        )
        space.write("regular", part, posts)
        return lost

    dropped.update(
        Dropped.sum(
            engine.cluster.regroup("Finding the regulars", parts, by_author, len(parts), choose)
        )
    )
    return "regular"


def _count(engine: Engine, merged: Merged, kept: str) -> None:
    """One task numbers the people and topics, from each part's distinct ones."""
    space, parts = engine.space, merged.parts

    def count(part: int) -> None:
        posts, ratings = space.read(kept, part), space.read("standing", part)
        space.write("ids", part, numbering.ids_in(posts, ratings).unique().to_frame())
        space.write("topic counts", part, numbering.count_topics(posts["topics"]))

    def number() -> None:
        ids = space.scan("ids", parts).unique().collect().to_series()
        people = numbering.people_of(ids, records_of(users=space.scan("users")))
        space.write("persons", 0, people.table)
        space.write("topics", 0, numbering.busiest_first(space.scan("topic counts", parts)))

    engine.cluster.each("Counting people and topics", parts, count)
    engine.cluster.alone("Counting people and topics", number)


def _number(
    engine: Engine, merged: Merged, kept: str, settings: Settings, dropped: Dropped
) -> None:
    """Posts go back to the parts that hold their words, and votes follow them."""
    space, parts = engine.space, merged.parts

    def at_home(posts: pl.DataFrame) -> pl.DataFrame:
        home = np.searchsorted(merged.starts, posts["record"].to_numpy(), "right") - 1
        return posts.with_columns(pl.Series(PART, home))

    def send(part: int) -> Tables:
        votes = space.scan("merged votes", [part]).select("origin", "post").collect()
        return {
            "posts": at_home(space.read(kept, part).drop("origin", "id")),
            "votable": at_home(
                space.scan("threaded", [part]).select("origin", "id", "record").collect()
            ),
            "votes": merged.homes.addressed(votes, post_key("post")),
        }

    def number(part: int, got: Tables) -> Dropped:
        cleaning.count_stray_votes(got["votes"].lazy(), got["votable"], lost := Dropped())
        people, posts = People(space.read("persons")), got["posts"].sort("record")
        space.write("posts", part, numbering.numbered_posts(posts, people, space.read("topics")))
        space.write(
            "ratings", part, numbering.numbered_ratings(space.read("standing", part), people)
        )
        recorded = conformed("posts", space.scan(f"{_stage(settings)} posts", [part]))
        words = recorded.select("words").collect().to_series()
        corpus = Corpus.of(words.gather(posts["record"] - int(merged.starts[part])))
        space.write("vocabulary", part, corpus.vocabulary.to_frame())
        space.keep_array("lengths", part, corpus.lengths)
        space.keep_array("own words", part, corpus.words)
        return lost

    dropped.update(
        Dropped.sum(engine.cluster.regroup("Numbering", parts, send, len(parts), number))
    )
    space.discard("linked", "threaded", "regular", "standing")
