"""Parsing one message of a Slack export."""

import html
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from textwrap import shorten
from typing import Any, NamedTuple, Self

from trustprop.model.addresses import PLAIN_ADDRESS
from trustprop.model.records import DELETED, FAR_FUTURE
from trustprop.sources.files import limits
from trustprop.sources.tables.typed_formats import whole

Fields = dict[str, Any]

_NOTICE = "join or other notice"
_SLACKBOT = "USLACKBOT"
_SPOKEN = (None, "thread_broadcast", "reply_broadcast", "me_message", "file_share", "bot_message")
_GONE = ("tombstone", "message_deleted")
# Reactions that disagree, doubt, grieve or only say "seen".
_NO_PRAISE = re.compile(
    r"-1|thumbsdown|x|no_entry(_sign)?|confused|thinking_face|eyes|question|face_palm|facepalm"
    r"|face_with_(rolling_eyes|raised_eyebrow)|cry|sob|crying_cat_face|disappointed|angry|rage"
    r"|hankey|poop|(slightly_|white_)?frowning(_face)?"
)
# All after >>>; quoted lines; mentions, channels and links, which Slack puts in <>; and emoji.
_NOT_WORDS = re.compile(
    r"(?m)^(?:&gt;|>){3}(?s:.*)|^(?:&gt;|>).*|<([^<>\n]*)>|(?<!\w):[a-z0-9_+-]+:(?!\w)"
)
_QUOTE_MARK = re.compile(r"(?m)^(?:&gt;|>)+")
_LINK = re.compile(r"https?://(?:[^\s/]*@)?(?:www\.)?([^\s/?#]*)\S*")
_TITLE = 80  # characters


class Names(NamedTuple):
    """A person's names; any may be empty. The username, often from an address, is never shown."""

    real: str = ""
    display: str = ""
    username: str = ""

    @classmethod
    def of(cls, profile: Fields) -> Self:
        names = (whole(profile.get(key) or "") for key in ("real_name", "display_name", "name"))
        real, display, username = (re.sub(PLAIN_ADDRESS, "", name).strip() for name in names)
        # Drop usernames of up to two letters: members never see them, so "fp" in a post is a word.
        return cls(real, display, username if len(username) > 2 else "")


@dataclass(frozen=True)
class Message:
    """stamp, thread: its own `ts` and that of its thread's first message.
    is_through_app: an app sent it, either as a bot or for a person.
    praised_by, votes: who gave it an approving reaction, and how many did; Slack may not name all.
    """

    stamp: str
    thread: str
    created: datetime
    edited: datetime
    user: str | None
    team: str
    is_bot: bool
    is_through_app: bool
    has_replies: bool
    names: Names
    markup: str
    praised_by: list[str]
    votes: int
    other_reactions: int
    removed: str | None

    @classmethod
    def of(cls, fields: Fields) -> Self:
        subtype, user = fields.get("subtype"), whole(fields.get("user") or "") or None
        if subtype == "message_deleted":  # a log entry, which names the message that it is about
            former = fields.get("original") or fields.get("previous_message") or {}
            fields = former | {"ts": former.get("ts") or fields["deleted_ts"]}
        stamp, text = _stamp(fields["ts"]), whole(fields.get("text") or "")
        if len(text) > limits.FIELD:
            raise ValueError("a message is too long")
        reactions = fields.get("reactions") or []
        praise = [each for each in reactions if not _NO_PRAISE.fullmatch(_emoji(each))]
        givers = {whole(giver) for each in praise for giver in each.get("users") or ()}
        votes = max([len(givers), *(int(each.get("count", 0)) for each in praise)])
        return cls(
            stamp,
            _stamp(fields.get("thread_ts") or stamp),
            _time(stamp),
            _time(_stamp((fields.get("edited") or {}).get("ts") or stamp)),
            user,
            whole(fields.get("team") or ""),
            subtype == "bot_message" or user == _SLACKBOT,
            bool(fields.get("bot_id")),
            bool(fields.get("reply_count")),
            Names.of(fields.get("user_profile") or {}),
            text,
            sorted(givers),
            votes - (user in givers),
            sum(len(each.get("users") or ()) for each in reactions if each not in praise),
            DELETED if subtype in _GONE else None if subtype in _SPOKEN else _NOTICE,
        )

    @property
    def body(self) -> str:
        """The text to tokenise, without quotations, mentions, links or emoji."""
        return _NOT_WORDS.sub(" ", self.markup)

    def text(self, names: Mapping[str, str]) -> str:
        """The text as members see it, but without channel names, which may be or become private."""

        def spelt(found: re.Match[str]) -> str:
            target, _, label = (found[1] or "").partition("|")
            if target.startswith("@"):
                return "@" + html.escape(names.get(target[1:], "someone"))
            if target.startswith(("#", "!")):
                return "#channel" if target[0] == "#" else label or f"@{target[1:]}"
            return label or target.removeprefix("mailto:")

        return _NOT_WORDS.sub(spelt, self.markup)

    def title(self, names: Mapping[str, str]) -> str:
        """The message's first words, since Slack threads have no titles. A link without a label
        shows as its host. A message that only quotes is titled by the quotation."""
        text = self.text(names)
        text = (
            text
            if text.strip()
            else replace(self, markup=_QUOTE_MARK.sub("", self.markup)).text(names)
        )
        opening = html.unescape(" ".join(_LINK.sub(r"\1", text).split())[: 10 * _TITLE])
        opening = re.sub(PLAIN_ADDRESS, "[address]", opening)
        title = shorten(opening, _TITLE, placeholder="…")
        return opening[: _TITLE - 1] + "…" if title == "…" else title


def _emoji(reaction: Fields) -> str:
    return reaction["name"].partition("::")[0]  # without its skin tone


def _stamp(value: Any) -> str:
    if not (found := re.fullmatch(r"(\d{1,10})(?:\.(\d{1,6}))?", str(value), re.ASCII)):
        raise ValueError(f"the time {value}")
    return f"{found[1]}.{found[2] or '':0<6}"


def _time(stamp: str) -> datetime:
    time = datetime(1970, 1, 1) + timedelta(microseconds=int(stamp.replace(".", "")))
    if time >= FAR_FUTURE:
        raise ValueError(f"the time {stamp}")
    return time
