"""The people whom `trustprop.toml` names, by their numbers."""

from contextlib import suppress
from datetime import date
from functools import cached_property

import numpy as np
import polars as pl

from trustprop.base.arrays import NOBODY, Flags, Ints
from trustprop.base.errors import InputError, not_found
from trustprop.base.notes import warn
from trustprop.intake.identity.lookup import Lookup
from trustprop.model.config import Config, Named
from trustprop.model.dataset import Dataset


class Roster:
    """away: those who are away when the data ends, each with their last day away.
    is_available: for each person, whether they may be suggested.
    """

    def __init__(self, dataset: Dataset, config: Config) -> None:
        self._dataset, self.config = dataset, config
        self.team = np.unique([n for each in config.team for n in self.numbers(each)]).astype(int)
        self.caps = {n: cap for each, cap in config.caps.items() for n in self.numbers(each)}
        self.away = {
            number: absence.last
            for each, absences in config.away.items()
            for number in self.numbers(each)
            for absence in absences
            if absence.first <= self.today <= absence.last
        }
        self.never = [n for each in config.never_suggest for n in self.numbers(each)]
        self.is_available: Flags = ~np.isin(
            np.arange(len(dataset.people)), [*self.away, *self.never]
        )

    @cached_property
    def today(self) -> date:
        """The last day in the data, so that the same input always gives the same result."""
        times = pl.concat([self._dataset.posts["created"], self._dataset.ratings["time"]])
        return times.dt.date().to_frame().max().item() or date.today()

    def caps_or(self, usual: int) -> Ints:
        """Everyone's cap."""
        caps = np.full(len(self.is_available), usual)
        caps[list(self.caps)] = list(self.caps.values())
        return caps

    def numbers(self, person: Named) -> list[int]:
        """Everyone with this id or name, since one person may have several accounts."""
        people, typed = self._dataset.people, person.text.removeprefix("@").lower()
        has_name = people.table["name"].str.to_lowercase() == typed
        if found := ((people.table["person"] == person.text) | has_name).arg_true().to_list():
            return found
        with suppress(InputError):  # an address, or the username in one
            [number] = people.numbers(pl.Series([self._lookup.person(person.text, False)]))
            if number != NOBODY:
                return [int(number)]
        # No error, since a new member may not have posted yet, and an erased one never shows.
        warn(f"{person.where}: {not_found('person', person.text, people.table['name'])}")
        return []

    @cached_property
    def _lookup(self) -> Lookup:
        return Lookup(self._dataset.records)
