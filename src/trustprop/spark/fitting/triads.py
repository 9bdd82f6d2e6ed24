"""Triad sums, with the network cut into stretches of equal work, one for each task."""

import numpy as np

from trustprop.base.arrays import starts_of
from trustprop.papers.propagation.triads import SavedSums, Walkable, added_up
from trustprop.spark.fitting.network import OnDisk
from trustprop.spark.runtime.engine import Engine
from trustprop.spark.runtime.workspace import Workspace


def cut_stretches(network: OnDisk) -> list[tuple[int, int]]:
    """Add the columns that the walk needs, a slice at a time."""
    space = network.space
    for name, kind in (("value", np.float64), ("known", np.bool_)):
        pieces = (getattr(Walkable.of(some), name) for some in network.slices())
        space.join_arrays("network", name, pieces, kind)
    counts = sum(np.diff(some.starts) for some in network.slices())
    space.keep_array("network", "starts", starts_of(np.asarray(counts)))
    return _walkable(space).stretches()


def walk_triads(engine: Engine, stretches: list[tuple[int, int]]) -> None:
    space, numbers = engine.space, range(len(stretches))

    def walk(number: int) -> None:
        space.keep("triad sums", number, _walkable(space).walk(stretches[number]))

    def add_up() -> None:
        space.keep_part(SavedSums.of(added_up([space.fetch("triad sums", n) for n in numbers])))

    engine.cluster.each("Adding up triads", numbers, walk)
    engine.cluster.alone("Adding up triads", add_up)


def _walkable(space: Workspace) -> Walkable:
    columns = {
        name: space.mapped("network", name) for name in ("starts", "ratee", "value", "known")
    }
    return Walkable(**columns, level=np.zeros(0, np.intp))
