"""From users' words to a ranking query."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from trustprop.api.common.community import Community
from trustprop.api.common.options import TrustOptions, data_options, given, hints_from, names
from trustprop.api.load import Source, load
from trustprop.base.arrays import Floats, Ints
from trustprop.base.errors import InputError
from trustprop.base.progress import log, step
from trustprop.ranking.evidence import evidence
from trustprop.ranking.methods import Method
from trustprop.ranking.network import Network, Query, Setup
from trustprop.ranking.ordering import best_first, equal_seeds
from trustprop.ranking.papers.seeds import weighted_seeds
from trustprop.sources.tables.side_tables import read_seeds

_SEEDS_NAMED = 10
_PASSED_ON = ("damping", "coverage_power", "dead_ends", "seeds_by", "seed_count")


class Asking:
    """A community, and the trust options asked of it."""

    def __init__(self, source: Source, options: Mapping[str, Any]) -> None:
        chosen = given(options, TrustOptions)
        self._query = Query(**{name: chosen[name] for name in _PASSED_ON if name in chosen})
        starts = names(chosen.get("from_"))
        self._pretrust = None
        if "pretrust" in chosen:
            if starts:
                raise InputError("Give --from or --pretrust, not both.")
            self._pretrust = read_seeds(chosen["pretrust"], hints_from(chosen))
            if self._pretrust.is_empty():
                raise InputError("--pretrust lists nobody.")
        self.community: Community = load(source, **data_options(chosen))
        self.network = self.community.network
        if (half_life := chosen.get("half_life")) is not None:
            if not half_life > 0:
                raise InputError("--half-life must be above 0 days.")
            if not self.community.is_dated:
                raise InputError("--half-life needs dates, and the data has none.")
            self.network = self.network.faded(half_life)
        self.people = self.community.dataset.people
        if not self.network.size:
            raise InputError("Nobody is left in this data. `info` shows what was dropped.")
        if starts:
            seeds = equal_seeds([self.community.find(name) for name in starts], self.network.size)
            self._query = replace(self._query, seeds=seeds)

    def query(self, topic: int | None) -> Query:
        if self._pretrust is None:
            return replace(self._query, topic=topic)
        seeds = weighted_seeds(self.network, self._pretrust, topic, self.community.find)
        if seeds is None:
            log.warning(
                "--pretrust names nobody for %s, so its seeds are chosen.", self.name(topic)
            )
        return replace(self._query, topic=topic, seeds=seeds)

    def query_then(self, past: Network, topic: str | None) -> Query:
        """The query for an earlier network, whose people and topics have other numbers."""
        query = self.query(
            self.network.labels.topics["topic"].index_of(topic)
            if topic and self._pretrust is not None
            else None
        )
        seeds = None
        if query.seeds is not None:
            seeds = np.r_[query.seeds, 0][self.people.numbers(past.dataset.persons["person"])]
            seeds /= seeds.sum() or 1
        return replace(query, topic=None if topic is None else past.labels.find(topic), seeds=seeds)

    def setup(self, method: Method, topic: int | None) -> Setup:
        """The method's setup, with a note on any seeds that it chose."""
        query = self.query(topic)
        with step("Choosing seeds"):
            setup = method.setup(self.network, query)
        if query.seeds is None and setup.seeds.any():
            chosen = self.people.at(best_first(setup.seeds, len(setup.seeds)))["name"]
            more = f" and {len(chosen) - _SEEDS_NAMED} more" * (len(chosen) > _SEEDS_NAMED)
            log.info(
                "Seeds%s: %s%s.", self._about(topic), ", ".join(chosen.head(_SEEDS_NAMED)), more
            )
        return setup

    def scores(self, method: Method, topic: int | None) -> Floats:
        return next(self.scores_by_topic(method, [topic]))

    def scores_by_topic(self, method: Method, topics: Sequence[int | None]) -> Iterator[Floats]:
        setups = [self.setup(method, topic) for topic in topics]
        for topic, scores in zip(topics, method.run_all(setups), strict=True):
            if not scores.any():
                log.warning(
                    "Nobody earns any trust%s from these seeds and options.", self._about(topic)
                )
            yield scores

    def listed(self, people: Ints, scores: Floats, topic: int | None) -> pl.DataFrame:
        """A row for each of these people, with their score and their evidence."""
        facts = evidence(self.network, people, topic).drop("number")
        return self.people.at(people).with_columns(pl.Series("score", scores), *facts)

    def _about(self, topic: int | None) -> str:
        return "" if topic is None else f" for {self.name(topic)}"

    def topics(self, wanted: list[str], main: int) -> list[int]:
        """The numbers of the `wanted` topics, or else of the `main` busiest."""
        model = self.network.labels
        model.require_topics()
        if not wanted:
            return list(range(min(main, model.topics.height)))
        return list(dict.fromkeys(model.find(name) for name in wanted))

    def name(self, topic: int | None) -> str | None:
        return None if topic is None else self.network.labels.topics["topic"][topic]
