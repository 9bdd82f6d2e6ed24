"""Routing, judged by who really answered the later questions."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from itertools import groupby

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import NOBODY, Floats, Ints, sums
from trustprop.base.errors import InputError
from trustprop.base.notes import counted
from trustprop.base.progress import step
from trustprop.evaluation.future import caveats, compared, cut_at, cut_time, verdict
from trustprop.evaluation.metrics import places
from trustprop.evaluation.report import Report
from trustprop.evaluation.trials import Split
from trustprop.index.corpus import Corpus
from trustprop.index.thread_index import tfidf
from trustprop.model.dataset import Dataset
from trustprop.ranking.fading import ages, fade
from trustprop.ranking.method import Method, Query
from trustprop.ranking.network import Network
from trustprop.trust.method import Vouched
from trustprop.trust.routing.questions import Questions, tag_names, tag_rows
from trustprop.trust.routing.router import fit_router, routed

WINDOWS = 5
_MOST_QUESTIONS = 2_000  # in a window; past that, an even sample
_RECENT_DAYS = 30
_TOPIC_FREE_FORMS = {
    "trustrank": "trustrank",
    "appleseed": "appleseed",
    "ts-trustrank": "trustrank",
    "ts-appleseed": "appleseed",
    "topic-trustrank": "trustrank",
}

_CAPTIONS = {
    "accuracy": "Mean reciprocal rank, its 95% interval, and its lead over the best baseline",
    "hits": "How often the first suggestion answered, and the part of the answerers in the top ten",
}


def evaluate_routing(
    now: Network, part: float, query: Callable[[Network], Query], methods: Mapping[str, Method]
) -> Report:
    """The later questions fall in five windows. Each is routed from the history before it."""
    dataset, seed = now.dataset, now.settings.seed
    starts = sorted({cut_time(dataset, part + (1 - part) * n / WINDOWS) for n in range(WINDOWS)})
    results: dict[str, list[tuple[float, float, float]]] = {}
    baselines, unanswered = [], 0
    with step("Routing the later questions", len(starts)) as advance:
        for start, end in zip(starts, [*starts[1:], datetime.max], strict=True):
            window = Window(dataset, cut_at(now, start), end)
            unanswered += window.unanswered
            if len(window.asked):
                simple = dict(window.baselines())
                baselines = list(simple)
                for name, scores in (
                    dict(window.methods(methods, query(window.past))) | simple
                ).items():
                    results.setdefault(name, []).extend(window.judge(scores))
            advance(1)
    if not results:
        raise InputError(f"No known person answers a question asked after {starts[0]:%Y-%m-%d}.")
    metrics = {name: np.array(rows) for name, rows in results.items()}
    accuracy = compared(
        "mrr", {name: rows[:, 0] for name, rows in metrics.items()}, baselines, seed
    )
    hits = pl.DataFrame(
        [(name, *rows[:, 1:].mean(axis=0)) for name, rows in metrics.items()],
        ["method", "precision_at_1", "recall_at_10"],
        orient="row",
    )
    about = (
        f"Judged on {counted(len(metrics['route']), 'question')} from {starts[0]:%Y-%m-%d} on."
        f" Another {unanswered:,} had no answer from anyone who had answered before."
    )
    return Report(
        {"accuracy": accuracy, "hits": hits},
        _CAPTIONS,
        [about, f"To find who will answer, {verdict(accuracy, 'mrr')}", *caveats(dataset)],
    )


class Window:
    """The questions from a cut to `end` that someone who had answered before went on to answer."""

    def __init__(self, dataset: Dataset, cut: Split, end: datetime) -> None:
        self.past = past = cut.known
        self._dataset = dataset
        self._candidates = np.unique(past.dataset.answers["author"])
        asked = cut.hidden.filter(~pl.col("is_answer"), pl.col("created") < end)
        answers = cut.hidden.filter(
            "is_answer",
            pl.col("author").is_in(self._candidates),
            pl.col("author") != pl.col("asker"),
        )
        answerers = answers.group_by("thread").agg(answerers=pl.col("author").unique())
        known = asked.join(answerers, "thread").sort("record")
        self.unanswered = asked.height - known.height
        self.asked = known.gather_every(1 + known.height // _MOST_QUESTIONS)
        self._words = dataset.recorded("words", self.asked["record"])
        self._tags = tag_names(dataset, self.asked["topics"])

    def judge(self, scores: Iterable[tuple[int, Floats]]) -> list[tuple[float, float, float]]:
        """Reciprocal rank, P@1 and recall@10, from everyone's scores for each numbered question."""
        results = {}
        askers, answerers = self.asked["asker"], self.asked["answerers"]
        for row, everyone in scores:
            own = np.where(self._candidates == askers[row], -np.inf, everyone[self._candidates])
            found = places(own, np.searchsorted(self._candidates, answerers[row]))
            results[row] = (1 / found.min(), float(found.min() == 1), float(np.mean(found <= 10)))
        return [results[row] for row in range(len(self.asked))]

    def questions(self) -> Questions:
        return Questions.posted(self.past, self._dataset, self.asked)

    def methods(
        self, methods: Mapping[str, Method], query: Query
    ) -> Iterator[tuple[str, Iterable[tuple[int, Floats]]]]:
        fitted = {name: method.fit(self.past) for name, method in methods.items()}
        vouched = fitted["vouched"]
        assert isinstance(vouched, Vouched)
        yield (
            "route",
            enumerate(
                each.scores
                for each in routed(vouched, query, fit_router(self.past), self.questions())
            ),
        )
        for name in _TOPIC_FREE_FORMS:
            yield name, self._by_topic(fitted, name, query)

    def baselines(self) -> Iterator[tuple[str, Iterable[tuple[int, Floats]]]]:
        past, answers = self.past.dataset, self.past.dataset.answers
        author, size = answers["author"].to_numpy(), self.past.size
        ones, recent = np.ones(answers.height), fade(ages(answers["created"]), _RECENT_DAYS)
        for name, weights in (("most answers", ones), ("most recent answers", recent)):
            yield name, enumerate([sums(author, weights, size)] * len(self.asked))

        def likeness(
            asked: sparse.csr_array, rows: sparse.csr_array, weights: Floats
        ) -> Iterator[Floats]:
            profiles = (
                rows.T
                @ sparse.csr_array((weights, (np.arange(len(author)), author)), (len(author), size))
            ).tocsr()
            return ((asked[[row]] @ profiles).toarray()[0] for row in range(asked.shape[0]))

        asked, theirs = self.questions().tags.sign(), tag_rows(past, answers["topics"]).sign()
        yield (
            "answers under the same tags",
            enumerate(likeness(asked, theirs, ones)),
        )
        # An answer is read together with its question.
        texts = [past.recorded("words", answers[row]) for row in ("record", "thread")]
        corpus = Corpus.of(pl.concat([*texts, self._words]))
        rows = np.arange(len(author))
        counts = corpus.counts(rows) + corpus.counts(rows + len(rows))
        using = np.bincount(counts.indices, minlength=counts.shape[1])
        rarity = (np.log((1 + len(rows)) / (1 + using)) + 1) * (using > 0)
        asked = tfidf(corpus.counts(np.arange(len(self.asked)) + 2 * len(rows)), rarity)
        for name, weights in (("TF-IDF likeness", ones), ("TF-IDF likeness with decay", recent)):
            yield name, enumerate(likeness(asked, tfidf(counts, rarity), weights))

    def _by_topic(
        self, methods: Mapping[str, Method], name: str, query: Query
    ) -> Iterator[tuple[int, Floats]]:
        """A paper's method on the question's busiest tag. With no tag, its topic-free form."""
        topics = (
            self._busiest_tags() if methods[name].needs_topic else np.full(len(self.asked), NOBODY)
        )
        for topic, rows in groupby(np.argsort(topics).tolist(), key=lambda row: int(topics[row])):
            if topic == NOBODY:
                scores = methods[_TOPIC_FREE_FORMS[name]].score(query)
            else:
                scores = methods[name].score(replace(query, topic=topic))
            yield from ((row, scores) for row in rows)

    def _busiest_tags(self) -> Ints:
        if not self.past.dataset.topics.height:
            return np.full(len(self.asked), NOBODY)
        number = {name: n for n, name in enumerate(self.past.labels.topics["topic"])}
        return np.array(
            [min((number[t] for t in tags if t in number), default=NOBODY) for tags in self._tags]
        )
