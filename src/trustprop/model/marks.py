"""Marks: hashes of the names and ids that a store must recognise but not show."""

import hashlib
import re
import unicodedata
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from trustprop.base.words import to_words

TOKEN = re.compile(r"[^\W_]+")
"""A run of letters and digits. Unlike a post's words, these include initials and stop words."""

CLAIM = "~"
"""The prefix of a link that claims another account, such as one known only by name, as possibly
the same person's. Unlike other links, a claim does not join the accounts that share it."""

IN_GIT = "git:"
"""The start of an account in git. The mark of its address follows."""

_GOES_ON = "+"  # ends the mark of the first words of a longer name
MENTIONED = "@"
"""The suffix for the mark of a name that is also a subject, and so is erased only after an @."""

_ALWAYS = "!"  # ends the mark of a subject that the user wants erased anyway


@dataclass(frozen=True)
class Erased:
    """Marks of the `ids` of erased people's accounts, and of their `names`."""

    ids: frozenset[str] = frozenset()
    names: frozenset[str] = frozenset()

    def __or__(self, other: "Erased") -> "Erased":
        return Erased(self.ids | other.ids, self.names | other.names)

    def __bool__(self) -> bool:
        return bool(self.ids or self.names)

    @classmethod
    def of_document(cls, document: Mapping[str, Any]) -> "Erased":
        return cls(frozenset(document["erased"]["ids"]), frozenset(document["erased"]["names"]))

    def as_document(self) -> dict[str, Any]:
        """The marks as a store's manifest and a fetched folder's state have them."""
        return {"erased": {"ids": sorted(self.ids), "names": sorted(self.names)}}

    @classmethod
    def of_words(cls, kept: Sequence[str], erased: Sequence[str]) -> "Erased":
        """The marks for the options `keep_word` and `erase_word`."""
        unwanted = {each for marks in name_marks(erased) for each in marks} if erased else set()
        subjects = {typed_mark(word) + MENTIONED for word in kept}
        return cls(names=frozenset({*unwanted, *(each + _ALWAYS for each in unwanted), *subjects}))

    def insists_on(self, word: str) -> bool:
        """Whether the user had this word erased by `erase_word`."""
        return typed_mark(word) + _ALWAYS in self.names

    def among(self, ids: pl.Series) -> pl.Series:
        """The distinct `ids` that belong to erased people."""
        distinct = ids.drop_nulls().unique()
        return distinct.filter(
            pl.Series([mark(text) in self.ids for text in distinct], dtype=pl.Boolean)
        )

    def first_words(self, words: pl.Series) -> list[str]:
        """The distinct `words` that are the first word of an erased name."""
        starts = {name.rstrip(_GOES_ON + MENTIONED) for name in self.names}
        distinct = words.drop_nulls().unique().cast(pl.String).to_list()
        return [word for word in distinct if mark(word) in starts]

    def names_in(
        self, words: Sequence[str], mentions: Container[int] = ()
    ) -> Iterator[tuple[int, int]]:
        """The start and end of each run of these words that is an erased name.

        `mentions` are the places of the words that follow an @.
        """
        for start in range(len(words)):
            for end in range(start + 1, len(words) + 1):
                found = mark(" ".join(words[start:end]))
                is_subject = found + MENTIONED in self.names and found + _ALWAYS not in self.names
                is_erased = start in mentions if is_subject else found in self.names
                if is_erased:
                    yield start, end
                if found + _GOES_ON not in self.names:
                    break


def mark(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()


def typed_mark(name: str) -> str:
    """The mark of a whole name, as a user would type it."""
    return mark(name.strip().removeprefix("@").lower())


def fork_keys(logins: pl.Series) -> pl.Series:
    """How `landed_as` names the owners of forks: by a mark, since they may be erased."""
    distinct = logins.drop_nulls().unique()
    return logins.replace(distinct, [f"@{typed_mark(login)}" for login in distinct])


def name_marks(names: Iterable[str | None]) -> list[list[str]]:
    """For each name, the marks by which `Erased.names_in` finds it in a text or in a post's words.

    The first words of a longer name are marked too, so that a search can stop early.
    """
    texts = pl.Series(list(names), dtype=pl.String).fill_null("")
    marked = []
    for name, words in zip(texts, to_words(texts).to_list(), strict=True):
        marks = {typed_mark(name)} if name else set()
        for run in (words, TOKEN.findall(folded(name))):
            marks |= {mark(" ".join(run[:end])) + _GOES_ON for end in range(1, len(run))}
            if len(whole := " ".join(run)) > 1:  # a lone initial names nobody
                marks |= {mark(whole), mark("".join(run))}  # a mention leaves out the spaces
        marked.append(sorted(marks))
    return marked


def login_account(login: str, host: str = "github.com") -> str:
    """The key of an account of which only the login is known. Hashed, since one can be given up."""
    return f"{host}:{mark(login.lower())}"
