"""GitHub's posts, cleaned while later files are read, and given their accounts at the end."""

from collections.abc import Mapping, Sequence
from functools import partial

import polars as pl

from trustprop.model.addresses import PLAIN_ADDRESS
from trustprop.model.records import ASSIGNED, CONTRIBUTION, QUESTION, collected
from trustprop.sources.collector import BATCH, READ_COLUMNS, Collector
from trustprop.sources.github.ids import Fields
from trustprop.sources.github.own_words import own_text, own_words
from trustprop.sources.github.threads import Outline
from trustprop.sources.github.users import User


class Posts:
    """A user's account is known only once all files are read, so until then each has a number."""

    def __init__(self) -> None:
        self._cleaned = Collector()
        self._waiting: list[Fields] = []
        self._numbers: dict[User, str] = {}

    def add(self, posts: list[Fields]) -> None:
        for post in posts:
            lists = {key: [*map(self._number, post[key])] for key in ASSIGNED if post.get(key)}
            self._waiting.append(post | lists | {"account": self._number(post["user"])})
        if len(self._waiting) >= BATCH:
            self._clean()

    def finished(self, threads: Sequence[Outline], accounts: Mapping[User, str]) -> pl.DataFrame:
        """The posts of these threads' repositories. Bots have no account, and are not assigned."""
        self._clean()
        posts = collected(self._cleaned.records().posts)
        if others := set(posts["origin"].unique()) - {each.page.origin for each in threads}:
            posts = posts.filter(~pl.col("origin").is_in(others))
        known = pl.Series([accounts.get(user) for user in self._numbers], dtype=pl.String)

        def account(number: pl.Expr) -> pl.Expr:
            return number.replace_strict([*self._numbers.values()], known, return_dtype=pl.String)

        # Another file may hold the comments that a thread's own file lacks.
        replied = [f"{one.page.origin} {one.page.number}" for one in threads if one.has_comments]
        return posts.with_columns(
            account(pl.col("account")),
            pl.col(ASSIGNED).list.eval(account(pl.element()).drop_nulls().unique().sort()),
            pl.when(~pl.format("{} {}", "origin", "id").is_in(replied)).then("lacks_replies"),
        )

    def _number(self, user: User | None) -> str | None:
        return self._numbers.setdefault(user, str(len(self._numbers))) if user else None

    def _clean(self) -> None:
        self._cleaned.meanwhile(partial(_add, pl.DataFrame(self._waiting, READ_COLUMNS)))
        self._waiting = []


def _add(posts: pl.DataFrame, into: Collector) -> None:
    posts = posts.with_columns(
        pl.col("tags").list.filter(~pl.element().str.contains(PLAIN_ADDRESS)),
        text=own_text(pl.col("body"), pl.col("kind").is_in([QUESTION, CONTRIBUTION])),
    )
    into.add_posts(posts.with_columns(body=own_words(pl.col("text"))))
