"""The accounts of those who write or react in public. Other members are not recorded."""

from collections.abc import Mapping, Set

import polars as pl

from trustprop.model.marks import name_marks
from trustprop.model.records import TEXTS
from trustprop.sources.slack import SLACK
from trustprop.sources.slack.messages import Message, Names


def account_of(user: str) -> str:
    return f"{SLACK}:{user}"


def account_rows(
    messages: list[Message], listed: Mapping[str, Names], bots: Set[str | None]
) -> pl.DataFrame:
    """A name is the one `listed` in users.json, or else that on the person's latest message."""
    signed: dict[str, dict[Names, None]] = {}
    for message in sorted(messages, key=lambda each: (each.created, each.names), reverse=True):
        if message.user and not (message.removed or message.is_bot):
            for user in (message.user, *message.praised_by):
                signed.setdefault(user, {})
            signed[message.user][message.names] = None
    rows = []
    for user in signed.keys() - bots:
        known = [listed.get(user, Names()), *signed[user]]
        shown = next(filter(None, (each.real or each.display for each in known)), None)
        rows += [(account_of(user), user, shown, name) for each in known for name in each]
    columns = dict.fromkeys(("account", "person", "name", "other"), pl.String)
    names = pl.DataFrame(rows, columns, orient="row").unique()
    marks = pl.Series("name_marks", name_marks(names["other"]), TEXTS)
    return (
        names.with_columns(marks)
        .group_by("account", "person", "name")
        .agg(pl.col("name_marks").explode().drop_nulls().unique().sort())
    )
