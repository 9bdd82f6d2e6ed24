"""One export's files: lists of conversations and people, and a folder for each conversation."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, timedelta
from statistics import mode
from typing import NamedTuple

import polars as pl

from trustprop.model.marks import name_marks
from trustprop.model.records import TEXTS
from trustprop.sources.slack import SLACK
from trustprop.sources.slack.messages import Fields, Message, Names
from trustprop.sources.tables.typed_formats import whole

PEOPLE = ("users", "org_users")
CONVERSATIONS = ("channels", "groups", "dms", "mpims")


class Channel(NamedTuple):
    id: str
    name: str
    is_general: bool


@dataclass
class Export:
    """folders: the messages of each day, by the folder's name.
    public, private: each folder's conversation. `public` is None with no channels.json.
    """

    folders: dict[str, dict[str, list[Message]]] = field(default_factory=lambda: defaultdict(dict))
    public: dict[str, Channel] | None = None
    private: dict[str, Channel] = field(default_factory=dict)
    names: dict[str, Names] = field(default_factory=dict)
    roles: dict[str, str] = field(default_factory=dict)
    bots: set[str] = field(default_factory=set)

    def add_day(self, folder: str, day: str, messages: list[Fields]) -> None:
        self.folders[_folder_name(folder)].setdefault(day, []).extend(map(Message.of, messages))

    def messages(self) -> Iterator[Message]:
        return (each for days in self.folders.values() for day in days.values() for each in day)

    def days(self) -> list[str]:
        """Every date from the export's first day to its last."""
        days = [date.fromisoformat(day) for days in self.folders.values() for day in days]
        first, last = min(days), max(days)
        return [str(first + timedelta(n)) for n in range((last - first).days + 1)]

    def team(self) -> str | None:
        """The workspace's id: the commonest team id, since guests carry their own workspace's."""
        teams = sorted(filter(None, (message.team for message in self.messages())))
        return mode(teams) if teams else None

    def add_people(self, users: list[Fields]) -> None:
        for user in users:
            self.names[whole(user["id"])] = Names.of(user | (user.get("profile") or {}))
            roles = (role for role in ("owner", "admin") if user.get(f"is_{role}"))
            self.roles[user["id"]] = next(roles, "none")
            if user.get("is_bot"):
                self.bots.add(user["id"])

    def add_conversations(self, kind: str, conversations: list[Fields]) -> None:
        """Index conversations by folder name. A direct message has no name, so its id is used."""
        public: dict[str, Channel] = {}
        for each in conversations:
            is_public = kind == "channels" and not any(
                each.get(flag) for flag in ("is_private", "is_im", "is_mpim")
            )
            name = unicodedata.normalize("NFC", whole(each.get("name") or each["id"]))
            channel = Channel(whole(each["id"]), name, bool(each.get("is_general")))
            (public if is_public else self.private)[_folder_name(name)] = channel
        if kind == "channels":
            self.public = public


def _folder_name(name: str) -> str:
    """A normalised folder name. Undoes code page 437, used for zips that do not declare UTF-8."""
    with suppress(UnicodeError):
        name = name.encode("cp437").decode()
    return unicodedata.normalize("NFKC", name).lower()  # Slack narrows katakana in folders' names


def account_of(user: str) -> str:
    return f"{SLACK}:{user}"


def account_rows(
    messages: list[Message], listed: Mapping[str, Names], bots: Set[str | None]
) -> pl.DataFrame:
    """The accounts of those who write or react in public. Other members are not recorded.

    A name is the one `listed` in users.json, or else that on the person's latest message.
    """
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
