"""From what a user types, such as a name or an address, to people and their accounts."""

from collections.abc import Sequence
from contextlib import suppress

import polars as pl

from trustprop.base.errors import NotFoundError
from trustprop.intake.identity.accounts import identities, named, persons_of
from trustprop.model.addresses import address_keys
from trustprop.model.marks import CLAIM, typed_mark
from trustprop.model.people import People
from trustprop.model.records import Records, accounts_in_use


class Lookup:
    """Everyone in the records, whether or not cleaning keeps them."""

    def __init__(self, records: Records) -> None:
        self._accounts = records.accounts.collect()
        table = identities(records).table
        used = accounts_in_use(records).to_frame()
        used = used.with_columns(person=persons_of(pl.col("account"), table))
        self._owners = pl.concat([table.drop("name"), used]).unique()
        self._people = People(named(used["person"], table))

    def person(self, text: str, suggests: bool = True, by_any_name: bool = False) -> str:
        """The id of the person meant by an id, a name, an account or an address.

        Former and full names count only with `by_any_name`, since they would reveal who is behind
        an anonymised account.
        """
        if (self._owners["person"] == text).any():
            return text
        try:
            return self._people.table["person"][self._people.find(text, suggests)]
        except NotFoundError:
            keys = [text, *address_keys(text)]
            # A similar address matches only the accounts whose own address is not known in full.
            has_link = pl.col("links").list.eval(pl.element().is_in(keys)).list.any()
            claims = [CLAIM + key for key in keys]
            matches = self._accounts.filter(
                pl.col("account").is_in(keys)
                | (has_link & pl.col("person").is_null())
                | pl.col("links").list.eval(pl.element().is_in(claims)).list.any()
                | (pl.col("name").str.to_lowercase() == text.strip().lower())
                | (pl.col("login").str.to_lowercase() == text.strip().removeprefix("@").lower())
                | (pl.col("name_marks").list.contains(typed_mark(text)) & by_any_name)
            )
            if len(found := self.owners(pl.Series([text, *matches["account"]]))) == 1:
                return found[0]
            raise

    def persons(self, texts: pl.Series) -> pl.Series:
        """Apply `person` to a column of texts. A text that matches nobody stays as it is."""
        unknown = texts.filter(~texts.is_in(self._owners["person"].implode())).drop_nulls().unique()
        # Looking each one up is slow, so that is done only where something may be found.
        spelt = unknown.str.strip_chars().str.strip_prefix("'").str.to_lowercase()
        known = pl.concat([self._accounts["name"], *self._owners]).str.to_lowercase()
        could_be = spelt.is_in(known.implode()) | unknown.str.contains("@| ")
        names = self._people.table.unique("name", keep="none")
        found = dict(
            names.filter(pl.col("name").is_in(unknown.implode())).select("name", "person").rows()
        )
        for text in set(unknown.filter(could_be)) - found.keys():
            with suppress(NotFoundError):
                found[text] = self.person(text, suggests=False)
        return texts.replace(found) if found else texts

    def owners(self, accounts: pl.Series) -> list[str]:
        rows = self._owners.filter(pl.col("account").is_in(accounts.implode()))
        return rows["person"].unique().sort().to_list()

    def accounts(self, persons: Sequence[str]) -> pl.Series:
        return self._owners.filter(pl.col("person").is_in(persons))["account"].sort()
