"""The thread index in two passes over blocks of whole threads: one for the IDF, one for vectors."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from trustprop.base.arrays import Floats, Ints
from trustprop.index.indexing import Block, blocks_of, idf_from, stems_kept, usage
from trustprop.index.stem_counts import StemCounter
from trustprop.index.thread_index import ThreadIndex
from trustprop.spark.cluster import Cluster, Tables
from trustprop.spark.fitting.corpus import TEXTS, open_corpus
from trustprop.spark.shards import SHARD
from trustprop.spark.workspace import Workspace


def divide_threads(space: Workspace, posts: pl.DataFrame, credit: Floats) -> int:
    """Save what the passes need of the posts, and return the number of blocks."""
    blocks = blocks_of(posts)
    for number, block in enumerate(blocks):
        space.keep("blocks", number, block)
        space.keep_array("credit", number, credit[block.rows])
    space.keep_array("index", "threads", posts["thread"].to_numpy())
    space.keep("index", "stems kept", stems_kept(posts))
    counter = StemCounter.of(*(open_corpus(space, name) for name in TEXTS))
    space.keep("index", "counter", replace(counter, texts=()))
    return len(blocks)


def index_blocks(cluster: Cluster, blocks: int, shards: int) -> None:
    """Build the thread index, and save it in `shards` ranges of consecutive posts."""
    space = cluster.space

    def weigh(number: int) -> None:
        counts, _ = _counter(space)(space.fetch("blocks", number).rows)
        space.keep("usage", number, usage(counts, space.mapped("credit", number)))

    def add_up() -> None:
        stems = space.fetch("index", "counter").stems
        idf = idf_from((space.fetch("usage", number) for number in range(blocks)), len(stems))
        space.write("index stems", 0, pl.DataFrame({"stem": stems, "idf": idf}))

    def run_length() -> int:
        return -(-len(space.mapped("index", "threads")) // shards)

    def addressed(posts: Ints, rows: pl.DataFrame) -> pl.DataFrame:
        return pl.DataFrame({"post": posts, SHARD: posts // run_length()}).hstack(rows)

    def send(number: int) -> Tables:
        block: Block = space.fetch("blocks", number)
        idf, most = space.read("index stems")["idf"].to_numpy(), space.fetch("index", "stems kept")
        posts, cells = block.indexed(_counter(space)(block.rows), idf, most)
        return {
            "posts": addressed(block.rows, posts),
            "cells": addressed(np.repeat(block.rows, posts["cells"]), cells),
        }

    def receive(shard: int, got: Tables) -> None:
        first = shard * run_length()
        threads = space.mapped("index", "threads")[first : first + run_length()]
        posts = pl.DataFrame({"thread": threads}).with_row_index("post", first)
        posts = posts.join(got["posts"], "post", "left", maintain_order="left").fill_null(0)
        space.write("index posts", shard, posts.drop("post"))
        cells = got["cells"].sort("post", maintain_order=True)
        space.write("index cells", shard, cells.drop("post"))

    cluster.each("Weighing words", range(blocks), weigh)
    cluster.alone("Weighing words", add_up)
    cluster.regroup("Indexing threads", range(blocks), send, shards, receive)
    # The tables stay on disk, which will do for saving them.
    tables: list[Any] = [space.scan(f"index {name}", range(shards)) for name in ("posts", "cells")]
    tables.insert(0, space.scan("index stems"))
    space.keep_model(ThreadIndex(*tables))


def _counter(space: Workspace) -> StemCounter:
    texts = tuple(open_corpus(space, name) for name in TEXTS)
    return replace(space.fetch("index", "counter"), texts=texts)
