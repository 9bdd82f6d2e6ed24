"""The people and bots that GitHub's objects name."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple, Self

import polars as pl

from trustprop.model.marks import CLAIM, login_account, name_marks
from trustprop.model.records import TEXTS, TIME
from trustprop.sources.github.ids import Fields, database_id
from trustprop.sources.tables.typed_formats import whole

_DELETED = ("", "ghost", "app/")
# Many bots run under an ordinary account. Talbot and Abbot are people.
_NAMED_AS_BOT = re.compile(r"(?i:[-_](ro)?bot)$|[a-z\d]Bot$")
# Apps, which `gh` does not mark as apps in comments, followed by well-known bots.
_APPS = re.compile(
    r"github-actions|github-advanced-security|dependabot|renovate|codecov(-commenter|-io)?"
    r"|coveralls|stale|mergify|netlify|vercel|sonar(qube)?cloud|coderabbitai|claassistant|bors"
    r"|copilot(-pull-request-reviewer|-swe-agent)?|gemini-code-assist|pre-commit-ci"
    r"|allcontributors|azure-pipelines|gitguardian|greenkeeper|imgbot|lgtm-com|pep8speaks"
    r"|gitter-badger|googlebot|gopherbot|rustbot|rfcbot|rust-highfive|rust-timer|rust-log-analyzer"
    r"|bors-servo|homu|miss-islington|the-knights-who-say-ni|ansibot|ansibullbot|elasticmachine"
    r"|msftclas|dnfclas|asfgit|sparkqa|amplabjenkins|travisbot|pytorchmergebot|sizebot|llvmbot",
    re.IGNORECASE,
)


@lru_cache(10_000)
def is_named_as_bot(login: str) -> bool:
    return bool(_APPS.fullmatch(login) or _NAMED_AS_BOT.search(login))


@dataclass(frozen=True)
class User:
    """A GitHub user. `number` is the stable id, which `gh` leaves out of comments and reviews."""

    host: str
    login: str
    number: int | None
    is_app: bool
    full_name: str

    @classmethod
    def of(cls, fields: Fields | None, host: str) -> Self | None:
        """The user in these fields, or None for a deleted account."""
        if not fields or (login := whole(fields.get("login") or "")) in _DELETED:
            return None
        is_app = (
            "Bot" in (fields.get("type"), fields.get("__typename"))
            or bool(fields.get("is_bot") or _APPS.fullmatch(login))
            or login.endswith("[bot]")
        )
        return cls(host, login, database_id(fields), is_app, whole(fields.get("name") or ""))

    @property
    def is_bot(self) -> bool:
        return self.is_app or is_named_as_bot(self.login)

    @property
    def by_login(self) -> str:
        return login_account(self.login, self.host)

    @property
    def account(self) -> str:
        """Their account, which is the same in every repository."""
        return f"{self.host}:{self.number}" if self.number else self.by_login


class Appearance(NamedTuple):
    """A user in a thread that was `seen` then: as an author or giver, or else assigned."""

    user: User
    seen: datetime | None
    is_removed: bool
    is_assigned: bool = False


def account_keys(users: Collection[User]) -> dict[User, str]:
    """Each person's account. A login with no number takes one seen elsewhere, if that is unique."""
    numbered = defaultdict(set)
    for user in users:
        if user.number:
            numbered[user.by_login].add(user.account)
    sure = {login: min(keys) for login, keys in numbered.items() if len(keys) == 1}
    return {user: sure.get(user.account, user.account) for user in users if not user.is_bot}


def account_rows(appearances: Iterable[Appearance], keys: Mapping[User, str]) -> pl.DataFrame:
    """Their accounts. A numbered account claims the one known only by its login."""
    copies = [
        (keys[user], user.login, user.full_name, CLAIM + user.by_login, seen)
        for user, seen, is_removed, _ in appearances
        if user in keys and not is_removed
    ]
    schema = dict.fromkeys(("account", "handle", "full_name", "claim"), pl.String)
    named = pl.DataFrame(copies, {**schema, "seen": TIME}, orient="row")
    latest = named.group_by(*schema).agg(pl.max("seen"))
    return latest.with_columns(
        name="handle",
        login="handle",
        name_marks=pl.Series(name_marks(latest["full_name"]), dtype=TEXTS),
        links=pl.when(pl.col("claim") != CLAIM + pl.col("account")).then(pl.concat_list("claim")),
    )
