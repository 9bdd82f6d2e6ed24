"""The people and bots that commits name, each as "Name <address>". Only a hash of it is kept."""

import re

import polars as pl

from trustprop.model.addresses import without_addresses
from trustprop.model.marks import CLAIM, IN_GIT, mark, name_marks
from trustprop.model.records import TEXTS
from trustprop.sources.git.repository import Repository
from trustprop.sources.github.users import is_named_as_bot

TRAILER = r"(?im)^[ \t]*(co-authored|reviewed|acked|approved)-by:([^<>\n]*)<([^<>\n]+)>"
_MOST_TRAILERS = 20  # of one commit

_NO_REPLY = re.compile(r"(?:\d+\+)?([a-z\d][\w-]*)@users\.noreply\.github\.com", re.IGNORECASE)
_MACHINE_NAME = re.compile(
    r"(?i).*(\[bot\]|\b(ro)?bot)|github([ -]actions?)?|gerrit code review|commit queue|.*luci cq"
    r"|jenkins|zuul|travis[ -]ci|weblate|cursor agent"
)
_MACHINE_ADDRESS = re.compile(
    r"(?i).*\[bot\]@.*|(github-)?actions?@github(\.com)?|noreply@(github|anthropic|openai)\.com"
)


def trailers(repository: Repository, commits: pl.DataFrame) -> pl.DataFrame:
    """`commit`, `who` and `is_coauthor`, for each person that a message credits."""
    lines = pl.col("message").str.extract_all(TRAILER).list.head(_MOST_TRAILERS)
    parts = pl.col("message").str.extract_groups(TRAILER).struct
    rows = commits.select("commit", lines).explode("message").drop_nulls()
    rows = rows.select(
        "commit",
        who=pl.format("{} <{}>", parts["2"].str.strip_chars(), parts["3"].str.strip_chars()),
        is_coauthor=parts["1"].str.to_lowercase() == "co-authored",
    )
    if rows.is_empty():
        return rows
    written = rows["who"].unique().to_list()
    mapped = repository.git(
        "check-mailmap",
        "--stdin",
        given="\n".join([*written, ""]),
    )
    return rows.with_columns(pl.col("who").replace(written, mapped.split("\n")[:-1]))


def identified(everyone: pl.Series) -> pl.DataFrame:
    """For each distinct `who`: their `account`, `name` and `login`. A bot has no account, and
    `is_guess` says that it does not call itself one of GitHub's."""
    rows = []
    for who in everyone.drop_nulls().unique():
        name, _, address = who.removesuffix(">").rpartition("<")
        name = " ".join(re.sub(r"\S*@\S*", " ", without_addresses(name)).split())
        login = found[1] if (found := _NO_REPLY.fullmatch(address)) else None
        is_machine = _MACHINE_NAME.fullmatch(name) or _MACHINE_ADDRESS.fullmatch(address)
        is_bot = is_machine or is_named_as_bot(login or name)
        # People who never set an address share ones such as root@localhost.
        is_own = re.search(r"@(?!localhost\b).*\.(?!\(none\))", address)
        key = mark(address.lower() if is_own else who.lower())
        is_guess = bool(name) and not re.search(r"(?i)\[bot\]|github", who)
        rows.append((who, None if is_bot else IN_GIT + key, name or login, login, is_guess))
    columns = dict.fromkeys(("who", "account", "name", "login"), pl.String)
    return pl.DataFrame(rows, {**columns, "is_guess": pl.Boolean}, orient="row")


def account_rows(uses: pl.DataFrame) -> pl.DataFrame:
    """The accounts, from each use of an `account` with a `name`, a `login`, and when it was `seen`.

    Anyone can commit under any address, so the name that is used most stands, and a trailer's
    name, which has no time, only where there is no other.
    """
    counted = (
        uses.drop_nulls("account")
        .group_by("account", "name", "login")
        .agg(pl.col("seen").count().alias("uses"), pl.max("seen"))
    )
    marks = pl.Series(name_marks(counted["name"]), dtype=TEXTS)
    accounts = (
        counted.with_columns(name_marks=marks)
        .sort("uses", "seen", "name", "login")
        .group_by("account")
        .agg(
            pl.col("name", "login").drop_nulls().last(),
            pl.max("seen"),
            pl.col("name_marks").explode().drop_nulls().unique().sort(),
        )
    )
    # With this link, a user can name the person by their address.
    address = CLAIM + pl.col("account").str.strip_prefix(IN_GIT)
    return accounts.with_columns(links=pl.concat_list(address))
