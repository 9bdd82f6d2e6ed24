"""Which thread each post belongs to."""

import numpy as np
import polars as pl

from trustprop.base.arrays import Ints
from trustprop.model.records import QUESTION
from trustprop.sources.platforms import on_mailing_list


def threads(posts: pl.DataFrame) -> Ints:
    """For each post, the row of its furthest known ancestor: a reply to an answer is an answer."""
    parents = posts.select("origin", parent="id").with_row_index("above")
    joined = posts.select("origin", "parent").join(
        parents, ["origin", "parent"], "left", maintain_order="left"
    )
    above = joined.select(pl.col("above").fill_null(pl.row_index())).to_series().to_numpy()
    for _ in range(posts.height.bit_length()):  # pointer jumping; bounded, in case of a cycle
        further = above[above]
        if np.array_equal(further, above):
            break
        above = further
    return above


def thanked(posts: pl.DataFrame) -> pl.Series:
    """Which posts their thread's asker thanked for, in a reply to them or straight after them."""
    is_thanks = (
        pl.col("thanks") & (pl.col("author") == pl.col("asker")) & pl.col("parent").is_not_null()
    )
    rows = posts.select(
        "record",
        "thread",
        "id",
        "created",
        "replies_to",
        "is_talk",
        is_thanks=is_thanks,
        is_other=pl.col("author") != pl.col("asker"),
    )
    rows = rows.filter(pl.col("thread").is_in(rows.filter("is_thanks")["thread"].implode()))
    rows = rows.sort("thread", "created", "record").with_columns(
        previous=pl.when("is_other").then("record").shift().over("thread")
    )
    targets = rows.filter("is_other").select("thread", replies_to="id", target="record")
    thanks = rows.filter("is_thanks").join(targets, ["thread", "replies_to"], "left")
    found = thanks.select(pl.coalesce("target", pl.when("is_talk").then("previous"))).to_series()
    return posts["record"].is_in(found.implode())


def replied_to(posts: pl.DataFrame) -> pl.Series:
    """Which answers someone else replied to directly, and not just in the same thread."""
    answers = posts.select("record", "origin", "id", "author", "parent", "replies_to", "removed")
    answers = answers.filter(pl.col("parent").is_not_null(), pl.col("removed").is_null())
    replies = answers.select("origin", id="replies_to", replier="author")
    found = answers.join(replies, ["origin", "id"]).filter(pl.col("author") != pl.col("replier"))
    return posts["record"].is_in(found["record"].implode())


def with_parents(posts: pl.DataFrame, titles: pl.LazyFrame) -> pl.DataFrame:
    """Give every reply a `parent`, so that `threads` works the same way on every platform."""
    # In a forum or on a list, people reply to each other. Under a question, they only answer it.
    is_talk = pl.col("thread").is_not_null() | on_mailing_list()
    posts = posts.with_columns(replies_to="parent", is_talk=is_talk)
    posts = _with_mail_parents(_with_thread_parents(posts), titles)
    return posts.with_columns(replies_to=pl.coalesce("replies_to", "parent"))


def _with_thread_parents(posts: pl.DataFrame) -> pl.DataFrame:
    """Where the platform names the thread, the parent is its question; "" if that is missing."""
    if not posts["thread"].count():
        return posts
    is_question = pl.col("kind").eq_missing(QUESTION)
    questions = posts.filter(is_question).sort("seen", "record")
    questions = questions.group_by("origin", "thread").agg(question=pl.last("id"))
    found = posts.select("origin", "thread").join(
        questions, ["origin", "thread"], "left", maintain_order="left"
    )
    parent = pl.when(pl.col("thread").is_null() | on_mailing_list()).then("parent")
    return posts.with_columns(
        parent=parent.when(~is_question).then(found["question"].fill_null(""))
    )


def _with_mail_parents(posts: pl.DataFrame, titles: pl.LazyFrame) -> pl.DataFrame:
    """Give each mail reply a parent, since archives have gaps and mail programs lose references.

    That is the nearest of its `references` that we have. Failing that, it is the first message
    with the same `thread` or first reference, or the latest earlier thread with its subject.
    Failing those, it is the first message of its thread, and so a question.
    """
    said = pl.col("references").is_not_null() | pl.col("thread").is_not_null()
    if not posts.select((said & on_mailing_list()).any()).item():
        return posts
    mail = posts.with_columns(titles.collect()).filter(on_mailing_list()).sort("created", "id")
    mail = mail.with_columns(pl.col("title").str.to_lowercase()).with_row_index("order")
    known = (
        mail.select("record", "id", parent="references")
        .explode("parent")
        .filter(pl.col("parent").is_in(mail["id"].implode()), pl.col("parent") != pl.col("id"))
        .unique("id", keep="last")
    )
    loose = mail.join(known, "id", "anti").sort("order")
    root = pl.col("references").list.first()
    siblings = (
        pl.when(key.is_not_null()).then(pl.col("id").first().over(key))
        for key in (pl.col("thread"), root)
    )
    starts = pl.col("references").is_null() | (pl.int_range(pl.len()) == 0)
    by_subject = pl.when(starts).then("id").forward_fill().over("site", "title")
    other = pl.coalesce(
        *(pl.when(sibling != pl.col("id")).then(sibling) for sibling in siblings),
        pl.when(pl.col("title").is_not_null() & (by_subject != pl.col("id"))).then(by_subject),
    )
    found = pl.concat([known.drop("id"), loose.select("record", parent=other)])
    return posts.update(found, on="record", maintain_order="left")
