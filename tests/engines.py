"""Comparing a store built on Spark with the local engine's."""

import polars as pl
from polars.testing import assert_frame_equal

import trustprop
from trustprop.model.records import SCHEMAS


def assert_same_store(built, local):
    """All but the topic model, which is sampled."""
    assert (trustprop.info(built), built.settings) == (trustprop.info(local), local.settings)
    assert built.records.dropped == local.records.dropped
    for name in SCHEMAS:
        ours, theirs = (each.records.tables[name].collect() for each in (built, local))
        if name == "acts":  # only the order within a pair counts
            ours, theirs = (r.sort("giver", "taker", maintain_order=True) for r in (ours, theirs))
        assert_frame_equal(ours, theirs, check_row_order=name != "votes", categorical_as_str=True)
    for name in ("persons", "topics", "posts", "ratings", "acts"):
        assert_frame_equal(getattr(built.dataset, name), getattr(local.dataset, name))
    assert_frame_equal(built.network.labels.topics, local.network.labels.topics)
    assert_frame_equal(built.network.labels.posts, local.network.labels.posts)
    parts = {part.NAME: part.save() for part in local.fitted()}
    assert set(built.opened.manifest["parts"]) == set(parts)
    for name in set(parts) - {"records", "dataset", "topic_model"}:
        ours = built.opened.saved(name)
        assert (ours.values, set(ours.tables)) == (parts[name].values, set(parts[name].tables))
        for table, rows in ours.tables.items():
            assert_frame_equal(rows, parts[name].tables[table], check_exact=True)


def share_distance(one, other):
    """The mean L1 distance between a person's shares."""
    shares = trustprop.shares(one).join(trustprop.shares(other), ["person", "topic"], "full")
    gaps = (pl.col("share") - pl.col("share_right")).abs()
    assert not shares.null_count().sum_horizontal().item()
    return shares.select(gaps.sum() / pl.col("person").n_unique()).item()
