"""Rings of fake accounts, planted in real or generated data."""

from dataclasses import dataclass
from datetime import timedelta

import numpy as np
import polars as pl

from trustprop.base.arrays import Ints
from trustprop.base.errors import InputError, check_choice
from trustprop.intake.merging.merge import merge
from trustprop.model.acts import as_acts, ratings_in
from trustprop.model.dataset import Dataset
from trustprop.model.records import Records, conform

SHAPES = ("closed", "star", "deleted")

_LAST_PART = 0.1  # the ring is active in this last share of the history, on an established site
_FORGED_VOTES = 15  # on each answer; far more than a typical real one gets
_RECENT_ONE_IN = 4  # real answerers are drawn from the last quarter of answers, so are still active
_ANSWER_DELAY = timedelta(minutes=10)


@dataclass(frozen=True)
class Ring:
    """shape: in a `closed` ring, accounts answer each other. In a `star`, one answers and the rest
        ask. `deleted` is a star whose askers' accounts are gone.
    forged: whether they upvote and accept each other's answers.
    answering: how many real questions they also answer.
    drawing: how many of their questions draw an answer from the busiest real answerers.
    """

    accounts: int = 80
    questions: int = 1_200
    shape: str = "closed"
    forged: bool = True
    answering: int = 0
    drawing: int = 0
    seed: int = 0

    def __post_init__(self) -> None:
        check_choice("shape", self.shape, SHAPES)
        if (
            self.accounts < 2
            or min(self.questions, self.answering, self.drawing) < 0
            or self.drawing > self.questions
        ):
            raise InputError(
                "A ring needs 2 accounts or more, and a question for each answer that it draws."
            )

    @property
    def members(self) -> pl.Series:
        return pl.Series("person", [f"fake-{number}" for number in range(self.accounts)])


def planted(dataset: Dataset, ring: Ring, posts: Ints) -> Records:
    """The records with the ring added in the last tenth of their history.

    Its questions copy the tags and words of the real ones among `posts`. In a rating network,
    `questions` counts the top ratings that members give each other.
    """
    if dataset.posts.is_empty():
        return _with_ratings(dataset, ring)
    random, members = np.random.default_rng(ring.seed), ring.members
    records = dataset.records.posts.collect()
    real = records[dataset.posts[posts].filter(~pl.col("is_answer"))["record"]].sort("created")
    if real.is_empty() or not records["created"].count():
        raise InputError("A ring needs real questions with dates to hide among.")
    count = ring.questions
    asker = np.arange(count) % ring.accounts
    answerer = (asker + 1 + random.integers(ring.accounts - 1, size=count)) % ring.accounts
    if ring.shape != "closed":
        asker, answerer = 1 + np.arange(count) % (ring.accounts - 1), np.zeros(count, int)
    questions = real[random.integers(real.height, size=count)].with_columns(
        id=pl.format("fake-q{}", pl.int_range(pl.len())),
        account=None if ring.shape == "deleted" else members.gather(asker),
        created=_late_times(records["created"], random.random(count)),
        score=0,
        accepted_answer=None,
        thread=None,
        address=None,
    )
    recent = dataset.answers.sort("created").tail(max(dataset.answer_count // _RECENT_ONE_IN, 1))
    busiest = (
        recent.group_by("author")
        .agg(pl.len(), pl.last("record"))
        .sort("len", "author", descending=True)
    )
    helpers = records["account"].gather(
        np.resize(busiest["record"].head(ring.drawing), ring.drawing)
    )
    targets = real.tail(ring.answering)
    # The members take turns at the real questions, unless only the first of them answers.
    answering = ring.accounts if ring.shape == "closed" else 1
    outward = members.gather(np.arange(targets.height) % answering)
    fakes = pl.concat(
        conform("posts", rows)
        for rows in (
            questions,
            _answers(questions, members.gather(answerer), "a", ring.forged),
            _answers(questions.head(ring.drawing), helpers, "drawn", False),
            _answers(targets, outward, "out", False),
        )
    )
    added = Records.of(posts=fakes, votes=_votes(fakes, dataset.records))
    return merge([dataset.records, added])


def _answers(questions: pl.DataFrame, users: pl.Series, kind: str, forged: bool) -> pl.DataFrame:
    return questions.with_columns(
        id=pl.format(f"fake-{kind}{{}}", pl.int_range(pl.len())),
        parent="id",
        kind=None,
        account=users,
        created=pl.col("created") + _ANSWER_DELAY,
        title=None,
        tags=None,
        score=_FORGED_VOTES if forged else 0,
        accepted=forged,
    )


def _votes(fakes: pl.DataFrame, records: Records) -> pl.LazyFrame:
    """Dated votes to match the forged scores, on sites that have dated votes."""
    values = pl.DataFrame({"value": [0] + [1] * _FORGED_VOTES})  # an acceptance, then upvotes
    forged = fakes.filter("accepted").join(
        records.votes.select("origin").collect(), "origin", "semi"
    )
    votes = forged.join(values, how="cross", maintain_order="left")
    return conform("votes", votes.with_columns(post="id", id=-1 - pl.int_range(pl.len()))).lazy()


def _late_times(times: pl.Series, draws: np.ndarray) -> pl.Series:
    first, last = (times.drop_nulls().sort().to_numpy()[end] for end in (0, -1))
    return pl.Series(last - (last - first) * (draws * _LAST_PART))


def _with_ratings(dataset: Dataset, ring: Ring) -> Records:
    random, members = np.random.default_rng(ring.seed), ring.members
    real = ratings_in(dataset.records.acts).collect()
    rater = np.arange(ring.questions) % ring.accounts
    ratee = random.integers(ring.accounts, size=ring.questions)
    if ring.shape != "closed":
        ratee = np.zeros_like(ratee)  # everyone praises the first member
    busiest = real["ratee"].value_counts().sort("count", "ratee", descending=True)["ratee"]
    praised, fooled = busiest.head(ring.answering), busiest.head(ring.drawing)
    raters = [members.gather(rater), members.gather(np.zeros(len(praised), int)), fooled]
    ratees = [members.gather(ratee), praised, members.gather(np.zeros(len(fooled), int))]
    fakes = pl.DataFrame({"rater": pl.concat(raters), "ratee": pl.concat(ratees)})
    fakes = fakes.with_columns(rating=real["rating"].max(), time=None)
    if real["time"].count():
        fakes = fakes.with_columns(time=_late_times(real["time"], random.random(fakes.height)))
    added = conform("acts", as_acts(fakes)).lazy()
    return dataset.records.replace(acts=pl.concat([dataset.records.acts, added]))
