"""Ways to hide posts, and the topics on which the hidden answers can judge a ranking."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import pairwise

import numpy as np
import polars as pl

from trustprop.base.arrays import NOBODY, Floats, Ints, sums
from trustprop.base.errors import InputError
from trustprop.index.corpus import Corpus
from trustprop.index.guessing import guess_labels
from trustprop.intake.cleaning.steps import clean
from trustprop.intake.past import UNDATED_VOTES, has_undated_votes
from trustprop.model.dataset import Dataset
from trustprop.model.on_disk import with_text, without_text
from trustprop.model.records import TEXTS
from trustprop.ranking.method import Query
from trustprop.ranking.network import Network
from trustprop.ranking.ordering import best_first
from trustprop.ranking.subject import Subject

Asker = Callable[[Subject, Network], Query]
"""The query for a subject, with the user's seeds numbered as in the network."""

TOPICS = 25
_WINDOWS = 5
_LEAST_PEOPLE = 3
_MOST_RIVALS = 100  # in one thread, since their pairs grow as the square


@dataclass(frozen=True)
class Split:
    """known: the community without the hidden posts, with its own words, topics, votes and seeds.
    hidden: those posts, whose `author` and `asker` are numbered as in `known`, or are NOBODY.
    """

    known: Network
    hidden: pl.DataFrame

    @classmethod
    def of(cls, whole: Network, known: Network, is_hidden: pl.Expr | pl.Series) -> "Split":
        number, hidden = known.numbers_of(whole), whole.dataset.posts.filter(is_hidden)
        return cls(
            known,
            hidden.with_columns(author=number[hidden["author"]], asker=number[hidden["asker"]]),
        )


def cut_time(dataset: Dataset, part: float, among: pl.Expr | bool = True) -> datetime:
    """The last midnight by which at most this part of the questions had been asked. Only those
    `among` some count."""
    if not 0 < part < 1:
        raise InputError("`cut=` must be between 0 and 1.")
    asked = dataset.posts.filter(~pl.col("is_answer"), among)["created"].drop_nulls().sort()
    if asked.is_empty():
        raise InputError("This experiment needs questions with dates, and the data has none.")
    return asked.dt.truncate("1d")[min(int(part * len(asked)), len(asked) - 1)]


def windows(
    dataset: Dataset, part: float, among: pl.Expr | bool = True
) -> list[tuple[datetime, datetime]]:
    """The start and end of up to five periods that share the questions after `cut_time`."""
    parts = (part + (1 - part) * n / _WINDOWS for n in range(_WINDOWS))
    starts = sorted({cut_time(dataset, each, among) for each in parts})
    return list(pairwise([*starts, datetime.max]))


def cut_at(now: Network, time: datetime) -> Split:
    """Everything from `time` on is hidden."""
    past = now.before(time)
    if not past.dataset.answer_count:
        raise InputError(
            f"Nobody had answered before {time:%Y-%m-%d}, so there is no past to learn from."
        )
    return Split.of(now, past, pl.col("created") >= time)


def caveats(dataset: Dataset) -> list[str]:
    return [UNDATED_VOTES] if has_undated_votes(dataset.records) else []


def hide_half(whole: Network) -> Split:
    """A random half of the threads is hidden."""
    records, posts = whole.dataset.records, whole.dataset.posts
    rows = without_text(records.posts).collect()
    draws = np.random.default_rng(whole.settings.seed).random(rows.height)
    is_hidden = pl.Series(draws[posts["thread"]] < 0.5)
    shown = posts.filter(~is_hidden)
    # An erased question is not among the dataset's posts, but its answers need its record.
    wanted = pl.concat([shown["record"], shown["thread"]]).unique().sort()
    kept = records.replace(posts=with_text(rows[wanted].lazy(), lambda: records.posts))
    return Split.of(whole, Network(clean(kept, whole.settings), whole.settings), is_hidden)


def untagged(network: Network) -> Network:
    """The same posts and people, with every tag erased."""
    records, settings = network.dataset.records, network.settings
    posts = records.posts.with_columns(tags=pl.lit(None, TEXTS))
    return Network(clean(records.replace(posts=posts), replace(settings, min_posts=0)), settings)


@dataclass(frozen=True)
class Trial:
    """A known topic, each person's nDCG gain from their hidden answers in it, and `rivals`."""

    topic: int
    gains: Floats
    winners: Ints
    losers: Ints


def rivals(answers: pl.DataFrame) -> tuple[Ints, Ints]:
    """The winners and losers among pairs of people who answered one question, by their votes."""
    best = _one_to_a_thread(answers).group_by("thread", maintain_order=True).tail(_MOST_RIVALS)
    pairs = best.join(best, "thread").filter(pl.col("score") > pl.col("score_right"))
    return pairs["author"].to_numpy(), pairs["author_right"].to_numpy()


def known_answers(hidden: pl.DataFrame) -> pl.DataFrame:
    return hidden.filter("is_answer", pl.col("author") != NOBODY)


def find_trials(dataset: Dataset, split: Split, topics: Sequence[int]) -> list[Trial]:
    """A trial for each of `topics`, or else for the busiest with enough hidden answerers."""
    labels = split.known.labels
    labels.require_topics()
    labelled, is_answer = labels.posts.collect(), split.known.dataset.posts["is_answer"].to_numpy()
    answered = sums(labelled["topic"], is_answer[labelled["post"]], labels.topics.height)
    hidden = known_answers(split.hidden.with_columns(_hidden_topics(dataset, split)))
    hidden = hidden.explode("topics").drop_nulls("topics")
    people = hidden.group_by("topics").agg(pl.col("author").n_unique())
    busy = set(people.filter(pl.col("author") >= (1 if topics else _LEAST_PEOPLE))["topics"])
    trials, wanted = [], [t for t in topics or best_first(answered).tolist() if t in busy]
    for topic in wanted[: len(topics) or TOPICS]:
        answers = _one_to_a_thread(hidden.filter(topics=topic))
        gains = sums(answers["author"], 1 + answers["score"].clip(0), split.known.size)
        trials.append(Trial(topic, gains, *rivals(answers)))
    return trials


def _one_to_a_thread(answers: pl.DataFrame) -> pl.DataFrame:
    """Each person's best score in each thread."""
    best = answers.group_by("thread", "author").agg(pl.max("score"))
    return best.sort("thread", "score", "author")


def _hidden_topics(dataset: Dataset, split: Split) -> pl.Series:
    """Each hidden post's topics, as the known posts number them."""
    past, model = split.known.dataset, split.known.labels
    if past.topics.height:
        names = model.topics["topic"]
        numbers = dataset.topics["topic"].replace_strict(names, range(len(names)), default=None)
        known = pl.element().replace_strict(range(len(numbers)), numbers).drop_nulls()
        return split.hidden["topics"].list.eval(known)
    # The topics were discovered from the known posts, so guess each hidden thread's from its words.
    words = [
        past.recorded("words", past.posts["record"]),
        dataset.recorded("words", split.hidden["record"]),
    ]
    threads = np.r_[np.zeros(past.posts.height, int), split.hidden["thread"] + 1]
    labels = guess_labels(Corpus.of(pl.concat(words)), threads, model.matrix(len(threads)))
    return pl.Series("topics", labels[past.posts.height :].tolil().rows.tolist(), pl.List(pl.Int32))
