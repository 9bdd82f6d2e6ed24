"""Stores of format 1, converted in memory. Opening one changes nothing on disk."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from trustprop.base.fitted import Saved
from trustprop.intake.identity.erasure import erase, marked
from trustprop.model.acts import as_acts
from trustprop.model.marks import Erased, mark, name_marks
from trustprop.model.records import QUESTION, Records, conform
from trustprop.model.settings import Settings
from trustprop.sources.discourse import DISCOURSE
from trustprop.sources.mail.reader import MAIL
from trustprop.sources.stackexchange import STACK_EXCHANGE

_PLACE = r"^(\d+)/\d+$"  # a forum post's id was its topic and its number there


def migrated(saved: Saved, settings: Mapping[str, Any]) -> tuple[Records, Settings]:
    tables = saved.tables
    posts = tables["posts"].rename({"user": "account"})
    origins = _origins(posts, tables["links"])
    forums = origins.filter(platform=DISCOURSE)["origin"].implode()
    in_forum = pl.col("origin").is_in(forums)
    kind = pl.when(pl.col("parent").is_null()).then(pl.lit(QUESTION)).otherwise(pl.lit("answer"))
    posts = posts.with_columns(
        kind=pl.when(in_forum).then(kind),
        thread=pl.when(in_forum).then(pl.col("id").str.extract(_PLACE)),
        length=pl.col("words").list.n_unique(),
        address=pl.when(in_forum).then("id"),
        parent=pl.when(~in_forum).then("parent"),
        # So that any file with the post counts as at least as new.
        seen=pl.when(in_forum).then(pl.max_horizontal("created", "edited")),
    )
    # A forum's `person` was the username.
    on_forum = pl.col("user").str.extract(r"^(.*):").is_in(forums).fill_null(False)
    # Nothing tells whether a sender's address was in full, so their accounts stay free to join.
    senders = posts.filter(origin=MAIL).select("account").unique().collect().to_series()
    is_sender = pl.col("user").is_in(senders.implode())
    accounts = tables["users"].select(
        "name",
        account="user",
        person=pl.when(~on_forum & ~is_sender).then("person"),
        handle=pl.when(on_forum).then("person"),
    )
    records = Records.of(
        origins=conform("origins", origins),
        accounts=conform("accounts", accounts),
        posts=conform("posts", posts),
        acts=conform("acts", as_acts(tables["ratings"].collect())),
        **{name: tables[name] for name in ("votes", "shares", "attributes")},
    ).counting(saved.values["dropped"])
    erased = marked(records, _erased(tables["users"], settings))
    plain = {name: value for name, value in settings.items() if not name.startswith("exclude")}
    return erase(records, erased), Settings(**plain, erased=erased)


def exclusions(path: Path, manifest: Mapping[str, Any]) -> Erased:
    """The marks of a store's erased people. Raises if it has any and its users table is lost."""
    try:
        users = pl.read_parquet(path / manifest["folder"] / "records.users.parquet", glob=False)
    except (OSError, pl.exceptions.PolarsError):
        if manifest["settings"]["exclude"]:
            raise ValueError("the excluded people's accounts are lost") from None
        return Erased()
    return _erased(users.lazy(), manifest["settings"])


def with_stable_ids(records: Records, newer: Sequence[Records]) -> Records:
    """Format 1 knew a forum post by its topic and number. Give each the id of a newer copy.

    That copy has the same time of writing, and the same place or, if it was moved, the same author.
    """
    is_by_place = (pl.col("id") == pl.col("address")).fill_null(False)
    if records.posts.filter(is_by_place).head(1).collect().is_empty():
        return records
    user = pl.col("account").str.extract(r":([^:]*)$").alias("user")
    placed = pl.concat(each.posts.drop("words") for each in newer).drop_nulls("address")
    copies = placed.select("created", "address", user, stable="id").collect()
    posts = records.posts.with_columns(user).collect()
    for key in ("address", "user"):
        distinct = (
            copies.select("created", key, "stable").unique().unique(["created", key], keep="none")
        )
        stable = posts.join(distinct, ["created", key], "left", maintain_order="left")["stable"]
        posts = posts.with_columns(id=pl.when(is_by_place).then(stable).fill_null(pl.col("id")))
    return records.replace(posts=posts.drop("user"))


def with_category_ids(records: Records, newer: Sequence[Records]) -> Records:
    """Format 1 knew a category by its name. Use its id instead, since restrictions go by that."""
    categories = pl.concat(each.categories for each in newer).drop_nulls("name")
    named = categories.select(pl.col("name").str.to_lowercase(), "site").unique().collect()
    named = named.filter(pl.col("name").is_unique(), ~pl.col("name").str.contains(r"^\d+$"))
    if named.is_empty():
        return records
    site = pl.col("site").str.to_lowercase().replace_strict(*named, default=None)
    in_forum = pl.col("address").is_not_null()
    posts = records.posts.with_columns(pl.when(in_forum).then(site).fill_null(pl.col("site")))
    return records.replace(posts=posts)


def _origins(posts: pl.LazyFrame, links: pl.LazyFrame) -> pl.DataFrame:
    """The table `origins`. Dumps and forums are known by the origin prefix of their account ids."""
    is_prefixed = pl.col("account").str.starts_with(pl.col("origin") + ":").any()
    is_forum = pl.col("id").str.contains(_PLACE).all()
    origins = posts.filter(pl.col("origin") != MAIL).group_by("origin")
    found = origins.agg(is_prefixed=is_prefixed, is_forum=is_forum).filter("is_prefixed")
    platform = pl.when("is_forum").then(pl.lit(DISCOURSE)).otherwise(pl.lit(STACK_EXCHANGE))
    return (
        found.select("origin", platform=platform)
        .join(links, "origin", "left")
        .sort("origin")
        .collect()
    )


def _erased(users: pl.LazyFrame, settings: Mapping[str, Any]) -> Erased:
    """The marks of the excluded. Format 1 listed their printed ids, and kept nameless accounts."""
    ids = list(settings["exclude"])
    theirs = users.filter(pl.col("person").is_in(ids)).select("user").collect().to_series()
    spoken = name_marks(text for text in ids if ":" not in text and not text.isdigit())
    names = {*settings["excluded_names"], *(each for marks in spoken for each in marks)}
    return Erased(frozenset(map(mark, [*ids, *theirs])), frozenset(names))
