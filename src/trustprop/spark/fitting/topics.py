"""Labeled LDA: a chain for each shard of the documents, with word counts merged between rounds."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import Flags, Ints
from trustprop.index.hints import fit_hints
from trustprop.index.labels import Labels, fit_labels
from trustprop.index.lda.sampler import SWEEPS, Chain, Sample, even_parts
from trustprop.index.lda.shares import Documents, fit_topics, needs_sampling
from trustprop.spark.cleaning import OnCluster
from trustprop.spark.cluster import Cluster, Tables
from trustprop.spark.fitting.corpus import TEXTS, join_corpus, open_corpus
from trustprop.spark.shards import scattered
from trustprop.spark.workspace import Workspace

_MERGED_AFTER = {
    "post": (2, 5, 10, 20, 35, 50, 70, 90),
    "person": (*range(1, 30), *range(30, 91, 4)),
}
"""The sweeps after which word counts are merged: most often early on, when they change most.

Stale counts slow the mixing, so several chains take more sweeps than one. A person has many more
labels than a post, so their words depend more on what the other chains do.
"""

_CHAINS_A_BLOCK = 4  # adding up counts is cheap, so it needs fewer tasks than sampling


@dataclass(frozen=True)
class _Share:
    """One chain's documents: their posts, each post's document among them, and their labels."""

    posts: Ints
    is_labelled: Flags
    document: Ints
    labels: sparse.csr_array


def fit_topic_model(cluster: Cluster, cleaned: OnCluster) -> None:
    """Fit the labels, their hints and the topic model, and save them in the workspace."""
    size = cluster.sizes.posts
    chains = cluster.alone("Labelling the posts", lambda: _divide(cleaned, size))
    ends = _ends(cleaned, chains)
    for begin, end in pairwise((0, *ends)):
        _round(cluster, chains, range(begin, end), ends[-1], cleaned.settings.seed)
        cluster.space.discard(f"chain {begin}", f"word counts {begin}")
    if chains:
        cluster.alone("Adding up the topics", lambda: _add_up(cleaned, chains))


def _add_up(cleaned: OnCluster, chains: int) -> None:
    space, dataset = cleaned.whole.space, cleaned.dataset()
    documents = Documents.of(dataset, space.fetch("fitted", Labels.NAME), cleaned.settings)
    means = np.concatenate([space.mapped("mean counts", shard) for shard in range(chains)])
    cells = documents.labels
    counts = sparse.csr_array((means, cells.indices, cells.indptr), cells.shape)
    last = _ends(cleaned, chains)[-1]
    chain: Chain = space.fetch(f"chain {last}")
    with chain.among(_word_counts(space, chains, last, chain.shape)):
        fitted = Sample(counts, *chain.top_words())
    space.keep_model(documents.model(fitted, open_corpus(space).vocabulary, len(dataset.people)))


def _ends(cleaned: OnCluster, chains: int) -> tuple[int, ...]:
    """The last sweep of each round. A single chain runs in one round, as on the local engine."""
    return _MERGED_AFTER[cleaned.settings.documents] if chains > 1 else (SWEEPS,) * chains


def _divide(cleaned: OnCluster, size: int) -> int:
    space, dataset = cleaned.whole.space, cleaned.dataset()
    for name in TEXTS:
        join_corpus(space, cleaned.whole.shards, name)
    corpus = open_corpus(space)
    space.keep_model(labels := fit_labels(dataset, lambda: corpus, cleaned.settings.seed))
    space.keep_model(fit_hints(dataset, labels))
    if not needs_sampling(labels):
        space.keep_model(fit_topics(dataset, lambda: corpus, labels, cleaned.settings))
        return 0
    documents = Documents.of(dataset, labels, cleaned.settings)
    lengths = np.bincount(documents.of_post, corpus.lengths + 1)
    shard = even_parts(lengths, -(-dataset.posts.height // size))
    firsts = np.r_[np.flatnonzero(np.diff(shard, prepend=-1)), len(shard)]
    order = np.argsort(documents.of_post, kind="stable")
    shares = np.split(order, np.searchsorted(documents.of_post[order], firsts[1:-1]))
    for number, (first, last) in enumerate(pairwise(firsts)):
        posts = np.sort(shares[number])
        own = documents.of_post[posts] - first, documents.labels[first:last]
        space.keep("documents", number, _Share(posts, documents.is_labelled[posts], *own))
    return len(shares)


def _round(cluster: Cluster, chains: int, sweeps: range, whole: int, seed: int) -> None:
    space = cluster.space

    def sample(shard: int) -> Tables:
        if sweeps.start:
            chain: Chain = space.fetch(f"chain {sweeps.start}", shard)
            with chain.among(_word_counts(space, chains, sweeps.start, chain.shape)):
                chain.run(sweeps, whole)
        else:
            share: _Share = space.fetch("documents", shard)
            corpus = open_corpus(space)[share.posts].only(share.is_labelled)
            chain = Chain(corpus, share.document, share.labels, [seed, shard])
            chain.run(sweeps, whole)
        space.keep(f"chain {sweeps.stop}", shard, chain)
        if sweeps.stop == whole:
            space.keep_array("mean counts", shard, chain.mean_counts())
        cells = chain.word_counts().tocoo()
        counts = pl.DataFrame({"word": cells.row, "topic": cells.col, "count": cells.data})
        return {"counts": scattered(counts.cast(pl.Int32), "word", _blocks(chains))}

    def add_up(block: int, got: Tables) -> None:
        counts = got["counts"].group_by("word", "topic").agg(pl.col("count").sum())
        space.write(f"word counts {sweeps.stop}", block, counts.sort("word", "topic"))

    title = f"Finding topics, sweeps {sweeps.start + 1} to {sweeps.stop} of {whole}"
    cluster.regroup(title, range(chains), sample, _blocks(chains), add_up)


def _blocks(chains: int) -> int:
    return 1 + chains // _CHAINS_A_BLOCK


def _word_counts(
    space: Workspace, chains: int, sweep: int, shape: tuple[int, int]
) -> sparse.csr_array:
    word, topic, count = space.scan(f"word counts {sweep}", range(_blocks(chains))).collect()
    return sparse.csr_array((count.to_numpy(), (word.to_numpy(), topic.to_numpy())), shape)
