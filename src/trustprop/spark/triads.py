"""Triad sums, with the network cut into stretches of equal work, one for each task."""

from dataclasses import fields

from trustprop.prediction.paper.triads import SavedSums, Walkable, added_up
from trustprop.prediction.ratings import Ratings
from trustprop.spark.cleaning import OnCluster
from trustprop.spark.runtime.engine import Engine
from trustprop.spark.runtime.workspace import Workspace


def walk_triads(engine: Engine, cleaned: OnCluster) -> int:
    """Save each stretch's sums in the workspace, and return the number of stretches."""
    space = engine.space
    ratings = space.scan("ratings", cleaned.parts)
    if ratings.drop_nulls("rating").head(1).collect().is_empty():
        return 0

    def lay_out() -> list[tuple[int, int]]:
        network = Walkable.of(Ratings.of(cleaned.dataset()))
        for name, values in vars(network).items():
            space.keep_array("network", name, values)
        return network.stretches()

    stretches = engine.cluster.alone("Laying out the network", lay_out)

    def walk(number: int) -> None:
        network = Walkable(*(space.mapped("network", field.name) for field in fields(Walkable)))
        space.keep("triad sums", number, network.walk(stretches[number]))

    engine.cluster.each("Adding up triads", range(len(stretches)), walk)
    return len(stretches)


def fitted_triads(space: Workspace, stretches: int) -> SavedSums:
    return SavedSums.of(added_up([space.fetch("triad sums", part) for part in range(stretches)]))
