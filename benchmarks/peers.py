"""Each stage against the best tool for it, on the same input and the same cores."""

import json
import sys
import warnings
from functools import partial
from pathlib import Path
from statistics import median
from unittest.mock import patch

import bm25s
import duckdb
import igraph
import mixedlm_rs
import numpy as np
import polars as pl
import timing
import tomotopy
from commands import generated, stored, versions
from lxml import etree
from release import release_python
from scipy import sparse
from scipy.special import gammaln
from timing import Run, race

import trustprop
from trustprop.base.threads import thread_pool
from trustprop.base.words import without_markup
from trustprop.index.corpus import Corpus
from trustprop.index.lda import sampler as labeled_lda
from trustprop.intake.merging.merge import merge
from trustprop.model.records import SCHEMAS
from trustprop.papers.propagation.functions import lmer
from trustprop.papers.propagation.triads import listed_sums, triad_sums
from trustprop.papers.topic_trust.coverage import covered_and_scaled
from trustprop.papers.topic_trust.trustrank import share_weighted
from trustprop.ranking.method import Query
from trustprop.ranking.ordering import best_first, equal_seeds
from trustprop.ranking.subject import Topic
from trustprop.sources.groups import grouped
from trustprop.sources.reading import read_groups
from trustprop.sources.tables.table import Hints
from trustprop.trust.methods import METHODS

HERE = Path(__file__).parent
TRIADS = """
    select a.rater, a.rating t12, b.rating t23, c.rating t13 from ratings a
    join ratings b on a.ratee = b.rater join ratings c on c.rater = a.rater and c.ratee = b.ratee
"""


def labeled_lda_race(topics, posts, sweeps):
    community = trustprop.load(
        trustprop.generate_community(posts, topics=topics, words_per_post=80).posts
    )
    dataset = community.dataset
    words = dataset.recorded("words", dataset.posts["record"])
    corpus, labels = Corpus.of(words), community.network.labels.matrix(len(words))
    documents = list(zip(words.to_list(), labels.tolil().rows, strict=True))

    def ours():
        chain = labeled_lda.Chain(corpus, np.arange(len(words)), labels, 0)
        with thread_pool() as pool:
            for _ in range(sweeps):
                chain.sweep(pool)
        return chain

    def theirs():
        model = tomotopy.LLDAModel(k=topics, alpha=labeled_lda.ALPHA, eta=labeled_lda.BETA, seed=0)
        model.optim_interval = 0
        for text, own in documents:
            model.add_doc(text, list(map(str, own)))
        run = timing.call(lambda: model.train(sweeps, workers=2))  # loading is not charged to it
        return Run(run.seconds, run.megabytes, model)

    def fit(word, topic):
        """log p(words | topics) for each word, up to a constant."""
        counts = sparse.csr_array((np.ones(len(word)), (word, topic)))
        beta = labeled_lda.BETA
        cells = (gammaln(counts.data + beta) - gammaln(beta)).sum()
        smoothing = beta * len(corpus.vocabulary)
        return (cells - (gammaln(counts.sum(axis=0) + smoothing) - gammaln(smoothing)).sum()) / len(
            word
        )

    def agree(chain, model):
        own = fit(*chain.assignments())
        other = fit(
            *(
                np.concatenate([getattr(d, part) for d in model.docs])
                for part in ("words", "topics")
            )
        )
        assert own > other - 0.01
        return f"log-likelihood a word {own:.3f}, {other:.3f}"

    race(f"Labeled LDA, {topics} labels", "tomotopy", ours, theirs, agree, rounds=3)


def labeled_lda_races(epinions, scratch):
    warnings.simplefilter("ignore")
    labeled_lda_race(500, 5_000, 30)
    labeled_lda_race(3, 20_000, 30)


def as_igraph(graph):
    edges = graph.tocoo()
    return igraph.Graph(graph.shape[0], np.column_stack([edges.row, edges.col]), directed=True)


def ranking_races(epinions, scratch):
    people = trustprop.load(epinions).dataset.persons["person"]
    random = np.random.default_rng(0)
    drawn = pl.DataFrame(
        random.dirichlet(np.full(64, 0.1), len(people)), [f"t{n}" for n in range(64)]
    )
    shares = drawn.with_columns(people).unpivot(
        index="person", variable_name="topic", value_name="share"
    )
    network = trustprop.load(epinions, shares=shares).network
    method = METHODS["ts-trustrank"]().fit(network)
    graph, peer = method.graph, as_igraph(method.graph)
    topics = map(Topic, network.labels.topics["topic"])
    queries = [Query(topic, method.choose_seeds(topic)) for topic in topics]

    def by_topic():
        """Only igraph's own runs are charged to it, not the coverage."""
        results, seconds = [], 0
        for query in queries:
            shares = method.shares(query)
            weights = covered_and_scaled(graph, shares, 9).data.tolist()
            reset = share_weighted(query.seeds, shares).tolist()
            run = timing.call(
                lambda w=weights, r=reset: peer.personalized_pagerank(reset=r, weights=w)
            )
            results.append(np.array(run.result))
            seconds += run.seconds
        return Run(seconds, run.megabytes, results)

    def close(own, other):
        error = np.abs(np.array(own) - other).sum(axis=1).max()
        assert error < 2e-9
        return f"L1 distance {error:.0e}"

    race(
        "TS-TrustRank, 64 topics",
        "igraph",
        lambda: list(method.score_all(queries)),
        by_topic,
        close,
        rounds=3,
    )

    viewers = random.choice(np.flatnonzero(np.diff(graph.indptr) >= 10), 10).tolist()

    def views():
        queries = (Query(seeds=equal_seeds([viewer], network.size)) for viewer in viewers)
        return [
            best_first(METHODS["trustrank"]().fit(network).score(query), 100) for query in queries
        ]

    def their_views():
        return [
            best_first(np.array(peer.personalized_pagerank(reset_vertices=v)), 100) for v in viewers
        ]

    def same_people(own, other):
        assert np.array_equal(own, other)
        return "the same people in the same order"

    race("a personal top 100, ten times", "igraph", views, their_views, same_people, rounds=3)


def about_race(epinions, scratch):
    """The work differs: bm25s finds 1,000 threads, and we rank the people in every like thread."""
    source = generated(scratch, 1_000_000)
    community = trustprop.load(stored(scratch, "now", source))
    posts = community.dataset.posts
    words = community.dataset.recorded("words", posts["record"]).cast(pl.List(pl.String))
    threads = posts.select("thread", words).group_by("thread").agg(pl.col("words").explode())
    peer = bm25s.BM25()
    peer.index(threads["words"].list.drop_nulls().to_list(), show_progress=False)
    subjects = [some[:2] for some in words.gather_every(50_000).to_list()]

    def theirs():
        found = [peer.retrieve([each], k=1_000, show_progress=False) for each in subjects]
        assert all(each.scores.any() for each in found)

    theirs()
    for version, python in (("now", [sys.executable]), ("0.2.0", release_python(scratch))):
        store, typed = stored(scratch, version, source), map(" ".join, subjects)
        run = timing.process(*python, HERE / "subjects.py", store, *typed)
        ours, others = float(run.result), median(timing.call(theirs).seconds for _ in range(3))
        each = f"{ours / len(subjects):.3f} s | {others / len(subjects):.4f} s"
        print(f"| {version}: `about` on a million posts | bm25s | {others / ours:.3f}× | {each} |")


def triad_races(epinions, scratch):
    community = trustprop.load(epinions)
    network, ratings = community.ratings, community.dataset.ratings
    database = duckdb.connect()
    database.register("given", ratings.drop("time").to_arrow())
    database.execute("create table ratings as from given")
    terms = ["1", "t12", "t23", "t12 * t23", "t13"]
    products = ", ".join(f"sum({a} * {b})" for n, a in enumerate(terms) for b in terms[n:])

    def same_sums(own, other):
        other = other.sort("rater")
        own_triads, own_t13 = own.products[np.argsort(own.raters), 0][:, [0, 4]].T
        assert np.array_equal(own_triads, other[:, 1].cast(pl.Float64))
        assert np.allclose(
            own_t13 * network.scale.unit + own_triads * network.scale.mean, other[:, 5]
        )
        return f"{own_triads.sum():,.0f} triads"

    query = f"select rater, {products} from ({TRIADS}) group by rater"
    race(
        "triad sums",
        "DuckDB",
        lambda: triad_sums(network),
        lambda: database.sql(query).pl(),
        same_sums,
    )

    source = HERE / "duckdb_chain.py"
    pair = ("--from", "5", "--to", "20")

    def same_prediction(own, other):
        trust = json.loads(own)[0]["trust"]
        assert abs(trust - float(other)) < 1e-3
        return f"trust {trust:.4f}, {float(other):.4f}"

    arguments = ("predict", epinions, *pair, "--model", "lmer", "--format", "json")
    for version, run in versions(scratch).items():
        race(
            f"{version}: file to `lmer` prediction",
            "DuckDB with mixedlm-rs",
            partial(run, *arguments),
            lambda: timing.process(sys.executable, source, epinions, *pair[1::2]),
            same_prediction,
            rounds=3,
        )


def mixed_model_races(epinions, scratch):
    community = trustprop.load(trustprop.generate_ratings(160_000).ratings)
    network = community.ratings
    database = duckdb.connect()
    database.register("ratings", community.dataset.ratings.drop("time").to_arrow())
    triads = database.sql(f"{TRIADS} order by hash(a.rater, a.ratee, b.ratee) limit 300000").pl()
    rater, t12, t23, t13 = (column.to_numpy() for column in triads)
    terms = np.column_stack([np.ones(len(rater)), t12, t23, t12 * t23])
    triads.write_csv(scratch / "triads.csv")

    def ours():
        return lmer(network, listed_sums(network.scale, rater, t12, t23, t13)).fit.criterion

    def in_rust():
        return -2 * mixedlm_rs.MixedLM(t13, terms, rater, terms[:, :3]).fit().llf

    def in_r():
        run = timing.process("Rscript", HERE / "lme4.R", scratch / "triads.csv")
        seconds, criterion = map(float, run.result.split())
        return Run(seconds, run.megabytes, criterion)

    def same_criterion(own, other):
        assert own - other < 0.01  # lower is better
        return f"criterion {own:.3f}, {other:.3f}"

    race("mixed model, 300,000 triads", "mixedlm-rs", ours, in_rust, same_criterion)
    race("the same", "lme4", ours, in_r, same_criterion, rounds=1)


def reading_race(epinions, scratch):
    folder = scratch / "gigabyte"
    if not folder.exists():
        trustprop.write_dump(
            trustprop.generate_community(900_000, topics=500, words_per_post=110), folder
        )
        for table in ("Users.xml", "Votes.xml"):
            (folder / table).unlink()

    def stripped(texts):
        """The text without its HTML, which is let go in place of being cut into words."""
        return without_markup(texts).clear(len(texts)).cast(SCHEMAS["posts"]["words"])

    def ours(tokenise):
        with patch("trustprop.sources.collector.to_words", tokenise):
            found = read_groups(grouped([folder], lambda path: False), Hints())
            return merge(list(found)).posts.collect().height

    def bare():
        rows = 0
        for _, element in etree.iterparse(folder / "Posts.xml", tag="row"):
            rows += 1
            element.clear()
            while element.getprevious() is not None:
                del element.getparent()[0]
        return rows

    def same_rows(own, other):
        assert own == other
        return f"{own:,} rows"

    size = (folder / "Posts.xml").stat().st_size / 1e9
    race(
        f"{size:.1f} GB of XML to tables, with each post's plain text",
        "a bare lxml pass",
        lambda: ours(stripped),
        bare,
        same_rows,
        rounds=3,
    )
