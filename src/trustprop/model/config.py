"""What a community says of itself in `trustprop.toml`, which its data cannot tell."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

ALERT_KINDS = ("at-risk", "gone-quiet", "rising", "promote", "ring", "turned-bad")


class Named(NamedTuple):
    """A person as typed, and `where`: the file and line, for messages."""

    text: str
    where: str


class Absence(NamedTuple):
    """Both days are included."""

    first: date
    last: date


class Dismissal(NamedTuple):
    """It hides the alerts of this kind that match. None matches anything."""

    kind: str
    person: Named | None
    topic: str | None
    until: date


@dataclass(frozen=True)
class Config:
    """cap: how many open items anyone is given, unless `caps` has a number of their own.
    chat_ids: people's ids in the chat that gets the digest.
    ignore_labels: in lower case, with * for any text.
    """

    team: Sequence[Named] = ()
    never_suggest: Sequence[Named] = ()
    away: Mapping[Named, Sequence[Absence]] = field(default_factory=dict)
    cap: int | None = None
    caps: Mapping[Named, int] = field(default_factory=dict)
    chat_ids: Mapping[Named, str] = field(default_factory=dict)
    bots: Sequence[str] = ()
    ignore_labels: Sequence[str] = ()
    dismissed: Sequence[Dismissal] = ()
