"""Where a build runs."""

from dataclasses import dataclass

from trustprop.spark.cluster import Cluster
from trustprop.spark.parts import Sizes
from trustprop.spark.workspace import Workspace


@dataclass(frozen=True)
class Engine:
    cluster: Cluster
    space: Workspace
    sizes: Sizes
