"""A generated question-and-answer community with planted topics and experts."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import polars as pl

from trustprop.base.arrays import Floats, Ints
from trustprop.base.errors import InputError
from trustprop.synthetic.titles import titles
from trustprop.synthetic.vocabulary import (
    COMMON_WORDS,
    TOPIC_WORDS,
    handles,
    topic_names,
    vocabulary,
)

_START = np.datetime64(datetime(2020, 1, 1), "ms")
_DAY = 86_400_000  # milliseconds
_HISTORY = 4 * 365 * _DAY
_EXPERTS = 3  # planted in each topic
_TITLE_WORDS = 5
_BATCH = 50_000  # posts whose text is in memory at once

# The community's shape. The values are chosen to resemble a small Q&A site, not fitted to one.
_POSTS_A_PERSON = 8
_ACTIVITY_TAIL = 1.5  # the Pareto index: a few people write most posts
_LEAST_ACTIVITY = 0.2  # so that anyone may post
_FIRST_RANK = 3  # topics follow Zipf's law from this rank on, so that none dominates
_EXTRA_TOPIC_CHANCES = (0.5, 0.2)  # the chances that a question draws a second and a third topic
_EXPERT_PART = 0.35  # the share of answers that planted experts write
_QUALITY_SHAPE = 2  # of a gamma distribution; an answer's quality is its expected score
_EXPERT_SCALE, _OTHER_SCALE = 2.5, 0.7  # so experts average 5 votes, and others 1.4
_QUESTION_SCORE = 1.5  # on average
_ACCEPTED_PART = 0.6  # the share of answered questions with an accepted answer
_LENGTH_SHAPE = 3  # of a gamma distribution: most posts are short and a few are long
_TOPICAL_PART = 0.5  # the share of a post's words that come from its topics
_COMMON_RANK = 10  # common words follow Zipf's law from this rank on, as if without stop words


@dataclass(frozen=True)
class GeneratedCommunity:
    """skeleton: the posts without their text, in order of time.
    experts: `topic` and `person` of each planted expert.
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
        """The posts table in parts, so that all its text is never in memory at once."""
        random = np.random.default_rng([self.seed, 1])
        count = self.skeleton.select(pl.col("topics").list.max().max() + 1).item()
        words, names = vocabulary(count), topic_names(count)
        for rows in self.skeleton.iter_slices(_BATCH):
            text = _text(random, rows["topics"], words, self.words_per_post)
            is_question = pl.col("parent").is_null()
            first_words = text.list.head(_TITLE_WORDS).list.join(" ")
            title = titles(rows["topics"].list.first(), rows["id"]).fill_null(first_words)
            tags = pl.col("topics").list.eval(pl.element().replace_strict(range(count), names))
            yield rows.with_columns(
                title=pl.when(is_question).then(title),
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
    answer it more often and better; votes and acceptances follow the quality of an answer. Titles
    on the first eight topics are real sentences, and all other text is only words.
    """
    people = max(posts // _POSTS_A_PERSON, 2) if people is None else people
    if posts < 2 or people < 2 or topics < 1 or words_per_post < 1:
        raise InputError("A community needs at least 2 posts, 2 people, 1 topic and 1 word a post.")
    random = np.random.default_rng(seed)
    activity = np.minimum(random.pareto(_ACTIVITY_TAIL, people) + _LEAST_ACTIVITY, people**0.5)
    popularity = 1 / np.arange(_FIRST_RANK, topics + _FIRST_RANK)
    experts = random.permutation(max(people, topics * _EXPERTS))[: topics * _EXPERTS] % people
    experts = experts.reshape(topics, _EXPERTS)

    questions = max(2 * posts // 5, 1)  # which leaves 1.5 answers for each
    main = _draw(random, popularity, questions)
    main[random.permutation(questions)[:topics]] = np.arange(min(topics, questions))
    others = [_draw(random, popularity, questions) for _ in _EXTRA_TOPIC_CHANCES]
    tags = [main] + [
        np.where(random.random(questions) < p, t, main)
        for p, t in zip(_EXTRA_TOPIC_CHANCES, others, strict=True)
    ]
    asked = random.integers(_HISTORY, size=questions)
    askers = _draw(random, np.sqrt(activity), questions)

    parents = random.integers(questions, size=posts - questions)
    by_expert = random.random(len(parents)) < _EXPERT_PART
    answerers = np.where(
        by_expert,
        experts[main[parents], random.integers(_EXPERTS, size=len(parents))],
        _regulars(random, activity, popularity, main[parents]),
    )
    quality = random.gamma(_QUALITY_SHAPE, np.where(by_expert, _EXPERT_SCALE, _OTHER_SCALE))
    best = np.zeros(questions)
    np.maximum.at(best, parents, quality)
    accepted = (quality == best[parents]) & (random.random(questions) < _ACCEPTED_PART)[parents]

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
            "score": random.poisson(np.r_[np.full(questions, _QUESTION_SCORE), quality]),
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
    """Draw a follower of each of `topics`, weighted by activity. Everyone draws two to follow."""
    followed = np.r_[np.arange(len(popularity)), _draw(random, popularity, 2 * len(activity))]
    order = np.argsort(followed, kind="stable")
    followers = order % len(activity)
    cumulative = np.r_[0, np.cumsum(activity[followers])]
    edges = cumulative[np.searchsorted(followed[order], np.arange(len(popularity) + 1))]
    points = random.uniform(edges[topics], edges[topics + 1])
    return followers[np.searchsorted(cumulative[1:-1], points, side="right")]


def _text(random: np.random.Generator, topics: pl.Series, words: pl.Series, mean: int) -> pl.Series:
    """Each post's words. Both the topics' words and the common ones follow Zipf's law."""
    lengths = 1 + random.poisson(
        random.gamma(_LENGTH_SHAPE, (mean - 1) / _LENGTH_SHAPE, len(topics))
    )
    post = np.repeat(np.arange(len(topics)), lengths)
    counts = topics.list.len().to_numpy().astype(np.int64)
    # The first of a post's topics is its main one, and gives the most words.
    place = (random.random(len(post)) ** 2 * counts[post]).astype(int)
    topic = topics.explode().to_numpy()[(np.cumsum(counts) - counts)[post] + place]
    rank = random.random(len(post))
    chosen = np.where(
        random.random(len(post)) < _TOPICAL_PART,
        COMMON_WORDS + topic * TOPIC_WORDS + (TOPIC_WORDS + 1) ** rank - 1,
        (COMMON_WORDS / _COMMON_RANK + 1) ** rank * _COMMON_RANK - _COMMON_RANK,
    )
    tokens = pl.DataFrame({"post": post, "word": words.gather(chosen.astype(int))})
    return tokens.group_by("post", maintain_order=True).agg("word")["word"]
