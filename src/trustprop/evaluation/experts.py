"""Rankings of experts, judged on two yardsticks, since who knows and who is around differ.

Who knows: rank on a random half of the threads, and judge on the other half.
Who knows and is around: rank on the past, and judge on the future.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from trustprop.base.arrays import Floats, Ints, sums
from trustprop.base.errors import InputError
from trustprop.base.progress import step
from trustprop.base.words import to_words
from trustprop.evaluation.cited import cited_precision
from trustprop.evaluation.metrics import ndcg
from trustprop.evaluation.report import ACTIVE, Report, beside, leads, verdict
from trustprop.evaluation.trials import (
    Asker,
    Split,
    Trial,
    caveats,
    cut_at,
    cut_time,
    find_trials,
    hide_half,
    known_answers,
    rivals,
    untagged,
)
from trustprop.index.labels import DISCOVERED
from trustprop.model.records import TEXTS
from trustprop.ranking.fading import ages, fade
from trustprop.ranking.method import Method
from trustprop.ranking.network import Network
from trustprop.ranking.ordering import best_first, significant
from trustprop.ranking.subject import Topic
from trustprop.trust.quality import quality_of
from trustprop.trust.text import Text

_RECENT = 8  # half-lives in the history, for the baselines that count recent answers
_HOLDS_WORDS = "answers in threads that hold the words"
_QUALITY = (
    "When two people answer one question, the one with the higher quality gets more votes {:.0%} of"
    " the time, and the one with more answers {:.0%}. A coin gets 50%."
)
_CITED = (
    "Of the threads cited for a typed subject, {cited_precision:.0%} had the tag that was typed."
    " Others may be on the subject too."
)

_CAPTIONS = {
    "knowledge": "Who knows: nDCG@10 on hidden threads, its 95% interval, and its lead over the"
    " best simple rule. own_list is that nDCG divided by what the other topics' lists would get",
    "about": "The same with the tags erased, and each tag's name typed as the subject",
    "cited": "With the tags erased and each typed: the part of the three leaders' first two reasons"
    " that had the tag; and the same if related posts fill in for those with one close answer",
    "quality": "Of two who answered one hidden question, how often the higher got more votes",
    "accuracy": "Who knows and is around: the same nDCG@10, on later answers",
    "character": "On later answers: own_list, and how often two rivals are ordered as voted",
}


def evaluate_experts(
    whole: Network, cut: float, topics: Sequence[str], ask: Asker, methods: Mapping[str, Method]
) -> Report:
    """Judge rankings of experts on `topics`, by default the most answered. Without dates, only the
    first yardstick applies."""
    dataset = whole.dataset
    if not dataset.answer_count:
        raise InputError("This experiment needs posts with answers, and the data has none.")
    tables, details, summary = {}, {}, []

    def enter(name: str, contest: _Contest, purpose: str) -> None:
        details[name] = contest.details()
        tables[name] = leads(details[name], "ndcg", contest.rules, whole.settings.seed)
        summary.append(f"{purpose}, {verdict(tables[name], 'ndcg')}")

    if half := _by_topics(whole, hide_half(whole), topics, ask, methods):
        enter("knowledge", half, "To find who knows a topic")
        tables["knowledge"] = tables["knowledge"].with_columns(half.character()["own_list"])
        if typed := _by_typed_words(half, ask, methods):
            enter("about", typed, "For a subject typed as `about=`")
        if (ordered := _quality(half.split)) is not None:
            tables["quality"] = ordered
            summary.append(_QUALITY.format(*ordered["ordered_rightly"]))
        summary.append(half.basis("with half of the threads hidden"))
    if (cited := cited_precision(whole, topics, ask, methods["vouched"])) is not None:
        tables["cited"] = cited
        summary.append(_CITED.format(**cited.row(0, named=True)))
    if dataset.posts["created"].count():
        time = cut_time(dataset, cut)
        methods = beside(methods, {ACTIVE: methods["vouched"].using({"active": True})})
        if future := _by_topics(whole, cut_at(whole, time), topics, ask, methods):
            enter("accuracy", future, "To find who knows and is still around")
            tables["character"] = future.character()
            summary += [future.basis(f"ranked on the time before {time:%Y-%m-%d}")]
            summary += caveats(dataset)
    if not tables:
        raise InputError("Too few people answer more than once to judge any topic.")
    if dataset.topics.is_empty():
        summary.insert(0, f"{DISCOVERED} So the lists are judged against guesses too.")
    return Report(tables, _CAPTIONS, summary, details=details, seed=whole.settings.seed)


@dataclass(frozen=True)
class _Contest:
    """`scores` has everyone's score in each trial, by each method and each of the `rules`."""

    split: Split
    trials: list[Trial]
    scores: dict[str, list[Floats]]
    rules: list[str]

    def basis(self, how: str) -> str:
        """A sentence on the sample size. Intervals resample topics, so one topic gives no width."""
        if len(self.trials) == 1:
            return f"That is from one topic, {how}, so it could be chance."
        return f"That is from {len(self.trials)} topics, {how}."

    def details(self) -> pl.DataFrame:
        names = self.split.known.labels.topics["topic"]
        rows = [
            (names[trial.topic], method, ndcg(best_first(scores, 10), trial.gains))
            for method, each in self.scores.items()
            for scores, trial in zip(each, self.trials, strict=True)
        ]
        return pl.DataFrame(rows, ["topic", "method", "ndcg"], orient="row")

    def character(self) -> pl.DataFrame:
        """own_list: the nDCG of each topic's own list, over that of the other topics' lists.
        vote_order: the part of the pairs of rivals that are ordered as their votes were."""
        rows, trials = [], self.trials
        for method, scores in self.scores.items():
            lists = [best_first(each, 10) for each in scores]
            table = np.array([[ndcg(listed, trial.gains) for listed in lists] for trial in trials])
            own, others = np.diag(table), table[~np.eye(len(table), dtype=bool)]
            signs = [_signs(s, t.winners, t.losers) for s, t in zip(scores, trials, strict=True)]
            ratio = own.mean() / others.mean() if others.any() else None
            rows.append((method, ratio, _agreement(np.concatenate(signs))))
        schema = {"method": pl.String, "own_list": pl.Float64, "vote_order": pl.Float64}
        pairs = sum(len(trial.winners) for trial in trials)
        return pl.DataFrame(rows, schema, orient="row").with_columns(pairs=pairs)


def _by_topics(
    whole: Network, split: Split, topics: Sequence[str], ask: Asker, methods: Mapping[str, Method]
) -> _Contest | None:
    known = split.known
    if not known.dataset.answer_count:
        return None
    names = known.labels.topics["topic"]
    numbers = [known.labels.find(name) for name in topics if name in names]
    if not (trials := find_trials(whole.dataset, split, numbers)) or (topics and not numbers):
        return None
    queries, scores = [ask(Topic(names[trial.topic]), known) for trial in trials], {}
    with step("Running each method", len(methods)) as advance:
        for name, method in methods.items():
            scores[name] = list(method.fit(known).score_all(queries))
            advance(1)
    counts = [baselines(known, trial.topic) for trial in trials]
    rules = {name: [each[name] for each in counts] for name in counts[0]}
    return _Contest(split, trials, beside(scores, rules), list(rules))


def _by_typed_words(
    contest: _Contest, ask: Asker, methods: Mapping[str, Method]
) -> _Contest | None:
    """Rerun the contest with tags erased and their names typed as subjects; None if none can be."""
    known = contest.split.known
    names, dataset = known.labels.topics["topic"], known.dataset
    words = to_words(names).cast(TEXTS)
    trials = [trial for trial in contest.trials if len(words[trial.topic])]
    if not trials or dataset.topics.is_empty():
        return None
    bare = untagged(known)
    number = bare.numbers_of(known)[:-1]
    queries = [ask(Text(names[trial.topic]), bare) for trial in trials]
    scores = {
        name: [each[number] for each in method.fit(bare).score_all(queries)]
        for name, method in methods.items()
        if method.takes_any_subject
    }
    texts = dataset.posts.select("thread", dataset.recorded("words", dataset.posts["record"]))
    answers = dataset.answers.select("thread", "author").unique()
    counts = []
    for trial in trials:
        kept = answers
        for word in words[trial.topic]:
            kept = kept.join(texts.filter(pl.col("words").list.contains(word)), "thread", "semi")
        counts.append(sums(kept["author"], None, known.size))
    return _Contest(contest.split, trials, beside(scores, {_HOLDS_WORDS: counts}), [_HOLDS_WORDS])


def _quality(split: Split) -> pl.DataFrame | None:
    """How often quality, and the count of answers, order two rivals as their votes did. Both must
    have known answers. None where there are no votes to go by."""
    known = split.known
    quality = quality_of(known).rows["quality"].to_numpy()
    answers = known_answers(split.hidden).filter(pl.col("author") != pl.col("asker"))
    winners, losers = rivals(answers.filter(~np.isnan(quality[answers["author"]])))
    if not len(winners):
        return None
    counts = sums(known.dataset.answers["author"], None, known.size)
    rows = [
        (name, _agreement(_signs(scores, winners, losers)), len(winners))
        for name, scores in (("quality", np.nan_to_num(quality)), ("answers overall", counts))
    ]
    return pl.DataFrame(rows, ["measure", "ordered_rightly", "pairs"], orient="row")


def _signs(scores: Floats, winners: Ints, losers: Ints) -> Floats:
    return np.sign(significant(scores[winners]) - significant(scores[losers]))


def _agreement(signs: Floats) -> float | None:
    """The fraction of pairs that are ordered correctly. A tie counts half."""
    return float((signs.mean() + 1) / 2) if len(signs) else None


def baselines(network: Network, topic: int) -> dict[str, Floats]:
    posts, counts = network.dataset.posts, {}
    half_life = float(ages(posts["created"]).max(initial=0)) / _RECENT
    for where, answers in (
        ("in the topic", network.answers_in(topic)),
        ("overall", network.dataset.answers),
    ):
        recent = fade(ages(answers["created"]), half_life)
        counts[f"answers {where}"] = sums(answers["author"], None, network.size)
        counts[f"recent answers {where}"] = sums(answers["author"], recent, network.size)
        if where != "overall":
            counts[f"score {where}"] = sums(answers["author"], answers["score"], network.size)
    return counts
