from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
import polars as pl
import pytest
from scipy import sparse
from scipy.special import gammaln

import trustprop
from trustprop.index.corpus import Corpus
from trustprop.index.lda import sampler as labeled_lda
from trustprop.index.lda.sampler import ALPHA, Chain, sample
from trustprop.synthetic.vocabulary import COMMON_WORDS, TOPIC_WORDS, topic_names, vocabulary


def corpus_of(documents):
    return Corpus.of(pl.Series(documents, dtype=pl.List(pl.String)).cast(pl.List(pl.Categorical)))


def exact_mean_counts(documents, labels, beta):
    """The posterior mean of each document's counts, by listing every assignment."""
    words = sorted({word for document in documents for word in document})
    tokens = [(d, words.index(word)) for d, document in enumerate(documents) for word in document]
    total, mass = np.zeros(labels.shape), 0
    for topics in product(*(np.flatnonzero(labels[d]) for d, _ in tokens)):
        in_document, in_word = np.zeros(labels.shape), np.zeros((len(words), labels.shape[1]))
        for (d, word), topic in zip(tokens, topics, strict=True):
            in_document[d, topic] += 1
            in_word[word, topic] += 1
        weight = np.exp(
            gammaln(in_document + ALPHA).sum()
            + gammaln(in_word + beta).sum()
            - gammaln(in_word.sum(axis=0) + len(words) * beta).sum()
        )
        total, mass = total + weight * in_document, mass + weight
    return total / mass


def test_the_sampler_follows_the_exact_posterior(monkeypatch):
    monkeypatch.setattr(labeled_lda, "BETA", 0.5)  # so that a tiny chain mixes
    documents = [["a", "a", "b"], ["a", "b", "c"], ["c", "c"], ["b", "d"], []]
    labels = np.array([[1, 0, 0], [1, 1, 0], [0, 1, 1], [1, 1, 1], [0, 1, 1]])
    found = sample(corpus_of(documents), np.arange(5), sparse.csr_array(labels), 0, sweeps=30_000)
    assert found.counts.toarray() == pytest.approx(
        exact_mean_counts(documents, labels, 0.5), abs=0.1
    )


def test_threads_change_nothing_and_lose_no_word():
    random = np.random.default_rng(0)
    corpus = corpus_of(random.integers(300, size=(1_000, 40)).astype(str).tolist())
    labels = sparse.csr_array((random.random((1_000, 9)) < 0.2) | (np.arange(9) == 0))
    results = []
    for threads in (1, 4):
        chain = Chain(corpus, np.arange(1_000), labels, seed=3)
        with ThreadPoolExecutor(threads) as pool:
            for _ in range(5):
                chain.sweep(pool)
        results.append(chain.counts())
    assert np.array_equal(*results)
    assert (np.add.reduceat(results[0], labels.indptr[:-1]) == 40).all()


def test_another_chains_counts_weigh_as_its_documents_would():
    random = np.random.default_rng(0)
    corpus = corpus_of(random.integers(50, size=(60, 10)).astype(str).tolist())
    allowed = np.eye(30)[random.integers(30, size=60)]
    allowed[:40, :3] = 1  # the last twenty have one label each, so their counts never change
    labels, own, other = sparse.csr_array(allowed), np.arange(40), np.arange(40, 60)
    whole = Chain(corpus, np.arange(60), labels, 1)
    first, second = (Chain(corpus[some], some - some[0], labels[some], 1) for some in (own, other))
    whole.run(range(5), 5)
    with first.among(first.word_counts() + second.word_counts()):
        first.run(range(5), 5)
        np.testing.assert_array_equal(first.top_words(), whole.top_words())
    assert (first.word_counts() + second.word_counts() != whole.word_counts()).nnz == 0


@pytest.mark.parametrize("documents", ["post", "person"])
def test_planted_topics_are_recovered(generated, documents):
    planted = vocabulary(4)[COMMON_WORDS:].to_numpy().reshape(4, TOPIC_WORDS)
    found = dict(
        trustprop.topics(generated.posts, documents=documents).select("topic", "words").rows()
    )
    for topic, words in zip(topic_names(4), planted, strict=True):
        assert len(set(found[topic].split()) & set(words[:15])) >= 8


def test_shares_follow_equation_4_over_a_persons_own_labels():
    posts = pl.DataFrame(
        [
            (1, None, "a", "oak", "acorn bark leaf"),
            (2, None, "a", "ash", "keys"),
            (3, None, "b", "ash|elm", "the"),
        ],
        ["id", "parent", "author", "tags", "body"],
        orient="row",
    )
    shares = {(person, topic): share for person, _, topic, share in trustprop.shares(posts).rows()}
    assert shares == pytest.approx(
        {("a", "oak"): 3.1 / 4.2, ("a", "ash"): 1.1 / 4.2, ("b", "ash"): 0.5, ("b", "elm"): 0.5}
    )


def test_an_untagged_thread_takes_the_label_that_fits(generated):
    hidden = pl.col("id") % 5 == 0
    model = trustprop.load(
        generated.posts.with_columns(tags=pl.when(~hidden).then("tags"))
    ).network.labels
    questions = generated.posts.with_row_index("post").filter(hidden, pl.col("parent").is_null())
    guessed = model.guessed.collect().join(questions.cast({"post": pl.Int32}), "post")
    right = guessed["tags"].str.contains(model.topics["topic"].gather(guessed["topic"]))
    assert guessed["post"].n_unique() == questions.height
    assert right.mean() > 0.95


@pytest.mark.filterwarnings("ignore")
def test_shares_agree_with_tomotopy_as_well_as_it_agrees_with_itself(beer):
    tomotopy = pytest.importorskip("tomotopy")
    dataset = beer.dataset
    posts = dataset.posts.with_columns(dataset.recorded("words", dataset.posts["record"]))
    posts = posts.filter(pl.col("words").list.len() > 0)
    shape = (len(dataset.people), dataset.topics.height)
    ours = np.column_stack([beer.network.shares(topic) for topic in range(shape[1])])

    def theirs(seed):
        model = tomotopy.LLDAModel(k=shape[1], alpha=ALPHA, eta=labeled_lda.BETA, seed=seed)
        model.optim_interval = 0
        for words, topics in posts.select("words", "topics").iter_rows():
            model.add_doc(words, [str(topic) for topic in topics])
        model.train(100, workers=1)
        topic_of = np.array([int(label) for label in model.topic_label_dict])
        counts = np.zeros(shape)
        for author, document in zip(posts["author"], model.docs, strict=True):
            if author >= 0:
                np.add.at(counts[author], topic_of[document.topics], 1)
        counts = (counts + ALPHA) * (ours > 0)
        return counts / counts.sum(axis=1, keepdims=True)

    one, other = theirs(1), theirs(2)
    between, within = np.abs(ours - one).sum(axis=1).mean(), np.abs(one - other).sum(axis=1).mean()
    print(f"L1 distance: {between:.3f} to tomotopy; {within:.3f} between its runs")
    assert between <= 1.1 * within


def test_with_no_tags_the_topics_are_found_and_named_by_their_words(generated):
    names = trustprop.topics(generated.posts.drop("tags"))["topic"]
    words = {word for name in names for word in name.split("-")}
    assert {"dough", "soil", "chain", "telescope"} <= words
