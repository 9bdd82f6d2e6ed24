"""Routing, judged by who really answered the later questions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import Floats, sums
from trustprop.base.errors import InputError
from trustprop.base.notes import counted
from trustprop.base.progress import step
from trustprop.evaluation.metrics import places
from trustprop.evaluation.report import Report, beside, leads, verdict
from trustprop.evaluation.trials import Asker, Split, caveats, cut_at, windows
from trustprop.index.corpus import Corpus
from trustprop.index.thread_index import tfidf
from trustprop.model.dataset import Dataset
from trustprop.ranking.fading import ages, fade
from trustprop.ranking.method import Method, Query
from trustprop.ranking.network import Network
from trustprop.ranking.subject import EVERYTHING, Subject, Topic
from trustprop.trust.method import Vouched
from trustprop.trust.routing.questions import Questions, tag_names, tag_rows
from trustprop.trust.routing.router import fit_router, routed
from trustprop.trust.text import Text

_MOST_QUESTIONS = 2_000  # per window; a larger window is sampled evenly
_RECENT_DAYS = 30
_TOPIC_FREE_FORMS = {
    "ts-trustrank": "trustrank",
    "ts-appleseed": "appleseed",
    "topic-trustrank": "trustrank",
}
_HITS = ["precision_at_1", "recall_at_10"]

Scores = Iterable[tuple[int, Floats]]
"""For each question, in any order: its row, and everyone's score."""

_CAPTIONS = {
    "accuracy": "Mean reciprocal rank, its 95% interval, and its lead over the best baseline",
    "hits": "How often the first suggestion answered, and the part of the answerers in the top ten",
}


def evaluate_routing(
    now: Network, part: float, ask: Asker, methods: Mapping[str, Method]
) -> Report:
    """Split the later questions into five windows, and route each from the history before it."""
    dataset, seed = now.dataset, now.settings.seed
    periods = windows(dataset, part)
    first, _ = periods[0]
    frames, baselines, unanswered = [], {}, 0
    with step("Routing the later questions", len(periods)) as advance:
        for start, end in periods:
            window = Window(dataset, cut_at(now, start), end)
            unanswered += window.unanswered
            if len(window.asked):
                baselines = dict(window.baselines())
                every = beside(
                    dict(window.methods(methods, ask(EVERYTHING, window.past))), baselines
                )
                frames += [window.judge(name, scores) for name, scores in every.items()]
            advance(1)
    if not frames:
        raise InputError(f"No known person answers a question asked after {first:%Y-%m-%d}.")
    details = pl.concat(frames)
    accuracy = leads(details, "mrr", baselines, seed)
    hits = [
        (name, *rows[_HITS].to_numpy(order="c").mean(axis=0))
        for (name,), rows in details.group_by("method", maintain_order=True)
    ]
    tables = {"accuracy": accuracy, "hits": pl.DataFrame(hits, ["method", *_HITS], orient="row")}
    questions = details.height // len(hits)
    summary = [
        f"Judged on {counted(questions, 'question')} from {first:%Y-%m-%d} on."
        f" Another {unanswered:,} had no answer from anyone who had answered before.",
        f"To find who will answer, {verdict(accuracy, 'mrr')}",
        *caveats(dataset),
    ]
    return Report(tables, _CAPTIONS, summary, details={"routing": details}, seed=seed)


class Window:
    """The questions asked from a cut to `end` that were answered by an earlier answerer."""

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
        self._ids, self._words = (
            dataset.recorded(c, self.asked["record"]) for c in ("id", "words")
        )

    @cached_property
    def _questions(self) -> Questions:
        texts = self._dataset.recorded("text", self.asked["record"])
        questions = Questions.posted(self.past, self._dataset, self.asked)
        return questions.with_mentions(self.past, texts)

    def judge(self, method: str, scores: Scores) -> pl.DataFrame:
        """For each question: the reciprocal rank of its best-placed answerer, P@1 and recall@10."""
        results = np.empty((self.asked.height, 3))
        askers, answerers = self.asked["asker"], self.asked["answerers"]
        for row, everyone in scores:
            own = np.where(self._candidates == askers[row], -np.inf, everyone[self._candidates])
            found = places(own, np.searchsorted(self._candidates, answerers[row]))
            results[row] = 1 / found.min(), found.min() == 1, np.mean(found <= 10)
        cases = self.asked.select(question=self._ids, asked="created", method=pl.lit(method))
        return cases.hstack(pl.DataFrame(results, ["mrr", *_HITS], orient="row"))

    def methods(self, methods: Mapping[str, Method], query: Query) -> Iterator[tuple[str, Scores]]:
        fitted = {name: method.fit(self.past) for name, method in methods.items()}
        vouched = fitted.pop("vouched")
        assert isinstance(vouched, Vouched)
        routes = routed(vouched, query, fit_router(self.past), self._questions)
        yield "route", enumerate(each.scores for each in routes)
        for name in sorted(fitted, key=lambda name: name not in _TOPIC_FREE_FORMS.values()):
            topic_free = fitted[_TOPIC_FREE_FORMS.get(name, name)]
            yield name, self._by_subject(fitted[name], topic_free, query)

    def baselines(self) -> Iterator[tuple[str, Scores]]:
        past, answers = self.past.dataset, self.past.dataset.answers
        author, size = answers["author"].to_numpy(), self.past.size
        rows = np.arange(len(author))
        ones, recent = np.ones(answers.height), fade(ages(answers["created"]), _RECENT_DAYS)
        for name, weights in (("most answers", ones), ("most recent answers", recent)):
            yield name, enumerate([sums(author, weights, size)] * len(self.asked))

        def likeness(asked: sparse.csr_array, theirs: sparse.csr_array, weights: Floats) -> Scores:
            """Each question's dot product with the weighted sum of each person's answers."""
            by_author = sparse.csr_array((weights, (rows, author)), (len(rows), size))
            profiles = (theirs.T @ by_author).tocsr()
            return ((row, (asked[[row]] @ profiles).toarray()[0]) for row in range(asked.shape[0]))

        asked, theirs = self._questions.tags.sign(), tag_rows(past, answers["topics"]).sign()
        yield "answers under the same tags", likeness(asked, theirs, ones)
        # An answer is read together with its question.
        texts = [past.recorded("words", answers[row]) for row in ("record", "thread")]
        corpus = Corpus.of(pl.concat([*texts, self._words]))
        counts = corpus.counts(rows) + corpus.counts(rows + len(rows))
        using = np.bincount(counts.indices, minlength=counts.shape[1])
        idf = (np.log((1 + len(rows)) / (1 + using)) + 1) * (using > 0)
        asked = tfidf(corpus.counts(np.arange(len(self.asked)) + 2 * len(rows)), idf)
        for name, weights in (("TF-IDF likeness", ones), ("TF-IDF likeness with decay", recent)):
            yield name, likeness(asked, tfidf(counts, idf), weights)

    def _by_subject(self, method: Method, topic_free: Method, query: Query) -> Scores:
        """Rank once for each distinct subject. A method of the papers is given only a tag, and
        where there is none its `topic_free` form answers."""
        rows = defaultdict(list)
        for row, subject in enumerate(self._subjects):
            fits = method.takes_any_subject or (method.needs_topic and isinstance(subject, Topic))
            rows[subject if fits else EVERYTHING].append(row)
        for subject, some in rows.items():
            if subject is not EVERYTHING:
                scores = method.score(replace(query, subject=subject))
            else:
                scores = (
                    np.zeros(self.past.size) if topic_free.needs_topic else topic_free.score(query)
                )
            yield from ((row, scores) for row in some)

    @cached_property
    def _subjects(self) -> list[Subject]:
        """Each question's busiest tag, or else its words."""
        topics = list(self.past.labels.topics["topic"]) if self.past.dataset.topics.height else []
        number = {name: n for n, name in enumerate(topics)}
        subjects: list[Subject] = []
        tags = tag_names(self._dataset, self.asked["topics"])
        for own, words in zip(tags, self._words.to_list(), strict=True):
            known = [number[tag] for tag in own if tag in number]
            subjects.append(Topic(topics[min(known)]) if known else Text(" ".join(words or ())))
        return subjects
