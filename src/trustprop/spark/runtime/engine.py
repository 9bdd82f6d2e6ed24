"""Where a build runs."""

from dataclasses import dataclass

from trustprop.spark.runtime.cluster import Cluster
from trustprop.spark.runtime.parts import Sizes
from trustprop.spark.runtime.workspace import Workspace


@dataclass(frozen=True)
class Engine:
    cluster: Cluster
    space: Workspace
    sizes: Sizes
