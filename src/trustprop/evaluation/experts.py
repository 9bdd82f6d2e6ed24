"""Rankings of experts, judged on two yardsticks, since who knows and who is around differ.

Who knows: rank on a random half of the threads, and judge on the other half.
Who knows and is around: rank on the past, and judge on the future.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from trustprop.base.arrays import Floats, Ints, sums
from trustprop.base.errors import InputError
from trustprop.base.progress import step
from trustprop.base.words import to_words
from trustprop.evaluation.future import ACTIVE, caveats, compared, cut_at, cut_time, verdict
from trustprop.evaluation.metrics import ndcg
from trustprop.evaluation.report import Report
from trustprop.evaluation.trials import Split, Trial, find_trials, hide_half, known_answers, rivals
from trustprop.index.labels import DISCOVERED
from trustprop.intake.cleaning.steps import clean
from trustprop.model.records import TEXTS
from trustprop.ranking.fading import ages, fade
from trustprop.ranking.method import Method, Query
from trustprop.ranking.network import Network
from trustprop.ranking.ordering import best_first, significant
from trustprop.trust.quality import quality_of

Asker = Callable[[Network, str | None, str | None], Query]
"""From a network and a topic's name, or else typed words, to the user's query for it."""

_RECENT = 8  # half-lives in the history, for the baselines that count recent answers
_HOLDS_WORDS = "answers in threads that hold the words"

_CAPTIONS = {
    "knowledge": "Who knows: nDCG@10 on hidden threads, its 95% interval, and its lead over the"
    " best simple rule. own_list is a topic's list over the other topics' lists",
    "about": "The same with the tags erased, and each tag's name typed as the subject",
    "quality": "Of two who answered one hidden question, how often the higher got more votes",
    "accuracy": "Who knows and is around: the same nDCG@10, on later answers",
    "character": "On later answers: own_list, and how often two rivals are ordered as voted",
}


def evaluate_experts(
    whole: Network, cut: float, topics: Sequence[str], ask: Asker, methods: Mapping[str, Method]
) -> Report:
    """With no `topics`, on the most answered. Without dates, only the first yardstick applies."""
    dataset = whole.dataset
    if dataset.answers.is_empty():
        raise InputError("This experiment needs posts with answers, and the data has none.")
    tables, summary = {}, []
    if half := _Contest.of(whole, hide_half(whole), topics, ask, methods):
        tables["knowledge"] = half.accuracy().hstack(half.character().select("own_list"))
        summary.append(f"To find who knows a topic, {verdict(tables['knowledge'], 'ndcg')}")
        if (typed := _by_typed_words(half, ask, methods["vouched"])) is not None:
            tables["about"] = typed
            summary.append(f"For a subject typed as `about=`, {verdict(typed, 'ndcg')}")
        if (ordered := _quality(half.split)) is not None:
            tables["quality"] = ordered
            summary.append(_quality_in_words(ordered))
        summary.append(half.basis("with half of the threads hidden"))
    if dataset.posts["created"].count():
        time = cut_time(dataset, cut)
        methods = {**methods, ACTIVE: methods["vouched"].using({"active": True})}
        if future := _Contest.of(whole, cut_at(whole, time), topics, ask, methods):
            tables |= {"accuracy": future.accuracy(), "character": future.character()}
            summary += [
                f"To find who knows and is still around, {verdict(tables['accuracy'], 'ndcg')}",
                future.basis(f"ranked on the time before {time:%Y-%m-%d}"),
                *caveats(dataset),
            ]
    if not tables:
        raise InputError("Too few people answer more than once to judge any topic.")
    if dataset.topics.is_empty():
        summary.insert(0, f"{DISCOVERED} So the lists are judged against guesses too.")
    return Report(tables, _CAPTIONS, summary)


@dataclass(frozen=True)
class _Contest:
    """`scores` has each method's and each simple rule's, for each trial."""

    split: Split
    trials: list[Trial]
    scores: dict[str, list[Floats]]
    rules: list[str]

    @classmethod
    def of(
        cls,
        whole: Network,
        split: Split,
        topics: Sequence[str],
        ask: Asker,
        methods: Mapping[str, Method],
    ) -> "_Contest | None":
        known = split.known
        if known.dataset.answers.is_empty():
            return None
        names = known.labels.topics["topic"]
        numbers = [known.labels.find(name) for name in topics if name in names]
        if not (trials := find_trials(whole.dataset, split, numbers)) or (topics and not numbers):
            return None
        queries = [ask(known, names[trial.topic], None) for trial in trials]
        scores = {}
        with step("Running each method", len(methods)) as advance:
            for name, method in methods.items():
                scores[name] = list(method.fit(known).score_all(queries))
                advance(1)
        counts = [baselines(known, trial.topic) for trial in trials]
        scores |= {name: [each[name] for each in counts] for name in counts[0]}
        return cls(split, trials, scores, list(counts[0]))

    def basis(self, how: str) -> str:
        """The intervals resample topics, so those of a single one have no width."""
        if len(self.trials) == 1:
            return f"That is from one topic, {how}, so it could be chance."
        return f"That is from {len(self.trials)} topics, {how}."

    def accuracy(self) -> pl.DataFrame:
        found = {name: judge(each, self.trials)[0] for name, each in self.scores.items()}
        return compared("ndcg", found, self.rules, self.split.known.settings.seed)

    def character(self) -> pl.DataFrame:
        return pl.DataFrame(
            [(name, *judge(each, self.trials)[1:]) for name, each in self.scores.items()],
            {"method": pl.String, "own_list": pl.Float64, "vote_order": pl.Float64},
            orient="row",
        ).with_columns(pairs=sum(len(trial.winners) for trial in self.trials))


def _by_typed_words(contest: _Contest, ask: Asker, method: Method) -> pl.DataFrame | None:
    """None unless the topics are labels whose names are words."""
    known = contest.split.known
    names = known.labels.topics["topic"]
    words = to_words(names).cast(TEXTS)
    trials = [trial for trial in contest.trials if len(words[trial.topic])]
    if not trials or known.dataset.topics.is_empty():
        return None
    records = known.dataset.records
    bare = records.replace(posts=records.posts.with_columns(tags=pl.lit(None, TEXTS)))
    untagged = Network(clean(bare, replace(known.settings, min_posts=0)), known.settings)
    number, dataset = untagged.numbers_of(known)[:-1], known.dataset
    queries = [ask(untagged, None, names[trial.topic]) for trial in trials]
    scores = {"vouched": [each[number] for each in method.fit(untagged).score_all(queries)]}
    posts = dataset.posts.select("thread", dataset.recorded("words", dataset.posts["record"]))
    answers = dataset.answers.select("thread", "author").unique()
    scores[_HOLDS_WORDS] = []
    for trial in trials:
        holding = answers
        for word in words[trial.topic]:
            holding = holding.join(
                posts.filter(pl.col("words").list.contains(word)), "thread", "semi"
            )
        scores[_HOLDS_WORDS].append(sums(holding["author"], None, known.size))
    return _Contest(contest.split, trials, scores, [_HOLDS_WORDS]).accuracy()


def _quality(split: Split) -> pl.DataFrame | None:
    """Among rivals who both have known answers. None where there are no votes to go by."""
    known = split.known
    quality = quality_of(known).rows["quality"].to_numpy()
    answers = known_answers(split).filter(pl.col("author") != pl.col("asker"))
    winners, losers = rivals(answers.filter(~np.isnan(quality[answers["author"]])))
    if not len(winners):
        return None
    counts = sums(known.dataset.answers["author"], None, known.size)
    rows = [
        (name, _agreement(_signs(scores, winners, losers)), len(winners))
        for name, scores in (("quality", np.nan_to_num(quality)), ("answers overall", counts))
    ]
    return pl.DataFrame(rows, ["measure", "ordered_rightly", "pairs"], orient="row")


def _quality_in_words(table: pl.DataFrame) -> str:
    ours, counting = table["ordered_rightly"]
    return (
        f"When two people answer one question, the one with the higher quality gets more votes"
        f" {ours:.0%} of the time, and the one with more answers {counting:.0%}. A coin gets 50%."
    )


def _signs(scores: Floats, winners: Ints, losers: Ints) -> Floats:
    return np.sign(significant(scores[winners]) - significant(scores[losers]))


def _agreement(signs: Floats) -> float | None:
    """A tie counts half."""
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


def judge(
    scores: Sequence[Floats], trials: Sequence[Trial]
) -> tuple[Floats, float | None, float | None]:
    """Each topic's nDCG; its own list's over the others'; the part of pairs in the votes' order."""
    lists = [best_first(each, 10) for each in scores]
    table = np.array([[ndcg(listed, trial.gains) for listed in lists] for trial in trials])
    own, others = np.diag(table), table[~np.eye(len(table), dtype=bool)]
    signs = [_signs(s, t.winners, t.losers) for s, t in zip(scores, trials, strict=True)]
    ratio = float(own.mean() / others.mean()) if others.any() else None
    return own, ratio, _agreement(np.concatenate(signs))
