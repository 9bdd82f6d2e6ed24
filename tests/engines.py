"""Comparing a store built on Spark with the local engine's."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import trustprop
from trustprop.data.records import SCHEMAS


def assert_same_store(built, local):
    """All but the topic model, which is sampled."""
    assert (trustprop.info(built), built.settings) == (trustprop.info(local), local.settings)
    assert built.records.dropped == local.records.dropped
    for name in SCHEMAS:
        ours, theirs = (getattr(each.records, name).collect() for each in (built, local))
        if name == "ratings":  # only the order within a pair counts
            ours, theirs = (r.sort("rater", "ratee", maintain_order=True) for r in (ours, theirs))
        assert_frame_equal(ours, theirs, check_row_order=name != "votes", categorical_as_str=True)
    for name in ("persons", "topics", "posts", "ratings"):
        assert_frame_equal(getattr(built.dataset, name), getattr(local.dataset, name))
    assert_frame_equal(built.network.labels.topics, local.network.labels.topics)
    assert_frame_equal(built.network.labels.posts, local.network.labels.posts)
    if local.dataset.answers.height:
        assert_frame_equal(built.network.index.cells, local.network.index.cells)
        assert built.router.weights == pytest.approx(local.router.weights)
    if local.scale:
        assert built.triads.sums.equals(local.triads.sums)
        assert built.learned.state.equals(local.learned.state)


def share_distance(one, other):
    """The mean L1 distance between a person's shares."""
    shares = trustprop.shares(one).join(trustprop.shares(other), ["person", "topic"], "full")
    gaps = (pl.col("share") - pl.col("share_right")).abs()
    assert not shares.null_count().sum_horizontal().item()
    return shares.select(gaps.sum() / pl.col("person").n_unique()).item()
