"""Rankings of experts, judged by who goes on to give good answers on each topic."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from trustprop.base.arrays import NOBODY, Floats, Ints, sums
from trustprop.base.errors import InputError
from trustprop.base.progress import step
from trustprop.data.dataset import Dataset
from trustprop.evaluation.future import Cut, compared, verdict
from trustprop.evaluation.metrics import ndcg
from trustprop.evaluation.report import Report
from trustprop.ranking.fading import days, fade
from trustprop.ranking.method import Method, Query
from trustprop.ranking.network import Network
from trustprop.ranking.ordering import best_first, significant
from trustprop.text.corpus import Corpus
from trustprop.text.guessing import guess_labels

TOPICS = 15
_LEAST_PEOPLE = 3

_CAPTIONS = {
    "accuracy": "nDCG@10 on later answers, its 95% interval, and its lead over the best baseline",
    "character": "A topic's own list over the others' lists; later answers ordered as voted",
}


@dataclass(frozen=True)
class Trial:
    """A topic of the past, each person's gain from later answers in it, and the pairs of known
    people who answered one later question with different scores."""

    topic: int
    gains: Floats
    winners: Ints
    losers: Ints


def evaluate_experts(
    dataset: Dataset,
    cut: Cut,
    topics: Sequence[int],
    query: Callable[[int], Query],
    methods: Mapping[str, Method],
) -> Report:
    """`topics` are the past's. By default, the most answered that known people answer later."""
    trials = find_trials(dataset, cut, topics)
    queries = [query(trial.topic) for trial in trials]
    scores: dict[str, list[Floats]] = {}
    with step("Running each method", len(methods)) as advance:
        for name, method in methods.items():
            scores[name] = list(method.fit(cut.past).score_all(queries))
            advance(1)
    counts = [baselines(cut.past, trial.topic) for trial in trials]
    scores |= {name: [each[name] for each in counts] for name in counts[0]}
    judged = {name: judge(each, trials) for name, each in scores.items()}
    accuracy = compared(
        "ndcg",
        {name: own for name, (own, _, _) in judged.items()},
        list(counts[0]),
        cut.past.settings.seed,
    )
    character = pl.DataFrame(
        [(name, ratio, agreement) for name, (_, ratio, agreement) in judged.items()],
        {"method": pl.String, "own_list": pl.Float64, "vote_order": pl.Float64},
        orient="row",
    ).with_columns(pairs=sum(len(trial.winners) for trial in trials))
    about = f"Ranked on the time before {cut.time:%Y-%m-%d}; judged on {len(trials)} topics after."
    tables = {"accuracy": accuracy, "character": character}
    return Report(tables, _CAPTIONS, [about, *verdict(accuracy, "ndcg", "nDCG@10", dataset)])


def find_trials(dataset: Dataset, cut: Cut, topics: Sequence[int]) -> list[Trial]:
    model = cut.past.labels
    model.require_topics()
    is_answer = cut.past.dataset.posts["is_answer"].to_numpy()
    labelled = model.posts.collect()
    answered = sums(labelled["topic"], is_answer[labelled["post"]], model.topics.height)
    later = cut.later.with_columns(_later_topics(dataset, cut)).filter(
        "is_answer", pl.col("author") != NOBODY
    )
    later = later.explode("topics").drop_nulls("topics")
    people = later.group_by("topics").agg(pl.col("author").n_unique())
    busy = set(people.filter(pl.col("author") >= (1 if topics else _LEAST_PEOPLE))["topics"])
    chosen = [t for t in topics or best_first(answered).tolist() if t in busy][
        : len(topics) or TOPICS
    ]
    if not chosen:
        raise InputError(
            f"Too few known people answer after {cut.time:%Y-%m-%d} to judge any topic."
        )
    trials = []
    for topic in chosen:
        answers = later.filter(topics=topic)
        best = (
            answers.group_by("thread", "author")
            .agg(pl.max("score"))
            .sort("thread", "score", "author")
        )
        best = best.group_by("thread", maintain_order=True).tail(100)  # pairs grow as the square
        pairs = best.join(best, "thread").filter(pl.col("score") > pl.col("score_right"))
        gains = sums(answers["author"], 1 + answers["score"].clip(0), cut.past.size)
        trials.append(
            Trial(topic, gains, pairs["author"].to_numpy(), pairs["author_right"].to_numpy())
        )
    return trials


def _later_topics(dataset: Dataset, cut: Cut) -> pl.Series:
    """Each later post's topics, as the past numbers them."""
    past, model = cut.past.dataset, cut.past.labels
    if past.topics.height:
        names = model.topics["topic"]
        numbers = dataset.topics["topic"].replace_strict(names, range(len(names)), default=None)
        known = pl.element().replace_strict(range(len(numbers)), numbers).drop_nulls()
        return cut.later["topics"].list.eval(known)
    # The past found its own topics, so later threads take the ones that fit their words.
    words = [
        past.recorded("words", past.posts["record"]),
        dataset.recorded("words", cut.later["record"]),
    ]
    threads = np.r_[np.zeros(past.posts.height, int), cut.later["thread"] + 1]
    labels = guess_labels(Corpus.of(pl.concat(words)), threads, model.matrix(len(threads)))
    return pl.Series("topics", labels[past.posts.height :].tolil().rows.tolist(), pl.List(pl.Int32))


def baselines(network: Network, topic: int) -> dict[str, Floats]:
    """Recent means with a half-life of an eighth of the history."""
    history = days(network.dataset.posts["created"])
    counts = {}
    for where, answers in (
        ("in the topic", network.answers_in(topic)),
        ("overall", network.dataset.answers),
    ):
        recent = fade(
            np.nanmax(history) - days(answers["created"]),
            float(np.nanmax(history) - np.nanmin(history)) / 8,
        )
        counts[f"answers {where}"] = sums(answers["author"], np.ones(answers.height), network.size)
        counts[f"recent answers {where}"] = sums(answers["author"], recent, network.size)
        if where != "overall":
            counts[f"score {where}"] = sums(answers["author"], answers["score"], network.size)
    return counts


def judge(
    scores: Sequence[Floats], trials: Sequence[Trial]
) -> tuple[Floats, float | None, float | None]:
    """Each topic's nDCG; its own list's over the others'; the part of pairs in the votes' order."""
    lists = [best_first(each, 10) for each in scores]
    table = np.array([[ndcg(listed, trial.gains) for listed in lists] for trial in trials])
    own, others = np.diag(table), table[~np.eye(len(table), dtype=bool)]
    signs = np.concatenate(
        [
            np.sign(significant(s[t.winners]) - significant(s[t.losers]))
            for s, t in zip(scores, trials, strict=True)
        ]
    )
    ratio = float(own.mean() / others.mean()) if others.any() else None
    return own, ratio, float((signs.mean() + 1) / 2) if len(signs) else None
