"""A community that has been read, with its models fitted or loaded as they are needed."""

import threading
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import polars as pl

from trustprop.base.errors import NotFoundError, quoted
from trustprop.base.parts import Part
from trustprop.data.cleaning import clean
from trustprop.data.dataset import Dataset
from trustprop.data.identity.erasure import name_mark
from trustprop.data.records import Records
from trustprop.data.settings import Settings
from trustprop.prediction.learned.model import LearnedFit, fit_learned, learned_predictor
from trustprop.prediction.model import Predictor
from trustprop.prediction.models import DEFAULT_MODEL, MODELS, path_model
from trustprop.prediction.paper.triads import SavedSums, triad_sums
from trustprop.prediction.ratings import Ratings
from trustprop.ranking.network import Network
from trustprop.routing.router import RouterFit, fit_router
from trustprop.store.reading import Store


class Community:
    """What `load` returns. Give it to any job in place of a path, to read and fit only once."""

    def __init__(
        self,
        records: Records,
        settings: Settings,
        sources: Sequence[str],
        store: Store | None = None,
        fitted: Mapping[str, Any] | None = None,
    ) -> None:
        """Parts that are in the `store`, or were `fitted` elsewhere, are not fitted again."""
        self.records = records
        self.settings = settings
        self.sources = list(sources)
        self._store = store
        self._fitted = fitted or {}
        self.opened = store  # kept by a copy that was fitted again
        self._fitting = {model: threading.Lock() for model in MODELS}
        self._predictors: dict[str, Predictor] = {}

    def __repr__(self) -> str:
        return f"<Community of {len(self.dataset.people):,} people from {', '.join(self.sources)}>"

    @cached_property
    def dataset(self) -> Dataset:
        return self._shelf(
            "dataset", Dataset, lambda: clean(self.records, self.settings), records=self.records
        )

    def scan(self, table: str) -> pl.LazyFrame:
        """A table of the dataset. That of a store stays on disk."""
        if self._store:
            return self._store.scan(f"dataset.{table}.parquet")
        return getattr(self.dataset, table).lazy()

    @cached_property
    def network(self) -> Network:
        return Network(
            self.dataset, self.settings, shelf=self._shelf, corpus=self._fitted.get("corpus")
        )

    @cached_property
    def router(self) -> RouterFit:
        return self._shelf("router", RouterFit, lambda: fit_router(self.network))

    @cached_property
    def ratings(self) -> Ratings:
        return Ratings.of(self.dataset)

    @cached_property
    def learned(self) -> LearnedFit:
        return self._shelf(
            "learned", LearnedFit, lambda: fit_learned(self.ratings, self.settings.seed)
        )

    @cached_property
    def triads(self) -> SavedSums:
        return self._shelf("triads", SavedSums, lambda: SavedSums.of(triad_sums(self.ratings)))

    def predictor(self, model: str) -> Predictor:
        with self._fitting[model]:
            if model not in self._predictors:
                self._predictors[model] = self._fit_predictor(model)
            return self._predictors[model]

    def _fit_predictor(self, model: str) -> Predictor:
        if model == DEFAULT_MODEL:
            return learned_predictor(self.ratings, self.learned)
        if model in ("lin", "lmer"):
            return path_model(model, self.ratings, self.triads.as_arrays())
        return MODELS[model](self.ratings, self.settings.seed)

    def find(self, person: str | int) -> int:
        """The number of a person given by id or name."""
        try:
            return self.dataset.people.find(text := str(person))
        except NotFoundError as error:
            if text in self.settings.exclude or name_mark(text) in self.settings.excluded_names:
                raise NotFoundError(f"{quoted(text)} is left out by --exclude.") from None
            if self.settings.min_posts > 1:
                raise NotFoundError(f"{error} --min-posts may have left them out.") from None
            raise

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

    def is_stale(self) -> bool:
        """Whether it came from a store that has been written since."""
        return self.opened is not None and self.opened.is_replaced()

    def parts(self) -> dict[str, Any]:
        """Everything that a store holds, fitted."""
        network = self.network
        parts = {
            "records": self.records,
            "dataset": self.dataset,
            "labels": network.labels,
            "topic_model": network.topic_model,
        }
        if self.dataset.answers.height:
            parts |= {"index": network.index, "router": self.router}
        if self.scale:
            parts |= {"learned": self.learned, "triads": self.triads}
        return parts

    def _shelf(self, name: str, kind: type[Part], fit: Callable[[], Part], **given: Any) -> Part:
        if self._store and name in self._store.manifest["parts"]:
            return self._store.part(name, kind, **given)
        return self._fitted[name] if name in self._fitted else fit()
