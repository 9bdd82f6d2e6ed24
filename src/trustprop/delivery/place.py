"""What the places that take a digest have in common."""

from typing import Self

import polars as pl

from trustprop.base.errors import InputError, TrustpropError, quoted
from trustprop.base.notes import listed
from trustprop.delivery.layout import Message
from trustprop.delivery.markup import Markup
from trustprop.model.records import Records
from trustprop.sources.fetching.client import Client


class MayHaveArrivedError(TrustpropError):
    """Sending failed in a way that does not show whether the message was posted."""


class Place:
    """name: for messages, with no secret in it.
    key: tells it from other places. None if it keeps one message current, so none can come twice.
    prefix: that of the origin that it is in, if the data may have that.
    link: that of its own thread, which is not listed as waiting.
    accounts: how the accounts start whose handles it can mention.
    """

    name: str
    markup: Markup
    client: Client
    key: str | None = None
    prefix: str | None = None
    link: str | None = None
    accounts: str | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.client.__exit__(*error)

    def is_public(self) -> bool:
        """Whether anyone can read it without a login, as far as the service tells."""
        return False

    def copies_of(self, message: Message) -> int:
        """How often this digest is there, as far as the service can be read back."""
        return 0

    def send(self, message: Message) -> str:
        """Post the message once, and say what became of it."""
        raise NotImplementedError


def check_audience(place: Place, records: Records, is_private: bool) -> None:
    """Refuse to carry posts from one community to people who may not read them.

    `is_private` is the user's word that only those who may do so can read the place.
    """
    origins = records.posts.select(pl.col("origin").unique()).join(
        records.origins, "origin", "left"
    )
    is_own = (
        pl.col("prefix").str.to_lowercase() == pl.lit(place.prefix, pl.String).str.to_lowercase()
    )
    others = origins.filter(~(is_own | pl.col("is_public")).fill_null(False)).collect()

    def names(rows: pl.DataFrame) -> str:
        return listed(sorted(quoted(each) if each else "a table" for each in rows["origin"]))

    if others.height and place.is_public():
        raise InputError(
            f"Anyone can read {place.name}, and nothing shows that {names(others)} is public. Post"
            " the digest of a store without it."
        )
    if (private := others.filter(is_public=False)).height and not is_private:
        raise InputError(
            f"The digest draws on the private {names(private)}. If everyone in {place.name} may"
            " read that, give `private=`."
        )


def only_prefix(records: Records, platform: str, what: str) -> str:
    """The prefix of the data's only origin on this platform, where a bare number must be."""
    prefixes = records.origins.filter(platform=platform).collect()["prefix"].drop_nulls()
    if len(prefixes) != 1:
        raise InputError(
            f"The data has {'several' if len(prefixes) else 'no'} {what}, so give `to=` a link."
        )
    return prefixes[0]
