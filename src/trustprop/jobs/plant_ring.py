"""Testing how well a community resists fake accounts."""

from typing import Unpack

import numpy as np

from trustprop.base.arrays import Ints
from trustprop.jobs.community import Community
from trustprop.jobs.load import load
from trustprop.jobs.options import DataOptions, Source
from trustprop.synthetic.rings import Ring, planted


def plant_ring(
    source: Source, ring: Ring, topic: str | None = None, **options: Unpack[DataOptions]
) -> Community:
    """A copy of the community with a generated ring in it, on one topic or on all."""
    community = load(source, **options)
    posts: Ints = np.arange(community.dataset.posts.height)
    if topic is not None:
        posts = community.network.labels.posts_of(community.network.labels.find(topic))
    records = planted(community.dataset, ring, posts)
    return Community(records, community.settings, [*community.sources, "a generated ring"])
