"""The parts that a store has for its ratings. Tasks make examples, and one learns from them."""

import numpy as np
import polars as pl

from trustprop.ratings.learned.examples import (
    Examples,
    askable_in,
    examples_from,
    hidings_of,
    sampled_people,
)
from trustprop.ratings.learned.forward.examples import Lessons
from trustprop.ratings.learned.forward.history import Course, History
from trustprop.ratings.learned.model import UNLEARNED, Plan
from trustprop.spark.cleaning import OnCluster
from trustprop.spark.fitting.network import OnDisk
from trustprop.spark.fitting.triads import cut_stretches, walk_triads
from trustprop.spark.runtime.engine import Engine

_SLICES_A_BATCH = 4  # a batch of forward examples reads every slice, and keeps a small part of each


def fit_ratings(engine: Engine, cleaned: OnCluster) -> None:
    space, size, seed = engine.space, engine.sizes.rows, cleaned.settings.seed
    if not cleaned.has_row("ratings", pl.col("rating").is_not_null()):
        return

    def lay_out() -> tuple[OnDisk, list[tuple[int, int]], Plan | None]:
        network = OnDisk.laid_out(cleaned, size)
        return network, cut_stretches(network), Plan.of(network.whole())

    network, stretches, plan = engine.cluster.alone("Laying out the network", lay_out)
    walk_triads(engine, stretches)
    if plan is None:
        space.keep_part(UNLEARNED)
        return
    batches = (_look_forward if plan.is_forward else _hide)(engine, network, plan, seed)

    def learn() -> None:
        examples = Examples.joined([space.fetch("examples", number) for number in batches])
        space.keep_part(plan.fit(examples, seed))

    engine.cluster.alone("Learning to predict ratings", learn)


def _hide(engine: Engine, network: OnDisk, plan: Plan, seed: int) -> range:
    """A task for each way of hiding, with the ratings of the sampled people."""
    space = engine.space

    def sample() -> int:
        whole = network.whole()
        is_chosen = sampled_people(len(whole), whole.size, seed)
        ratings, _ = network.touching(is_chosen)
        space.keep("sample", "ratings", ratings)
        count = 0
        for count, hiding in enumerate(
            hidings_of(ratings, askable_in(ratings, is_chosen), seed), 1
        ):
            space.keep("sample", count - 1, hiding)
        return count

    def hide(number: int) -> None:
        ratings, hiding = space.fetch("sample", "ratings"), space.fetch("sample", number)
        examples = examples_from(ratings, hiding, network.whole(), plan.grades, seed)
        space.keep("examples", number, examples)

    batches = range(engine.cluster.alone("Sampling the ratings", sample))
    engine.cluster.each("Hiding ratings to learn from", batches, hide)
    return batches


def _look_forward(engine: Engine, network: OnDisk, plan: Plan, seed: int) -> range:
    """A task for each batch of examples, with the ratings of its pairs' people."""
    space = engine.space

    def choose() -> int:
        """Who is established depends on all that came before, so this cannot be divided."""
        course = Course.of(whole := network.whole())
        space.keep_array("course", "days", course.days)
        space.keep_array("course", "is_established", course.is_established)
        space.keep("course", "is_open", course.is_open)
        batches = Lessons.of(whole, course, seed).split(1 + len(network.edges) // _SLICES_A_BATCH)
        for number, lessons in enumerate(batches):
            space.keep("lessons", number, lessons)
        return len(batches)

    def foresee(number: int) -> None:
        lessons: Lessons = space.fetch("lessons", number)
        is_asked = np.zeros(network.whole().size, bool)
        is_asked[lessons.rater] = is_asked[lessons.ratee] = True
        ratings, rows = network.touching(is_asked)
        days, is_established = (space.mapped("course", name) for name in ("days", "is_established"))
        course = Course(plan.scale, days, is_established[rows], space.fetch("course", "is_open"))
        space.keep("examples", number, lessons.examples(History(ratings, course=course)))

    batches = range(engine.cluster.alone("Following the ratings in time", choose))
    engine.cluster.each("Foreseeing ratings to learn from", batches, foresee)
    return batches
