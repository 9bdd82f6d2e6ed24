"""The steps that turn records into a dataset, on either engine. Every dropped row is counted."""

from collections import Counter
from functools import partial

import polars as pl

from trustprop.base.errors import InputError
from trustprop.intake.cleaning import numbering
from trustprop.intake.cleaning.automatic import automatic_replies, without_bots
from trustprop.intake.cleaning.commits import each_part_once, in_pull_requests
from trustprop.intake.cleaning.shards import InMemory, Shard, Shards
from trustprop.intake.cleaning.stray_dates import STRAY, Span
from trustprop.intake.cleaning.threads import replied_to, thanked, threads, with_parents
from trustprop.intake.cleaning.venues import site_names, tagging_of, venue_names, venues_from
from trustprop.intake.identity.accounts import identities, persons_of
from trustprop.model.acts import RATING, ratings_in
from trustprop.model.dataset import IS_WRITTEN, TABLES, Cleaned, Dataset
from trustprop.model.people import People
from trustprop.model.records import (
    BY_BOT,
    CONTRIBUTION,
    ERASED,
    ORPHANED,
    VOUCH_LIST,
    Dropped,
    Records,
    collected,
    height,
)
from trustprop.model.settings import Settings
from trustprop.sources.platforms import on_live_site

# The columns of the records that cleaning needs. The others, such as the text, stay on disk.
_USED = (
    *("origin", "id", "kind", "thread", "parent", "references", "account", "created", "seen"),
    *("site", "tags", "score", "accepted", "accepted_answer", "removed", "length", "thanks"),
    *("thread_kind", "pull", "is_routine", "is_claimed"),
)


def clean(records: Records, settings: Settings) -> Dataset:
    return Dataset(records, run_cleaning(InMemory(records), settings, Dropped(records.dropped)))


def run_cleaning(shards: Shards, settings: Settings, dropped: Dropped) -> Cleaned:
    """Run every cleaning step. `dropped` counts the rows that reading and merging left out."""
    merged, span, lists_rate = shards.once("Linking accounts", _identify)
    taggings, are_renamed, lost_acts = zip(
        *shards.each("Linking people and posts", partial(_link, span, lists_rate, settings)),
        strict=True,
    )
    venues = venues_from(pl.concat(taggings), settings)
    found = shards.each(
        "Joining answers to askers", partial(_thread, venues, settings), ("linked", "thread")
    )
    heights, labelled, lost_posts = zip(*found, strict=True)
    kept, lost = "threaded", [*lost_acts, *lost_posts]
    if settings.min_posts > 1:
        if not sum(heights):
            raise InputError("`min_posts=` needs posts, and this data has none.")
        choose = partial(_choose_regulars, settings.min_posts, any(labelled))
        lost += shards.each("Finding the regulars", choose, ("threaded", "author"))
        kept = "chosen"
    ratings = "standing"
    if any(are_renamed):  # ratings were divided and ordered by account, and must be by person
        lost += shards.each("Joining each person's ratings", _by_person, ("standing", "rater"))
        ratings = "by person"
    shards.each("Counting people and topics", partial(_count, kept, ratings))
    shards.once("Counting people and topics", partial(_list, venues))
    lost += shards.each("Numbering", partial(_number, kept, ratings), (kept, "record"))
    tables = {name: shards.scan(name) for name in TABLES}
    return Cleaned(tables, Dropped.sum([dropped, *lost]), merged)


def _identify(whole: Shard) -> tuple[Counter[str], Span, bool]:
    found = identities(whole.records)
    whole["identities"] = found.table
    return found.merged, Span.of(whole.records), _lists_suit_scale(whole.records)


def _lists_suit_scale(records: Records) -> bool:
    """Whether lists of vouches, which rate 1 or -1, can stand beside the other ratings. Among
    stars, a vouch would be the worst rating."""
    off_scale = records.acts.filter(pl.col("value").abs() != 1, kind=RATING)
    return not (height(records.vouches) and height(off_scale))


def _link(
    span: Span, lists_rate: bool, settings: Settings, shard: Shard
) -> tuple[pl.DataFrame, bool, Dropped]:
    """Put people in place of accounts, and give each reply a parent. It also says whether that
    changed an id in the ratings."""
    records, people, dropped = shard.records, shard["identities"], Dropped()
    if span.bounds:
        strays = (
            records.posts.filter(span.is_stray("created")),
            records.acts.filter(span.is_stray("time")),
        )
        dropped.add(STRAY, sum(map(height, strays)))
        records = span.without_strays(records)
    posts = collected(records.posts.select(_USED))
    posts = posts.with_row_index("record", shard.first_record).with_columns(
        author=persons_of(pl.col("account"), people),
        venue=venue_names(posts, records),
        site=site_names(posts, records),
        is_contribution=pl.col("kind").eq_missing(CONTRIBUTION),
        removed=posts["removed"].clone().scatter(automatic_replies(records), BY_BOT),
    )
    is_wordless = (pl.col("length").fill_null(0) == 0) & ~on_live_site(records.origins)
    posts = posts.with_columns(is_sign_off=is_wordless & ~pl.col("is_contribution"))
    posts = with_parents(in_pull_requests(posts), records.posts.select("title"))
    acts = records.acts.with_columns(persons_of(pl.col("giver", "taker"), people))
    if not lists_rate:
        is_other = pl.col("origin").ne_missing(VOUCH_LIST)
        acts = dropped.keep(
            collected(acts), is_other, "vouch beside ratings on another scale"
        ).lazy()
    if settings.bots:
        posts, acts = without_bots(posts, collected(acts), people, settings.bots, dropped)
    shard["linked"] = posts = posts.drop("account", "kind", "thread", "references", "seen")
    shard["standing"] = _standing_ratings(collected(ratings_in(acts)), dropped)
    shard["acts"] = _standing_acts(collected(acts.filter(pl.col("kind") != RATING)), posts, dropped)
    renamed = people.filter(pl.col("account") != pl.col("person"))["account"].implode()
    is_renamed = pl.any_horizontal(pl.col("rater", "ratee").is_in(renamed))
    is_any = bool(len(renamed[0]) and height(ratings_in(records.acts).filter(is_renamed)))
    return tagging_of(posts, records), is_any, dropped


def _by_person(shard: Shard) -> Dropped:
    dropped = Dropped()
    shard["by person"] = _standing_ratings(shard["standing"], dropped)
    return dropped


def _standing_ratings(ratings: pl.DataFrame, dropped: Dropped) -> pl.DataFrame:
    """One rating for each pair of different people: the latest, or else the last one read."""
    ratings = dropped.keep(ratings, pl.col("rater") != pl.col("ratee"), "self-rating")
    if ratings["time"].null_count() < ratings.height:
        # Of ratings at one instant the highest is kept, so that row order does not matter.
        dated = pl.when(pl.col("time").is_not_null()).then("rating")
        ratings = ratings.sort("time", dated, maintain_order=True)
    return dropped.keep(ratings, pl.struct("rater", "ratee").is_last_distinct(), "repeated rating")


def _standing_acts(acts: pl.DataFrame, posts: pl.DataFrame, dropped: Dropped) -> pl.DataFrame:
    """Drop repeated acts, self-acts and acts on missing posts. Add each act's `record`."""
    concerned = posts.select("origin", "record", "author", post="id")
    if acts.is_empty():  # spares the join
        concerned = concerned.clear()
    acts = acts.join(concerned, ["origin", "post"], "left").sort("time", "value")
    acts = acts.with_columns(taker=pl.coalesce("taker", "author"))
    is_found = pl.col("post").is_null() | pl.col("record").is_not_null()
    acts = dropped.keep(acts, is_found & pl.col("taker").is_not_null(), "act on a missing post")
    acts = dropped.keep(acts, pl.col("giver") != pl.col("taker"), "act for oneself")
    is_latest = pl.struct("kind", "giver", "taker", "record").is_last_distinct()
    return dropped.keep(acts, is_latest, "repeated act").drop("origin", "post", "author")


def _thread(venues: pl.DataFrame, settings: Settings, shard: Shard) -> tuple[int, bool, Dropped]:
    """Drop removed and orphaned posts. Give the rest their thread's asker, labels and venue."""
    posts, dropped = shard["linked"], Dropped()
    top = threads(posts)
    question = posts.select(
        pl.col("record", "author", "parent", "removed", "accepted_answer").gather(top),
        is_change=(pl.col("thread_kind") == "change").fill_null(False).gather(top),
    )
    by_site = venues.filter(~pl.col("is_by_tag"))["venue"]
    labels = pl.col("tags")
    if len(by_site):
        sites = pl.concat_list(pl.col("site").str.to_lowercase())
        labels = pl.when(pl.col("venue").is_in(by_site.implode())).then(sites).otherwise(labels)
    if names := dict(shard.records.topic_names.collect().rows()):
        labels = labels.list.eval(pl.element().replace(names))
    if settings.ignored_labels:
        ignored = "|".join(map(pl.escape_regex, settings.ignored_labels)).replace(r"\*", ".*")
        labels = labels.list.filter(~pl.element().str.contains(f"(?i)^(?:{ignored})$"))
    posts = posts.with_columns(
        thread=question["record"],
        venue=pl.col("venue").gather(top),
        is_answer=pl.col("parent").is_not_null(),
        asker=question["author"],
        accepted=pl.col("accepted").fill_null(False)
        | pl.col("id").eq_missing(question["accepted_answer"]),
        topics=labels.list.drop_nulls().fill_null([]).gather(top),
        thanked=thanked(posts.with_columns(thread=question["record"], asker=question["author"])),
        replied_to=replied_to(posts),
        is_change=question["is_change"],
        has_question=question["parent"].is_null()
        & (question["removed"].fill_null(ERASED) == ERASED),
    )
    # The reader made up the row for a merged change, so it does not count as a dropped row.
    is_lost = pl.col("removed").is_not_null() | ~pl.col("has_question")
    posts = each_part_once(posts.filter(~(pl.col("is_contribution") & is_lost)))
    for reason in posts["removed"].drop_nulls().unique():
        posts = dropped.keep(posts, pl.col("removed").ne_missing(reason), reason)
    posts = dropped.keep(posts, pl.col("has_question"), ORPHANED)
    shard["threaded"] = posts.select(
        *("origin", "id", "record", "thread", "is_answer", "author", "asker", "created"),
        pl.col("score").fill_null(0),
        pl.col("accepted") & pl.col("is_answer"),
        "topics",
        pl.col("length").fill_null(0),
        "thanked",
        "replied_to",
        "is_contribution",
        "is_change",
        pl.col("is_sign_off") & pl.col("is_answer") & pl.col("is_change"),
        pl.col("is_routine", "is_claimed").fill_null(False),
        numbering.numbers_in(pl.col("venue"), venues["venue"]),
        is_kept=pl.lit(True),
    )
    return posts.height, bool(posts["topics"].list.len().sum()), dropped


def _choose_regulars(least: int, is_labelled: bool, shard: Shard) -> Dropped:
    """Keep authors with at least `least` posts in some topic, or in total if there are none."""
    posts, dropped = shard["threaded"], Dropped()
    counts = posts.filter(IS_WRITTEN).select("author", pl.col("topics").list.unique())
    counts = counts.explode("topics", empty_as_null=True)
    if is_labelled:
        counts = counts.drop_nulls("topics")
    regulars = counts.group_by("author", "topics").len().filter(pl.col("len") >= least)["author"]
    is_kept = posts["author"].is_in(regulars.implode()).fill_null(False)
    dropped.add("post by someone with too few posts", int((~is_kept).sum()))
    shard["chosen"] = posts.with_columns(is_kept=is_kept)
    return dropped


def _count(kept: str, rated: str, shard: Shard) -> None:
    posts, ratings = (
        shard[kept].select("author", "topics", "is_contribution", "is_kept").filter("is_kept"),
        shard[rated],
    )
    ids = [
        posts["author"],
        ratings["rater"],
        ratings["ratee"],
        *shard["acts"].select("giver", "taker"),
    ]
    shard["ids"] = pl.concat(ids).unique().to_frame()
    shard["topic counts"] = numbering.count_topics(posts)


def _list(venues: pl.DataFrame, whole: Shard) -> None:
    whole["venues"] = venues.select("venue", "topics_are_channels")
    whole["persons"] = numbering.people_of(whole["ids"].to_series(), whole["identities"]).table
    whole["topics"] = numbering.busiest_first(whole["topic counts"].lazy())


def _number(kept: str, rated: str, shard: Shard) -> Dropped:
    posts, people, dropped = shard[kept], People(shard["persons"]), Dropped()
    if not posts["record"].is_sorted():
        posts = posts.sort("record")
    _count_stray_votes(shard.records.votes, posts, dropped)
    posts = posts.drop("origin", "id").filter("is_kept").drop("is_kept")
    is_standing = pl.col("record").is_in(posts["record"].implode()).fill_null(True)
    acts = dropped.keep(shard["acts"], is_standing, "act on a missing post")
    shard["posts"] = numbering.numbered_posts(posts, people, shard["topics"])
    shard["ratings"] = numbering.numbered_ratings(shard[rated], people)
    shard["other_acts"] = numbering.numbered_acts(acts, people)
    return dropped


def _count_stray_votes(votes: pl.LazyFrame, posts: pl.DataFrame, dropped: Dropped) -> None:
    for origin in votes.select(pl.col("origin").unique()).collect().to_series():
        ids = posts.select("origin", "id").filter(origin=origin)["id"].implode()
        missing = votes.filter(pl.col("origin") == origin, ~pl.col("post").is_in(ids))
        dropped.add("vote on a missing post", missing.select(pl.len()).collect().item())
