"""VOUCHED.td: whom a project vouches for, and whom it denounces, as mitchellh/vouch writes it."""

import re
from pathlib import Path

import polars as pl

from trustprop.base.errors import InputError, quoted
from trustprop.model.acts import RATING
from trustprop.model.addresses import without_addresses
from trustprop.model.marks import login_account
from trustprop.model.records import SCHEMAS, VOUCH_LIST
from trustprop.sources.collector import Collector
from trustprop.sources.files.decoding import decode
from trustprop.sources.files.opening import File
from trustprop.sources.reader import Reader

HIDDEN_PLACE = ".github/VOUCHED.td"
PLACES = ("VOUCHED.td", HIDDEN_PLACE)
"""Where a repository keeps its list."""

_ENTRY = re.compile(r"(-\s*)?(?:([\w.-]+):)?@?(\w[\w.\[\]-]{0,99})(?:\s+(.*))?")
_LONGEST_REASON = 500


def add_list(giver: str, text: str, into: Collector) -> pl.DataFrame:
    """Add the list to the table `vouches`, and return its entries. Of someone's repeated entries,
    a denouncement stands."""
    rows = []
    for line in filter(None, map(str.strip, text.splitlines())):
        if found := _ENTRY.fullmatch(line):
            minus, platform, user, reason = found.groups("")
            is_on_github = platform.lower() in ("", "github", "github.com")
            user = user if is_on_github else f"{platform}:{user}"
            reason = " ".join(without_addresses(reason[:_LONGEST_REASON]).lstrip("#").split())
            rows.append({"user": user.lower(), "is_denounced": bool(minus), "reason": reason})
        elif not line.startswith("#"):
            into.dropped.add("line in a list of vouches that names nobody")
    entries = pl.DataFrame(rows, SCHEMAS["vouches"]).sort("user", "is_denounced", "reason")
    entries = into.dropped.keep(entries, pl.col("user").is_last_distinct(), "repeated vouch")
    # The row without a user stands for the list itself, which may be empty.
    listed = pl.concat([entries.clear(1), entries])
    into.add("vouches", listed.with_columns(giver=pl.lit(giver.lower()), is_new=True))
    return entries


class VouchLists(Reader):
    """A list that is given as a file also rates: 1 for a vouch, and -1 for a denouncement."""

    @staticmethod
    def recognises(file: File) -> bool:
        name = f"/{file.name.lower()}"
        if re.search(r"[\\/]vouched(\.td(\.\w+)?)?$", name):
            return True
        # LLVM's TableGen code has the same ending.
        return name.endswith(".td") and not re.search(rb"(?m)[{;]\s*$", file.head)

    def read(self, file: File) -> None:
        giver, text = _keeper(file), decode(file.name, file.read(), self.hints.encoding)
        entries = add_list(giver, text, self.into)
        said = (line for line in map(str.strip, text.splitlines()) if line[:1] not in ("", "#"))
        if entries.is_empty() and (line := next(said, None)):
            raise InputError(f"{file.name} has no line such as 'ada' or '-bo why': {quoted(line)}.")
        names = [giver, *entries["user"]]
        keys = [login_account(name) for name in names]
        accounts = pl.DataFrame({"account": keys, "handle": names, "name": names, "login": names})
        self.into.add("accounts", accounts)
        ratings = entries.select(
            kind=pl.lit(RATING),
            giver=pl.lit(keys[0]),
            taker=pl.Series(keys[1:], dtype=pl.String),
            value=pl.when("is_denounced").then(-1).otherwise(1),
            origin=pl.lit(VOUCH_LIST),
        )
        self.into.add("acts", ratings)


def _keeper(file: File) -> str:
    """Whose list it is: by the file's name, or else by its folder's."""
    path = Path(file.name).absolute()
    own = re.sub(r"(?i)[\W_]*vouched[\W_]*", "", re.sub(r"(?i)\.td(\.\w+)?$", "", path.name))
    folders = (folder.name for folder in path.parents if folder.name not in (".github", ".."))
    return without_addresses(own or next(folders) or "a list").lower()
