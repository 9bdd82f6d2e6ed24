"""Telling when files under different names belong to one site or forum.

A dump's tables do not name their site, and a forum's files may not name its host. Then the origin
is called after a folder, and only the posts themselves can show that two origins are one.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto

import polars as pl

from trustprop.base.errors import quoted
from trustprop.base.notes import note
from trustprop.model.platform import Platform
from trustprop.model.records import SCHEMAS, Records, height
from trustprop.sources.platforms import platform_named

_COPIED = 100  # this many equal first posts show that a site has moved to another host
_RENAMES = 1  # this many ids may differ in name between two copies of the same community


@dataclass
class _Origin:
    origin: str
    platform: str
    prefix: str | None
    formerly: set[str]
    is_public: bool | None
    posts: pl.LazyFrame
    users: pl.LazyFrame  # `id` and `name`
    categories: pl.LazyFrame  # the same

    @property
    def traits(self) -> Platform:
        return platform_named(self.platform)


class _Evidence(Enum):
    SAME = auto()
    DIFFERENT = auto()
    NONE = auto()


def distinct_origins(sources: Sequence[Records]) -> pl.DataFrame:
    """The table of origins, from sources in the order given. Each lists its other names `formerly`.

    Of several names for one origin, a host's name is kept, or else the first given.
    """
    origins = pl.concat(source.origins for source in sources).collect()
    posts = pl.concat(source.posts.drop("words") for source in sources)
    account = pl.col("account")
    users = pl.concat(source.accounts for source in sources).select(
        origin=account.str.extract(r"^(.*):"),
        id=account.str.extract(r":([^:]*)$"),
        name=pl.coalesce("person", "handle"),
    )
    categories = pl.concat(each.categories.select("origin", "name", id="site") for each in sources)
    rows = origins.group_by("origin", maintain_order=True).agg(
        pl.col("platform", "prefix").drop_nulls().last(),
        pl.col("formerly").explode().drop_nulls(),
        pl.min("is_public"),  # one sign that it is private outweighs any other
    )
    waiting = [
        _Origin(
            name,
            platform,
            prefix,
            set(formerly),
            is_public,
            *(rows.filter(origin=name) for rows in (posts, users, categories)),
        )
        for name, platform, prefix, formerly, is_public in rows.rows()
    ]
    if len(waiting) > 1:
        waiting.sort(key=lambda each: (not height(each.posts), each.prefix is None))
    kept: list[_Origin] = []
    firsts = _first_posts(posts) if len(waiting) > 1 else {}
    while waiting:
        one = waiting.pop(0)
        rivals = [other for other in kept if other.platform == one.platform]
        if home := _home(one, rivals, firsts):
            if one.origin not in home.formerly and one.traits.exports_whole_sites:
                note(f"{quoted(one.origin)} is read as a part of the site {quoted(home.origin)}.")
            home.formerly |= {one.origin, *one.formerly} - {home.origin}
            home.is_public = False if one.is_public is False else home.is_public
            home.posts = pl.concat([home.posts, one.posts])
            # These posts may link `home` to an origin that seemed separate, so compare those again.
            waiting[:0] = [o for o in rivals[rivals.index(home) + 1 :] if o.prefix is None]
            kept = [other for other in kept if all(other is not each for each in waiting)]
        else:
            kept.append(one)
    found = [(o.origin, o.platform, o.prefix, sorted(o.formerly), o.is_public) for o in kept]
    return pl.DataFrame(found, SCHEMAS["origins"], orient="row").sort("origin")


def renames_in(origins: pl.DataFrame) -> dict[str, str]:
    pairs = origins.select("formerly", "origin").explode("formerly").drop_nulls()
    return {old: new for old, new in pairs.rows() if old not in origins["origin"]}


def renamed(records: Records, names: Mapping[str, str]) -> Records:
    """The records with these origins under their new names, in accounts too."""
    if not names:
        return records

    def account(*columns: str) -> pl.Expr:
        home = pl.col(columns).str.extract(r"^(.*):")
        return (home.replace(names) + pl.col(columns).str.extract(r"(:[^:]*)$")).fill_null(
            pl.col(columns)
        )

    origin = pl.col("origin").replace(names)
    site = pl.when(pl.col("site") == pl.col("origin")).then(origin).otherwise("site").alias("site")
    origins = records.origins.filter(~pl.col("origin").is_in(list(names)))
    return records.replace(
        origins=origins,
        containers=records.containers.with_columns(origin, site),
        posts=records.posts.with_columns(origin, site, account("account")),
        acts=records.acts.with_columns(origin, account("giver", "taker")),
        votes=records.votes.with_columns(origin),
        duplicates=records.duplicates.with_columns(origin),
        categories=records.categories.with_columns(origin),
        clones=records.clones.with_columns(origin),
        files=records.files.with_columns(origin),
        renames=records.renames.with_columns(origin),
        accounts=records.accounts.with_columns(account("account")),
        same_person=records.same_person.with_columns(account("account", "alias")),
    )


def _first_posts(posts: pl.LazyFrame) -> dict[str, set[tuple[object, ...]]]:
    first = pl.struct("id", "created").bottom_k_by(["created", "id"], 2 * _COPIED)
    rows = posts.drop_nulls("created").group_by("origin").agg(first).collect()
    return {origin: {tuple(post.values()) for post in some} for origin, some in rows.rows()}


def _home(
    one: _Origin, rivals: list[_Origin], firsts: Mapping[str, set[tuple[object, ...]]]
) -> _Origin | None:
    """The rival that is the same site as `one`, if any."""
    own = firsts.get(one.origin, set())
    if one.prefix:
        if known := [rival for rival in rivals if one.origin in rival.formerly]:
            return known[0]
        return next((r for r in rivals if len(own & firsts.get(r.origin, set())) >= _COPIED), None)
    compared = [(rival, _compare(one, rival)) for rival in rivals]
    if proven := [rival for rival, evidence in compared if evidence is _Evidence.SAME]:
        return proven[0]
    # A table of users, or a few of a forum's pages, joins the only origin that it could be from.
    possible = [rival for rival, evidence in compared if evidence is _Evidence.NONE]
    needs_no_proof = one.traits.is_saved_page_by_page or not height(one.posts)
    return possible[0] if needs_no_proof and len(possible) == 1 else None


def _compare(one: _Origin, other: _Origin) -> _Evidence:
    user = pl.col("account").str.extract(r":([^:]*)$")
    columns = ("id", "parent", "thread", "created", user)
    ours, theirs = (each.posts.select(columns).collect() for each in (one, other))
    both = ours.join(theirs, "id")
    if both.height:
        # Accounts are merged now and then, but a post keeps the time at which it was written.
        other_authors = (both["account"] != both["account_right"]).sum()
        is_redated = (both["created"] != both["created_right"]).any()
        differs = is_redated or 2 * other_authors > both.height
        return _Evidence.DIFFERENT if differs else _Evidence.SAME
    if _is_renamed(one.users, other.users) or _is_renamed(one.categories, other.categories):
        return _Evidence.DIFFERENT
    if one.traits.is_saved_page_by_page:
        return _by_members(one, other, ours["thread"].is_in(theirs["thread"].implode()).any())
    is_continued = _continues(ours, theirs) or _continues(theirs, ours)
    return _Evidence.SAME if is_continued else _Evidence.NONE


def _by_members(one: _Origin, other: _Origin, has_shared_topic: bool) -> _Evidence:
    """Compare topics and members, since any two forums can have consecutive ids and dates."""
    if has_shared_topic or height(one.users.join(other.users, ["id", "name"], "semi")):
        return _Evidence.SAME
    both = (one, other)
    have_lists = all(height(each.categories) and height(each.posts) for each in both)
    have_members = all(height(each.users.drop_nulls().unique("id")) > 1 for each in both)
    return _Evidence.DIFFERENT if have_lists or have_members else _Evidence.NONE


def _is_renamed(ours: pl.LazyFrame, theirs: pl.LazyFrame) -> bool:
    """Whether most of the shared ids have different names in the two tables."""
    shared = ours.drop_nulls().join(theirs.drop_nulls(), "id").group_by("id")
    agrees = shared.agg((pl.col("name") == pl.col("name_right")).any()).collect()["name"]
    return (~agrees).sum() > max(_RENAMES, agrees.sum())


def _continues(later: pl.DataFrame, earlier: pl.DataFrame) -> bool:
    """Whether `later` answers the questions of `earlier`, or begins after its end."""
    orphans = later.join(later, left_on="parent", right_on="id", how="anti")
    questions = earlier.filter(pl.col("parent").is_null())
    adopted = orphans.join(questions, left_on="parent", right_on="id")
    if adopted.height:
        return not (adopted["created"] < adopted["created_right"]).all()
    edge = pl.col("id").cast(pl.Int64, strict=False), pl.col("created")
    start, end = later.select(e.min() for e in edge), earlier.select(e.max() for e in edge)
    return ((start["id"] > end["id"]) & (start["created"] >= end["created"])).any()
