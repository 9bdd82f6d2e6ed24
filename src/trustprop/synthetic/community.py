"""A generated question-and-answer community with planted topics and experts."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import polars as pl

from trustprop.base.arrays import Floats, Ints
from trustprop.base.errors import InputError
from trustprop.synthetic.vocabulary import (
    COMMON_WORDS,
    TOPIC_WORDS,
    handles,
    topic_names,
    vocabulary,
)

_START = np.datetime64(datetime(2020, 1, 1), "ms")
_DAY = 86_400_000
_HISTORY = 4 * 365 * _DAY
_EXPERTS = 3
_TITLE_WORDS = 5
_BATCH = 50_000


@dataclass(frozen=True)
class GeneratedCommunity:
    """skeleton: the posts without their text, in order of time.
    experts: `topic` and `person` for those who were planted.
    """

    skeleton: pl.DataFrame
    experts: pl.DataFrame
    words_per_post: int
    seed: int

    @property
    def posts(self) -> pl.DataFrame:
        """A posts table, which every job takes as its source."""
        return pl.concat(self.batches())

    def batches(self) -> Iterator[pl.DataFrame]:
        """The posts table in parts, so that a large one's text need not be whole in memory."""
        random = np.random.default_rng([self.seed, 1])
        count = self.skeleton.select(pl.col("topics").list.max().max() + 1).item()
        words, names = vocabulary(count), topic_names(count)
        for rows in self.skeleton.iter_slices(_BATCH):
            text = _text(random, rows["topics"], words, self.words_per_post)
            is_question = pl.col("parent").is_null()
            tags = pl.col("topics").list.eval(pl.element().replace_strict(range(count), names))
            yield rows.with_columns(
                title=pl.when(is_question).then(text.list.head(_TITLE_WORDS).list.join(" ")),
                body=text.list.join(" "),
                tags=pl.when(is_question).then(tags.list.join("|")),
            ).drop("topics")


def generate_community(
    posts: int = 6_000,
    *,
    people: int | None = None,
    topics: int = 8,
    words_per_post: int = 40,
    seed: int = 0,
) -> GeneratedCommunity:
    """Generate four years of posts. By default there is a person for every eight posts.

    Activity is heavy-tailed, and so is the popularity of topics. A question has one to three
    topics, and half of a post's words come from them. Each topic has three planted experts, who
    answer it more often and better; votes and acceptances follow the quality of an answer.
    """
    people = max(posts // 8, 2) if people is None else people
    if posts < 2 or people < 2 or topics < 1 or words_per_post < 1:
        raise InputError("A community needs at least 2 posts, 2 people, 1 topic and 1 word a post.")
    random = np.random.default_rng(seed)
    activity = np.minimum(random.pareto(1.5, people) + 0.2, people**0.5)
    popularity = 1 / np.arange(3, topics + 3)
    experts = random.permutation(max(people, topics * _EXPERTS))[: topics * _EXPERTS] % people
    experts = experts.reshape(topics, _EXPERTS)

    questions = max(2 * posts // 5, 1)
    main = _draw(random, popularity, questions)
    main[random.permutation(questions)[:topics]] = np.arange(min(topics, questions))
    others = [_draw(random, popularity, questions) for _ in range(2)]
    tags = [main] + [
        np.where(random.random(questions) < p, t, main)
        for p, t in zip((0.5, 0.2), others, strict=True)
    ]
    asked = random.integers(_HISTORY, size=questions)
    askers = _draw(random, np.sqrt(activity), questions)

    parents = random.integers(questions, size=posts - questions)
    by_expert = random.random(len(parents)) < 0.35
    answerers = np.where(
        by_expert,
        experts[main[parents], random.integers(_EXPERTS, size=len(parents))],
        _regulars(random, activity, popularity, main[parents]),
    )
    quality = random.gamma(2, np.where(by_expert, 2.5, 0.7))
    best = np.zeros(questions)
    np.maximum.at(best, parents, quality)
    accepted = (quality == best[parents]) & (random.random(questions) < 0.6)[parents]

    threads = np.r_[np.arange(questions), parents]
    created = np.r_[asked, asked[parents] + 1 + random.exponential(_DAY, len(parents)).astype(int)]
    ids = np.argsort(np.argsort(created, kind="stable")) + 1
    authors = np.r_[askers, answerers]
    names = handles(people)
    skeleton = pl.DataFrame(
        {
            "id": ids,
            "parent": ids[threads],
            "author": authors + 1,
            "name": names.gather(authors),
            "created": _START + created.astype("timedelta64[ms]"),
            "score": random.poisson(np.r_[np.full(questions, 1.5), quality]),
            "accepted": np.r_[np.zeros(questions, bool), accepted],
            "topics": pl.Series(np.column_stack(tags)[threads]).arr.unique(maintain_order=True),
        }
    ).with_columns(parent=pl.when(pl.col("parent") != pl.col("id")).then("parent"))
    planted = {
        "topic": topic_names(topics).gather(np.repeat(np.arange(topics), _EXPERTS)),
        "person": pl.Series(experts.ravel() + 1).cast(pl.String),
        "name": names.gather(experts.ravel()),
    }
    return GeneratedCommunity(skeleton.sort("id"), pl.DataFrame(planted), words_per_post, seed)


def _draw(random: np.random.Generator, weights: Floats, count: int) -> Ints:
    return random.choice(len(weights), count, p=weights / weights.sum())


def _regulars(
    random: np.random.Generator, activity: Floats, popularity: Floats, topics: Ints
) -> Ints:
    """For each of `topics`, someone who follows it, by activity. Everyone follows two or more."""
    followed = np.r_[np.arange(len(popularity)), _draw(random, popularity, 2 * len(activity))]
    order = np.argsort(followed, kind="stable")
    followers = order % len(activity)
    cumulative = np.r_[0, np.cumsum(activity[followers])]
    edges = cumulative[np.searchsorted(followed[order], np.arange(len(popularity) + 1))]
    points = random.uniform(edges[topics], edges[topics + 1])
    return followers[np.searchsorted(cumulative[1:-1], points, side="right")]


def _text(random: np.random.Generator, topics: pl.Series, words: pl.Series, mean: int) -> pl.Series:
    """Each post's words. Both the topics' words and the common ones follow Zipf's law."""
    lengths = 1 + random.poisson(random.gamma(3, (mean - 1) / 3, len(topics)))
    post = np.repeat(np.arange(len(topics)), lengths)
    counts = topics.list.len().to_numpy().astype(np.int64)
    # The first of a post's topics is its main one, and gives the most words.
    place = (random.random(len(post)) ** 2 * counts[post]).astype(int)
    topic = topics.explode().to_numpy()[(np.cumsum(counts) - counts)[post] + place]
    rank = random.random(len(post))
    chosen = np.where(
        random.random(len(post)) < 0.5,
        COMMON_WORDS + topic * TOPIC_WORDS + (TOPIC_WORDS + 1) ** rank - 1,
        (COMMON_WORDS / 10 + 1) ** rank * 10 - 10,
    )
    tokens = pl.DataFrame({"post": post, "word": words.gather(chosen.astype(int))})
    return tokens.group_by("post", maintain_order=True).agg("word")["word"]
