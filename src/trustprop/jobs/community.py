"""A community that has been read, with its models fitted or loaded as they are needed."""

import re
from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from datetime import datetime
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from trustprop.base.arrays import NOBODY
from trustprop.base.errors import NotFoundError
from trustprop.base.fitted import Fitted, ModelCache, Saved
from trustprop.intake.cleaning.steps import clean
from trustprop.intake.identity.erasure import is_erased
from trustprop.intake.identity.lookup import Lookup
from trustprop.model.acts import RATING
from trustprop.model.config import Config
from trustprop.model.dataset import Cleaned, Dataset
from trustprop.model.records import VOUCH_LIST, Records
from trustprop.model.settings import Settings
from trustprop.prediction.model import Predictor
from trustprop.prediction.ratings import Ratings
from trustprop.ranking.network import Network
from trustprop.ratings.chains import Chains
from trustprop.ratings.models import DEFAULT_MODEL, MODELS
from trustprop.sources.platforms import community_names
from trustprop.store.reading import Store
from trustprop.store.stages import everything, ratings_of
from trustprop.trust.routing.router import ROUTER, RouterFit


class Community:
    """What `load` returns. Give it to any job in place of a path, to read and fit only once."""

    def __init__(
        self,
        records: Records,
        settings: Settings,
        sources: Sequence[str],
        store: Store | None = None,
    ) -> None:
        """Models that are up to date in the `store` are not fitted again."""
        self.records = records
        self.settings = settings
        self.sources = list(sources)
        self.opened = self._store = store  # a refitted copy keeps `opened`, but not `_store`
        self.as_of: datetime | None = None  # the cut-off, if later rows were left out
        self.config = Config()
        self.cache = ModelCache(self._stored)

    def __repr__(self) -> str:
        return f"<Community of {len(self.dataset.people):,} people from {', '.join(self.sources)}>"

    @cached_property
    def name(self) -> str:
        """The community's name, taken from its links, or else from its first file's name."""
        names = community_names(self.records.origins) or [
            re.sub(r"(?i) Slack export .*|(\.\w{1,7})+$", "", source).replace("_", " ") or source
            for source in self.sources[:1]
            if source != "a frame"
        ]
        first, *others = list(dict.fromkeys(names)) or ["Community"]
        return (
            f"{first} and {len(others)} more" if len(others) > 1 else " and ".join([first, *others])
        )

    @cached_property
    def dataset(self) -> Dataset:
        cleaned = self.cache.get(Cleaned, lambda: clean(self.records, self.settings).cleaned)
        return Dataset(self.records, cleaned)

    @cached_property
    def network(self) -> Network:
        return Network(self.dataset, self.settings, self.cache, self.config)

    def with_config(self, config: Config) -> Self:
        """The same community and fitted models, under another config."""
        if config == self.config:
            return self
        other = copy(self)
        other.config = config
        vars(other).pop("network", None)
        return other

    @property
    def router(self) -> RouterFit:
        return ROUTER.of(self.network)

    @property
    def ratings(self) -> Ratings:
        return ratings_of(self.network)

    def model(self, name: str) -> Predictor:
        make = Chains if name == DEFAULT_MODEL and self.are_ratings_public else MODELS[name]
        return self.network.remembered(
            ("model", name), lambda: make(self.settings.seed).fit(self.ratings, self.cache)
        )

    @cached_property
    def are_ratings_public(self) -> bool:
        """Whether every rating, if there is any, comes from a list of vouches."""
        ratings = self.records.acts.filter(kind=RATING)
        return ratings.select(pl.col("origin").eq_missing(VOUCH_LIST).all()).collect().item()

    def find(self, person: str | int) -> int:
        """The number of a person given by id or name. An erased person counts as unknown."""
        people = self.dataset.people
        try:
            return people.find(str(person))
        except NotFoundError as error:
            with suppress(NotFoundError):
                return people.find(self.lookup.person(str(person)))
            if self.settings.min_posts > 1:
                raise NotFoundError(
                    str(error), advice="`min_posts=` may have left them out."
                ) from None
            raise

    def has_erased(self, person: str) -> bool:
        return is_erased(person, self.settings.erased)

    def ids(self, texts: pl.Series) -> pl.Series:
        """Convert a column of people, given in any form that `find` accepts, to ids."""
        unknown = np.count_nonzero(self.dataset.people.numbers(texts) == NOBODY)
        return texts if unknown == texts.null_count() else self.lookup.persons(texts)

    @cached_property
    def lookup(self) -> Lookup:
        return Lookup(self.records)

    def person(self, person: str | int) -> tuple[str, str]:
        """The id and name of a person given by either."""
        found, name = self.dataset.persons.row(self.find(person))
        return found, name

    @cached_property
    def is_dated(self) -> bool:
        return bool(self.dataset.posts["created"].count() + self.dataset.ratings["time"].count())

    @cached_property
    def scale(self) -> tuple[float, float] | None:
        """The lowest and highest rating, if there are any."""
        has_ratings = self.dataset.ratings["rating"].count()
        return (self.ratings.scale.low, self.ratings.scale.high) if has_ratings else None

    def fitted(self) -> list[Fitted]:
        """Everything that a store holds, with every model fitted."""
        return everything(self.network)

    def _stored(self, kind: type[Fitted]) -> Saved | None:
        if self._store and (kind is Cleaned or self._suits_store):
            return self._store.find(kind)
        return None

    @cached_property
    def _suits_store(self) -> bool:
        """Whether the stored models suit the dataset. Cleaning it again may renumber its people,
        and an older store was fitted as if all venues were one and every rating backed answers."""
        assert self._store
        if self._store.find(Cleaned):
            return True
        dataset = self.dataset
        is_mixed = dataset.venues.height > 1 or (dataset.answer_count and dataset.ratings.height)
        return not is_mixed and self._store.is_numbered_as(dataset.cleaned)
