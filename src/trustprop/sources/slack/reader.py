"""A Slack export's public channels, with their threads and reactions."""

import re
from collections import defaultdict
from datetime import date, datetime
from pathlib import Path, PurePath

import polars as pl

from trustprop.base.notes import counted, warn
from trustprop.model.acts import REACTION
from trustprop.model.platform import PRIVATE, UNPROVEN, place_mark
from trustprop.model.records import ANSWER, BY_BOT, OPENED_BY_BOT, QUESTION, TEXTS
from trustprop.sources.collector import READ_COLUMNS, Collector
from trustprop.sources.files.decoding import decode
from trustprop.sources.files.opening import File
from trustprop.sources.reader import Reader, faults_reported
from trustprop.sources.slack import ARCHIVES, SLACK
from trustprop.sources.slack.export import (
    CONVERSATIONS,
    PEOPLE,
    Channel,
    Export,
    account_of,
    account_rows,
)
from trustprop.sources.slack.messages import Fields, Message
from trustprop.sources.tables.table import Hints
from trustprop.sources.tables.typed_formats import json_documents

# The ids of channels and people are unique across workspaces, so all are one origin.
_ORIGIN = {"origin": SLACK, "platform": SLACK, "prefix": ARCHIVES, "is_public": False}
_DAY = r"\d{4}-\d\d-\d\d"
_MESSAGES = rb'"(ts|client_msg_id|user_profile|subtype)"\s*:|"type"\s*:\s*"message"|"user"\s*:\s*"U'
_LISTING = rb'"id"\s*:\s*"[CDGUW][A-Z0-9]+"'
_OPENED_BY_NOBODY = "deleted opening post or notice, whose thread is kept"

_Filed = tuple[str, str, Message]  # a message with its channel's id and its day


class Slack(Reader):
    """Reads all files before adding posts, since only channels.json shows what is public."""

    spans_folders = True

    def __init__(self, given: Path, hints: Hints, into: Collector) -> None:
        super().__init__(given, hints, into)
        self._exports: dict[PurePath, Export] = defaultdict(Export)
        self._bots: set[str | None] = set()
        self._added: set[str] = set()
        self._roles: dict[str | None, str] = {}
        self._shown: dict[str, str] = {}  # the names of those who have an account

    @staticmethod
    def recognises(file: File) -> bool:
        if not file.start.startswith(b"["):
            return False
        if re.fullmatch(_DAY, file.stem):
            signs = _MESSAGES
        elif file.stem in (*PEOPLE, *CONVERSATIONS):
            signs = _LISTING
        else:
            return False
        return bool(re.search(rb"\A\[\s*\]|" + signs, file.start))

    def read(self, file: File) -> None:
        items = json_documents(file.name, decode(file.name, file.read(), self.hints.encoding))
        folder = Path(file.name).absolute().parent
        with faults_reported(file.name, "a Slack export"):
            if file.stem in PEOPLE:
                self._exports[folder].add_people(items)
            elif file.stem in CONVERSATIONS:
                self._exports[folder].add_conversations(file.stem, items)
            else:
                day = date.fromisoformat(file.stem).isoformat()
                self._exports[folder.parent].add_day(folder.name, day, items)

    def finish(self) -> None:
        exports = [self._exports[folder] for folder in sorted(self._exports)]
        # On Enterprise Grid, the list of people lies above the workspaces' folders.
        names = {user: each for export in exports for user, each in export.names.items()}
        # A sender is an app if they only ever post through one, and users.json does not list them.
        senders = {(m.user, m.is_through_app) for export in exports for m in export.messages()}
        apps = {user for user, _ in senders if (user, False) not in senders and user not in names}
        self._bots = apps | {bot for export in exports for bot in export.bots}
        if any(export.folders or export.private or export.public for export in exports):
            self.into.add("origins", [_ORIGIN])
        ages = [max((each.edited for each in e.messages()), default=None) for e in exports]
        dated = zip(ages, exports, strict=True)
        for seen, export in sorted(dated, key=lambda pair: pair[0] or datetime.min, reverse=True):
            public = self._add_channels(export, seen)
            if kept := self._public_messages(export, public):
                self._add_days(export, public, seen)
                people = account_rows([message for *_, message in kept], names, self._bots)
                self.into.add("accounts", people.with_columns(seen=seen))
                self._shown = dict(people.select("person", "name").drop_nulls().rows())
                self._roles = {
                    user: role for each in (*exports, export) for user, role in each.roles.items()
                }
                self._add_messages(kept, seen)

    def _add_channels(self, export: Export, seen: datetime | None) -> dict[str, Channel]:
        """Add the export's channels, and return the public ones by their folders' names."""
        public = {n: each for n, each in (export.public or {}).items() if n not in export.private}
        facts = {"origin": SLACK, "is_restricted": False, "seen": seen}
        # Without a team id, the workspace is named after its first channel.
        first = min((each.id for each in public.values()), default="")
        facts["workspace"] = export.team() or f"workspace-{place_mark(SLACK, first)[:6]}"
        rows = [facts | each._asdict() | {"site": each.id} for each in public.values()]
        self.into.add("categories", rows)
        # A channel that was made private keeps its id, by which a store's older posts are found.
        private = (each.id for each in export.private.values() if not each.id.startswith("D"))
        marks = [{"mark": place_mark(SLACK, site), "seen": seen} for site in private]
        self.into.add("withdrawn", marks)
        return public

    def _public_messages(self, export: Export, public: dict[str, Channel]) -> list[_Filed]:
        kept, unlisted = [], 0
        for folder, days in sorted(export.folders.items()):
            if folder in export.private:
                self.into.dropped.add(PRIVATE, sum(map(len, days.values())))
            elif folder in public:
                kept += [(public[folder].id, day, each) for day in days for each in days[day]]
            else:
                unlisted += sum(map(len, days.values()))
        if export.public is None:
            ids = pl.int_range(unlisted, eager=True).to_frame("id")
            self.into.add("posts", ids.with_columns(origin=pl.lit(SLACK), removed=pl.lit(UNPROVEN)))
        elif unlisted:
            count = counted(unlisted, "message")
            warn(f"Left out {count} in folders that channels.json does not list.")
            self.into.dropped.add("message outside the public channels", unlisted)
        return kept

    def _add_days(self, export: Export, public: dict[str, Channel], seen: datetime | None) -> None:
        """Add a container for each channel and day of the export, also for the empty days."""
        held = pl.DataFrame(
            [
                (public[folder].id, day, _ids(public[folder].id, messages))
                for folder in public.keys() & export.folders.keys()
                for day, messages in export.folders[folder].items()
            ],
            {"site": pl.String, "day": pl.String, "posts": TEXTS},
            orient="row",
        )
        sites = pl.DataFrame({"site": [each.id for each in public.values()]})
        days = sites.join(pl.DataFrame({"day": export.days()}), how="cross")
        times = [message.created for message in export.messages()]
        days = days.join(held, ["site", "day"], "left").with_columns(
            origin=pl.lit(SLACK),
            container=pl.format("{}/{}", "site", "day"),
            seen=seen,
            start=min(times),
            end=max(times),
        )
        self.into.add("containers", days)

    def _add_messages(self, messages: list[_Filed], seen: datetime | None) -> None:
        posts, acts = [], []
        for channel, day, message in messages:
            post = self._post(channel, message)
            posts.append(post | {"container": f"{channel}/{day}", "seen": seen})
            # Exports come newest first. Take a message's reactions only from its newest copy.
            if post["account"] and not post["removed"] and post["id"] not in self._added:
                # Reactions have no timestamp, so use the message's.
                act = {"kind": REACTION, "origin": SLACK, "post": post["id"]}
                givers = (giver for giver in message.praised_by if giver not in self._bots)
                acts += [act | {"giver": account_of(g), "time": message.created} for g in givers]
                self.into.dropped.add("reaction that is no praise", message.other_reactions)
            self._added.add(post["id"])
        self.into.add_posts(pl.DataFrame(posts, READ_COLUMNS), pl.col("body"))
        self.into.add("acts", acts)

    def _post(self, channel: str, message: Message) -> Fields:
        is_first = message.stamp == message.thread
        address = f"{channel}/p{message.stamp.replace('.', '')}"
        is_by_bot = message.is_bot or message.user in self._bots
        removed = message.removed or (BY_BOT if is_by_bot else None)
        is_spoken = not removed
        user = message.user if is_spoken else None
        if removed and is_first and message.has_replies:  # Slack still shows the replies
            self.into.dropped.add(OPENED_BY_BOT if removed == BY_BOT else _OPENED_BY_NOBODY)
            removed = None
        votes = message.votes - len(self._bots.intersection(message.praised_by))
        return {
            "origin": SLACK,
            "id": f"{channel}/{message.stamp}",
            "kind": QUESTION if is_first else ANSWER,
            "thread": f"{channel}/{message.thread}",
            "account": account_of(user) if user else None,
            "created": message.created,
            "edited": message.edited,
            "site": channel,
            "address": address
            if is_first
            else f"{address}?thread_ts={message.thread}&cid={channel}",
            "title": ("" if message.removed else message.title(self._shown)) if is_first else None,
            "body": message.body if is_spoken else "",
            "text": message.text(self._shown) if is_spoken else "",
            "role": self._roles.get(user),
            "thread_kind": "chat",
            "score": float(votes),
            "removed": removed,
        }


def _ids(channel: str, messages: list[Message]) -> list[str]:
    """The ids of the messages and their threads, since a reply shows that its opening remains."""
    return sorted(
        {f"{channel}/{stamp}" for each in messages for stamp in (each.stamp, each.thread)}
    )
