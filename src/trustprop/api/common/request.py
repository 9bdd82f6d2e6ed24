"""From users' words to a ranking method and its queries."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from trustprop.api.common.community import Community
from trustprop.api.common.options import (
    DataOptions,
    TrustOptions,
    data_options,
    given,
    hints_from,
    names,
)
from trustprop.api.load import Source, load
from trustprop.base.arrays import Floats, Ints
from trustprop.base.errors import InputError
from trustprop.base.notes import SeedsNote, listed, tell, warn
from trustprop.base.progress import step
from trustprop.ranking.evidence import evidence
from trustprop.ranking.method import Method, Query
from trustprop.ranking.methods import find_method
from trustprop.ranking.network import Network
from trustprop.ranking.ordering import best_first, equal_seeds
from trustprop.ranking.pretrust import weighted_seeds
from trustprop.sources.tables.side_tables import read_seeds


def method_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Those that are neither about the data nor about where trust starts."""
    others = {*DataOptions.__optional_keys__, "from_", "pretrust"}
    return {
        name: value for name, value in given(options, TrustOptions).items() if name not in others
    }


class Request:
    """A community, a method fitted on it, and where the user wants trust to start."""

    def __init__(
        self,
        source: Source,
        options: Mapping[str, Any],
        method: str | Method | None = None,
        on_topic: bool = True,
    ) -> None:
        chosen = given(options, TrustOptions)
        unfitted = find_method(method, on_topic, method_options(chosen))
        starts = names(chosen.get("from_"))
        self._pretrust, self._seeds = None, None
        if "pretrust" in chosen:
            if starts:
                raise InputError("Give `from_=` or `pretrust=`, not both.")
            self._pretrust = read_seeds(chosen["pretrust"], hints_from(chosen))
            if self._pretrust.is_empty():
                raise InputError("`pretrust=` lists nobody.")
        self.community: Community = load(source, **data_options(chosen))
        self.network, self.people = self.community.network, self.community.dataset.people
        if "half_life" in chosen and not self.community.is_dated:
            raise InputError("`half_life=` needs dates, and the data has none.")
        if not self.network.size:
            raise InputError("Nobody is left in this data. `info` shows what was dropped.")
        self.method = unfitted.fit(self.network)
        if starts:
            self._seeds = equal_seeds([self.community.find(n) for n in starts], self.network.size)

    def query(self, topic: int | None) -> Query:
        if self._pretrust is None:
            return Query(topic, self._seeds)
        seeds = weighted_seeds(self.network, self._pretrust, topic, self.community.find)
        if seeds is None:
            warn(f"`pretrust=` names nobody for {self.name(topic)}, so its seeds are chosen.")
        return Query(topic, seeds)

    def query_then(self, past: Network, topic: str | None) -> Query:
        """The query for an earlier network, whose people and topics have other numbers."""
        now = None
        if topic and self._pretrust is not None:
            now = self.network.labels.topics["topic"].index_of(topic)
        if (seeds := self.query(now).seeds) is not None:
            seeds = np.r_[seeds, 0][self.network.numbers_of(past)[:-1]]
            seeds /= seeds.sum() or 1
        return Query(None if topic is None else past.labels.find(topic), seeds)

    def announced(self, topic: int | None) -> Query:
        """The query, with a note on any seeds that the method chooses for it."""
        query = self.query(topic)
        if query.seeds is not None:
            return query
        with step("Choosing seeds"):
            seeds = self.method.seeds(query)
        if len(best := best_first(seeds, len(seeds))):
            chosen = self.people.at(best).with_columns(weight=seeds[best])
            topic = topic if self.method.seeds_by_topic else None
            text = f"Seeds{self._about(topic)}: {listed(chosen['name'].to_list())}."
            tell(SeedsNote(text, topic=self.name(topic), seeds=tuple(chosen.rows())))
        return query

    def scores(self, topic: int | None) -> Floats:
        return next(self.scores_by_topic([topic]))

    def scores_by_topic(self, topics: Sequence[int | None]) -> Iterator[Floats]:
        queries = [self.announced(topic) for topic in topics]
        for topic, scores in zip(topics, self.method.score_all(queries), strict=True):
            if not scores.any():
                warn(f"Nobody earns any trust{self._about(topic)} from these seeds and options.")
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
