"""What the sources say, under their own ids and before any setting has shaped it."""

from collections import ChainMap, Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, ClassVar, Self, TypeVar

import polars as pl

from trustprop.base.fitted import Saved

TIME = pl.Datetime("us")
"""Times are in UTC, without a zone."""

FAR_FUTURE = datetime(2050, 1, 1)
"""A later time is a mistake. As the age of a file, it would outrank every newer copy."""

TEXTS = pl.List(pl.String)

LONGEST_TEXT = 4_000
"""Characters that are kept of a post's text."""

ROLES = ("owner", "admin", "moderator", "member", "collaborator", "contributor", "none")
TEAM = ("owner", "admin", "member", "collaborator")
"""The roles of those who run a project."""

SCHEMAS: dict[str, dict[str, Any]] = {
    # A dump's site or a forum: a place within which the ids of posts and accounts are unique.
    "origins": {
        "origin": pl.String,
        "platform": pl.String,
        "prefix": pl.String,  # of its posts' links; null where only a folder names the origin
        "formerly": TEXTS,  # other names under which its files came
        "is_public": pl.Boolean,  # whether anyone can read it; null where no file tells
    },
    "categories": {
        "origin": pl.String,
        "site": pl.String,  # the id that posts give
        "name": pl.String,
        "parent": pl.String,
        "is_restricted": pl.Boolean,  # null where that is not known
        "workspace": pl.String,  # Slack's team id, or else a hash; "" for a table's categories
        "is_general": pl.Boolean,  # the channel that every workspace has; null if not a channel
        "seen": TIME,  # the latest time in the export that listed it
    },
    # Channels and repositories that are no longer public. See `withdrawn`.
    "withdrawn": {"mark": pl.String, "seen": TIME},
    # What a file holds in full, such as a thread's comments or a channel's day.
    "containers": {
        "origin": pl.String,
        "site": pl.String,
        "container": pl.String,
        "posts": TEXTS,  # the ids of all its posts; null if the export has no file for it
        "seen": TIME,
        "start": TIME,  # of a chat's day: the first and last message of its whole export
        "end": TIME,
    },
    # The history of a git clone, as it was last read.
    "clones": {
        "origin": pl.String,
        "site": pl.String,  # its name, or that of the repository whose pull requests it merged
        "head": pl.String,
        "place": pl.String,  # a hash of its remote or its folder
        "rules": pl.String,  # a hash of the files that affect its reading, such as .mailmap
        "is_whole": pl.Boolean,  # only from a reader: it lists every commit
    },
    # A clone's files as they are now, and those that were renamed, in order.
    "files": {"origin": pl.String, "path": pl.String, "is_generated": pl.Boolean},
    "renames": {"origin": pl.String, "old": pl.String, "new": pl.String, "time": TIME},
    # The entries of VOUCHED.td files, by usernames in lower case. Each list has a row with no user.
    "vouches": {
        "giver": pl.String,
        "user": pl.String,  # on GitHub, or else with its platform, as in "gitlab:ada"
        "is_denounced": pl.Boolean,
        "reason": pl.String,
        "is_new": pl.Boolean,  # true only from a reader
    },
    "accounts": {
        "account": pl.String,  # "origin:id" with the platform's stable id, or a table's own id
        "person": pl.String,  # an id that the platform gives its owner on every site
        "handle": pl.String,  # a username, which can change and need not be unique
        "name": pl.String,
        "login": pl.String,  # their username on GitHub; in git, the one that an address claims
        "name_marks": TEXTS,  # hashes of their other names; see `marks.py`
        "links": TEXTS,  # hashes shared with accounts that may be the same person's
        "seen": TIME,
        "lost_post": pl.Boolean,  # a newer copy of one of their posts has no author
    },
    "posts": {
        "origin": pl.String,
        "id": pl.String,
        "kind": pl.String,  # one of the kinds below; null if `parent` tells
        "thread": pl.String,  # where the platform gives threads ids of their own
        "parent": pl.String,  # what it replies to
        "container": pl.String,
        "references": TEXTS,  # for a reply by mail, its ancestors in place of a parent
        "account": pl.String,
        "created": TIME,
        "edited": TIME,
        "closed": TIME,  # of a question: when its thread was closed
        "seen": TIME,  # the latest time in the file that this copy came from
        "site": pl.String,  # its site, list or category
        "address": pl.String,  # what follows the origin's prefix in its link, if not the id
        "title": pl.String,  # "" for none, and null where the file does not tell
        "tags": TEXTS,
        "score": pl.Float64,
        "accepted": pl.Boolean,
        "accepted_answer": pl.String,  # of a question: its accepted answer's id; "" for none
        "lacks_replies": pl.Boolean,  # its file counts replies, and holds none
        "removed": pl.String,  # why its author and text are blank
        "words": pl.List(pl.Categorical),
        "length": pl.UInt32,  # how many different words it has; null if its file has no text
        "thanks": pl.Boolean,  # whether it opens by thanking someone
        # In the columns below, null means unknown, and an empty list or text means none.
        "text": pl.String,  # the author's own words, as plain text. Large: see `on_disk.py`
        "role": pl.Enum(ROLES),  # the author's role in this origin, when the file was saved
        "thread_kind": pl.Enum(["question", "issue", "change", "chat"]),  # of a question
        "state": pl.Enum(["open", "draft", "closed", "merged"]),  # of a question
        "assignees": TEXTS,  # accounts
        "reviewers": TEXTS,  # the accounts that are still asked for a review
        "paths": TEXTS,  # the files that a change or a comment on code touches
        # The threads of the same origin that the post links its own thread to.
        "fixes": TEXTS,
        "duplicates": TEXTS,
        "moved_to": TEXTS,
        # Of a merged change: the commits that put it on the branch, and the "#number" and
        # the "@" and hash of the fork's owner that their subjects name.
        "landed_as": TEXTS,
        "pull": pl.String,  # of a commit's posts: the pull request in their `site` that it came by
        "is_routine": pl.Boolean,  # the change only reformats, moves or generates files
        "is_claimed": pl.Boolean,  # only a trailer says that this person took part
    },
    # One account vouching for another, in the order read. See `acts.KINDS`.
    "acts": {
        "kind": pl.String,
        "giver": pl.String,
        "taker": pl.String,  # null for the author of `post`
        "value": pl.Float64,  # of a rating, where null is an "I can't tell"
        "time": TIME,
        "origin": pl.String,
        "post": pl.String,
    },
    # Votes are not acts, since nobody knows who gave them.
    "votes": {
        "origin": pl.String,
        "id": pl.Int64,
        "post": pl.String,
        "value": pl.Int8,  # 1 up, -1 down, 0 for an acceptance
        "created": TIME,
    },
    # Duplicate links that a reader finds outside the posts. Merging moves them to the posts.
    "duplicates": {"origin": pl.String, "post": pl.String, "original": pl.String},
    # The rest are the user's own tables.
    "shares": {"person": pl.String, "topic": pl.String, "share": pl.Float64},
    "attributes": {"person": pl.String, "attribute": pl.String, "value": pl.String},
    "same_person": {"account": pl.String, "alias": pl.String},
    "topic_names": {"topic": pl.String, "name": pl.String},
}

ASSIGNED = ("assignees", "reviewers")
EVIDENCE = ("text", "role", *ASSIGNED, "paths", "fixes", "duplicates", "moved_to")
"""The columns of format 3 that a removed post loses. Its thread's kind and state stay."""

OWN_TABLES = ("shares", "attributes", "same_person", "topic_names")
LARGE_TABLES = ("posts", "acts", "votes")

VOUCH_LIST = "vouches"
"""The `origin` of the ratings that a VOUCHED.td gives."""

QUESTION, ANSWER = "question", "answer"
REVIEW = "review"  # a reply to a change
MERGING = "merging"  # in git: someone merged or applied another's commit
CONTRIBUTION = "contribution"
"""A merged pull request or a commit, as its author's own answer to the opening post.

It is `accepted` if someone else merged it, and in git always.
"""

IS_OPENING = (pl.col("kind") == QUESTION).fill_null(
    pl.col("parent").is_null() & pl.col("references").is_null()
)
"""Whether a row of the posts says that it starts a thread."""

# Reasons for removal that later copies cannot undo. A later copy can undo any other reason.
ERASED = "post by an excluded person"  # the only one that leaves a question's answers standing
DELETED = "deleted post"

HIDDEN = "hidden post"
GONE = "post that a newer copy lacks"
ORPHANED = "answer whose question is missing"
BY_BOT = "post by a bot"
IN_PULL_REQUEST = "commit that its pull request stands for"
OPENED_BY_BOT = "bot's opening post, whose thread is kept"


class _Table:
    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, records: "Records", owner: type) -> pl.LazyFrame:
        return records.tables[self._name]


class Records:
    """One lazy table for each of `SCHEMAS`, and the count of rows dropped for each reason."""

    NAME: ClassVar[str] = "records"
    VERSION: ClassVar[int] = 8

    origins = _Table()
    categories = _Table()
    withdrawn = _Table()
    containers = _Table()
    clones = _Table()
    files = _Table()
    renames = _Table()
    vouches = _Table()
    accounts = _Table()
    posts = _Table()
    acts = _Table()
    votes = _Table()
    duplicates = _Table()
    shares = _Table()
    attributes = _Table()
    same_person = _Table()
    topic_names = _Table()

    def __init__(self, tables: Mapping[str, pl.LazyFrame], dropped: Mapping[str, int]) -> None:
        self.tables = tables
        self.dropped = dropped

    @classmethod
    def of(cls, **tables: pl.DataFrame | pl.LazyFrame) -> "Records":
        """Records in which the other tables are empty."""
        empty = {name: pl.LazyFrame(schema=schema) for name, schema in SCHEMAS.items()}
        return cls(empty, {}).replace(**tables)

    def replace(self, **tables: pl.DataFrame | pl.LazyFrame) -> "Records":
        others: Any = self.tables  # not copied: looking up a store's table checks its file
        changed = {name: rows.lazy() for name, rows in tables.items()}
        return Records(ChainMap(changed, others), self.dropped)

    def counting(self, dropped: Mapping[str, int]) -> "Records":
        """The same tables, with these counts in place of their own."""
        return Records(self.tables, dropped)

    def is_empty(self) -> bool:
        return not (height(self.posts) or height(self.acts))

    def threads_without_evidence(self) -> int:
        """How many threads came from a store of format 1 or 2, and have not been re-read since."""
        is_old = pl.col("thread_kind").is_null() & pl.col("removed").is_null()
        return height(self.posts.filter(IS_OPENING, is_old))

    def save(self) -> Saved:
        return Saved(self.tables, {"dropped": dict(self.dropped)})

    @classmethod
    def load(cls, saved: Saved) -> Self:
        return cls(saved.tables, saved.values["dropped"])


def collected(rows: pl.LazyFrame) -> pl.DataFrame:
    """Collect a large table in memory. The streaming engine would copy it in small chunks."""
    return rows.collect(engine="in-memory")


def height(rows: pl.LazyFrame) -> int:
    return rows.select(pl.len()).collect().item()


def stacked(sources: Sequence[Records], table: str) -> pl.DataFrame:
    """Concatenate `table` from all sources, adding the number of each row's `source`."""
    frames = [
        collected(source.tables[table]).with_columns(source=pl.lit(number, pl.Int32))
        for number, source in enumerate(sources)
    ]
    empty = pl.DataFrame(schema={**SCHEMAS[table], "source": pl.Int32})
    return pl.concat([frame for frame in frames if frame.height] or [empty])


def stacked_posts(sources: Sequence[Records]) -> pl.LazyFrame:
    """The posts of all sources without words or text, with the number of each row's `source`."""
    return pl.concat(
        source.posts.drop("words", "text").with_columns(source=pl.lit(number, pl.Int32))
        for number, source in enumerate(sources)
    )


def assigned_accounts(posts: pl.LazyFrame) -> pl.LazyFrame:
    """The `account` of each assignee and requested reviewer."""
    lists = (posts.select(account=pl.col(name).drop_nulls()) for name in ASSIGNED)
    return pl.concat(lists).explode("account", empty_as_null=False)


def accounts_in_use(records: Records) -> pl.Series:
    """Every account that has a post, takes part in an act or is assigned to a thread."""
    columns = [
        records.posts.select("account"),
        records.acts.select(account="giver"),
        records.acts.select(account="taker"),
        assigned_accounts(records.posts),
    ]
    return pl.concat(columns).drop_nulls().unique().collect().to_series()


Rows = TypeVar("Rows", pl.DataFrame, pl.LazyFrame)


def conform(table: str, rows: Rows) -> Rows:
    """`rows` with exactly the columns of `table`, in its types; those it lacks are null."""
    schema, given = SCHEMAS[table], rows.collect_schema()
    return rows.with_columns(
        (pl.col(name) if name in given else pl.lit(None)).cast(kind).alias(name)
        for name, kind in schema.items()
    ).select(*schema)


def blanked(posts: pl.DataFrame, spared: str = "") -> pl.DataFrame:
    """Removed posts without their author and text. Their ids stay, so that they stay removed.

    Those removed for the reason `spared` are left as they are.
    """
    if posts["removed"].null_count() == posts.height:
        return posts
    removed = pl.col("removed")
    return posts.with_columns(
        pl.when(removed.fill_null(spared) == spared).then(
            pl.col("account", "title", "score", "accepted", "words", "length", "thanks", *EVIDENCE)
        ),
        # The answers to an erased question stand, and need its tags.
        pl.when(removed.fill_null(ERASED) == ERASED).then("tags"),
    )


class Dropped(Counter[str]):
    """Rows left out, by reason."""

    @classmethod
    def sum(cls, counts: Iterable[Mapping[str, int]]) -> Self:
        total = cls()
        for some in counts:
            total.update(some)
        return total

    def add(self, reason: str, count: int = 1) -> None:
        if count:
            self[reason] += count

    def keep(self, rows: pl.DataFrame, wanted: pl.Expr | pl.Series, reason: str) -> pl.DataFrame:
        """The `wanted` rows. The others are counted under `reason`."""
        kept = rows.filter(wanted)
        self.add(reason, rows.height - kept.height)
        return kept
