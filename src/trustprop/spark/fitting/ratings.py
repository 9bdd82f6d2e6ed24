"""The models of ratings. Many tasks sum triads and make examples. One task then fits the model."""

import numpy as np

from trustprop.base.arrays import starts_of
from trustprop.papers.propagation.triads import SavedSums, Walkable, added_up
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
from trustprop.spark.cluster import Cluster
from trustprop.spark.fitting.network import OnDisk
from trustprop.spark.workspace import Workspace
from trustprop.store.stages import has_ratings

_SLICES_A_BATCH = 4  # a batch of forward examples reads every slice, and keeps little of each


def fit_ratings(cluster: Cluster, cleaned: OnCluster) -> None:
    space, size, seed = cluster.space, cluster.sizes.rows, cleaned.settings.seed
    if not has_ratings(cleaned.dataset()):
        return

    def lay_out() -> tuple[OnDisk, list[tuple[int, int]], Plan | None]:
        network = OnDisk.laid_out(cleaned, size)
        return network, _cut_stretches(network), Plan.of(network.whole())

    network, stretches, plan = cluster.alone("Laying out the network", lay_out)
    _walk_triads(cluster, stretches)
    if plan is None:
        space.keep_model(UNLEARNED)
        return
    batches = (_look_forward if plan.is_forward else _hide)(cluster, network, plan, seed)

    def learn() -> None:
        examples = Examples.joined([space.fetch("examples", number) for number in batches])
        space.keep_model(plan.fit(examples, seed))

    cluster.alone("Learning to predict ratings", learn)


def _cut_stretches(network: OnDisk) -> list[tuple[int, int]]:
    """Stretches of equal work, one for each task. This also saves the columns that they need."""
    space = network.space
    for name, kind in (("value", np.float64), ("known", np.bool_)):
        pieces = (getattr(Walkable.of(some), name) for some in network.slices())
        space.join_arrays("network", name, pieces, kind)
    counts = sum(np.diff(some.starts) for some in network.slices())
    space.keep_array("network", "starts", starts_of(np.asarray(counts)))
    return _walkable(space).stretches()


def _walk_triads(cluster: Cluster, stretches: list[tuple[int, int]]) -> None:
    space, numbers = cluster.space, range(len(stretches))

    def walk(number: int) -> None:
        space.keep("triad sums", number, _walkable(space).walk(stretches[number]))

    def add_up() -> None:
        space.keep_model(SavedSums.of(added_up([space.fetch("triad sums", n) for n in numbers])))

    cluster.each("Adding up triads", numbers, walk)
    cluster.alone("Adding up triads", add_up)


def _walkable(space: Workspace) -> Walkable:
    columns = {
        name: space.mapped("network", name) for name in ("starts", "ratee", "value", "known")
    }
    return Walkable(**columns, level=np.zeros(0, np.intp))


def _hide(cluster: Cluster, network: OnDisk, plan: Plan, seed: int) -> range:
    """Make examples by hiding the sampled people's ratings, with a task for each way of hiding."""
    space = cluster.space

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

    batches = range(cluster.alone("Sampling the ratings", sample))
    cluster.each("Hiding ratings to learn from", batches, hide)
    return batches


def _look_forward(cluster: Cluster, network: OnDisk, plan: Plan, seed: int) -> range:
    """Make forward examples, with a task per batch that loads only its own people's ratings."""
    space = cluster.space

    def choose() -> int:
        """Choose the batches, in one task, since who is established depends on all the past."""
        course = Course.of(whole := network.whole())
        space.keep_array("course", "days", course.days)
        space.keep_array("course", "is_established", course.is_established)
        space.keep("course", "is_open", course.is_open)
        batches = Lessons.of(whole, course, seed).split(1 + len(network.edges) // _SLICES_A_BATCH)
        for number, lessons in enumerate(batches):
            space.keep("lessons", number, lessons)
        return len(batches)

    def make_examples(number: int) -> None:
        lessons: Lessons = space.fetch("lessons", number)
        is_asked = np.zeros(network.whole().size, bool)
        is_asked[lessons.rater] = is_asked[lessons.ratee] = True
        ratings, rows = network.touching(is_asked)
        days, is_established = (space.mapped("course", name) for name in ("days", "is_established"))
        course = Course(plan.scale, days, is_established[rows], space.fetch("course", "is_open"))
        space.keep("examples", number, lessons.examples(History(ratings, course=course)))

    batches = range(cluster.alone("Following the ratings in time", choose))
    cluster.each("Making examples from later ratings", batches, make_examples)
    return batches
