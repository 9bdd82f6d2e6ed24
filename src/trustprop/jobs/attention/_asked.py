"""The thread and the askers that a user names to `route`."""

import re

import polars as pl

from trustprop.base.arrays import NOBODY, Ints
from trustprop.base.errors import InputError, NotFoundError, quoted
from trustprop.base.notes import warn
from trustprop.intake.identity.accounts import identities
from trustprop.jobs.community import Community
from trustprop.jobs.options import Person
from trustprop.model.dataset import Dataset

_COMMIT_ID = 40  # characters


def thread_meant(dataset: Dataset, text: str) -> pl.DataFrame:
    """The opening post, with its `id`, of the one thread that has this number or link."""
    wanted = text.strip().removeprefix("#")
    asked = dataset.posts.filter(~pl.col("is_answer"))
    ids, numbers = (dataset.recorded(name, asked["record"]) for name in ("id", "thread"))
    asked = asked.with_columns(ids, number=numbers.fill_null(ids))
    if re.match(r"(?i)https?://", wanted):
        asked = asked.with_columns(dataset.links(asked["record"]))
        link, number = pl.col("link").str.to_lowercase(), pl.col("number")
        # A link may hold a title, or lead to a reply, and GitHub serves a change as an issue too.
        typed = pl.lit(re.sub(r"[?#].*", "", wanted.lower()) + "/")
        has_number = typed.str.extract(r"^\w+://[^/]+/(?:[^/]+/)+?(\d+)/") == number
        site = link.str.extract(r"^(.*?/)[a-z]+/\d+(?:/\d+)?$")
        found = asked.filter(
            typed.str.starts_with(link + "/") | (has_number & typed.str.starts_with(site))
        )
    elif re.fullmatch(r"[0-9a-f]{7,}", wanted):  # a commit's id may be cut short
        is_commit = pl.col("number").str.len_bytes() >= _COMMIT_ID
        found = asked.filter(
            (pl.col("number") == wanted) | (is_commit & pl.col("number").str.starts_with(wanted))
        )
    else:
        found = asked.filter(number=wanted)
    if found.height > 1:
        raise InputError(f"Several sources have a thread {quoted(wanted)}. Give its link.")
    if found.is_empty():
        raise NotFoundError(f"There is no thread {quoted(wanted)}.")
    return found


def askers_of(community: Community, asked: pl.DataFrame) -> Ints:
    """Each asker's number, found by id or name, or by site id if it is a dump's OwnerUserId."""
    people = community.dataset.people
    origins = community.records.posts.select(pl.col("origin").unique())
    if not (asked["is_local"].any() and ((sites := origins.collect().to_series()) != "").any()):
        return people.numbers(community.ids(asked["author"]))
    users = identities(community.records).table
    local = asked["site"].fill_null(sites[0] if len(sites) == 1 else "") + ":" + asked["author"]
    ids = local.replace_strict(users["account"], users["person"], default=None)
    return people.numbers(ids.fill_null(local))


def author_meant(community: Community, text: Person) -> int:
    """A change's author may be new here, or have several addresses under one name."""
    if len(namesakes := (community.dataset.persons["name"] == str(text).strip()).arg_true()) > 1:
        return namesakes[0]  # nobody with the author's name is suggested
    try:
        return community.find(text)
    except NotFoundError as error:
        warn(f"{error} The author is taken to be new here.")
        return NOBODY
