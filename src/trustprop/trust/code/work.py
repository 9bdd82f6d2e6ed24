"""What people did on a repository, as far as the ledger backs it."""

import numpy as np
import polars as pl

from trustprop.base.arrays import NOBODY
from trustprop.model.acts import MERGE
from trustprop.model.dataset import Dataset
from trustprop.ranking.network import Network
from trustprop.trust.ledger import Ledger
from trustprop.trust.standing import kept_for, own_ledger, path_index

WROTE, REVIEWED, FIXED, REPLIED = "wrote", "reviewed", "fixed", "replied"

_BRIEF_REVIEW = 0.25  # the least substance of a review, since "LGTM" may follow a long reading


def work_in(network: Network, book: Ledger) -> pl.DataFrame:
    """A row for each thing that someone did in a thread, in order of time.

    did: WROTE a merged change, REVIEWED or merged another's, FIXED someone else's issue by a
        change, or REPLIED to a question.
    thread: the change, or for a reply the question.
    The other columns are `author`, `venue`, `record`, `created`, `weight`, `is_claimed`, and the
    author's `witnessed` answers.
    """
    return kept_for(network, book, "work", lambda: _backed(network, book))


def _backed(network: Network, book: Ledger) -> pl.DataFrame:
    is_review = pl.col("is_change") & ~pl.col("is_contribution") & ~pl.col("is_sign_off")
    brief = pl.when(is_review, pl.col("score") >= 0).then(_BRIEF_REVIEW)
    weight = pl.col("backing") * pl.col("heeded") * pl.max_horizontal("substance", brief)
    witnessed = book.answers.group_by("venue", "author").agg(pl.max("witnessed"))
    work = _work(network, book.answers.with_columns(weight=weight))
    work = work.join(witnessed, ["venue", "author"], "left", maintain_order="left")
    return work.filter(pl.col("weight") > 0).with_columns(pl.col("witnessed").fill_null(1))


def own_work(network: Network) -> pl.DataFrame:
    return work_in(network, own_ledger(network))


def plain_work(network: Network) -> pl.DataFrame:
    """As `work_in`, but everything has a weight of 1. This is what reasons count."""

    def work_out() -> pl.DataFrame:
        is_for_other = pl.col("is_contribution") | (pl.col("author") != pl.col("asker"))
        answers = network.dataset.answers.filter(is_for_other).sort("created", "record")
        answers = answers.unique(["thread", "author", "is_contribution"], keep="first")
        return _work(network, answers.with_columns(weight=1.0)).with_columns(witnessed=np.inf)

    return network.remembered("plain work", work_out)


def _work(network: Network, answers: pl.DataFrame) -> pl.DataFrame:
    posts = network.dataset.posts
    did = pl.when("is_contribution").then(pl.lit(WROTE)).when("is_change").then(pl.lit(REVIEWED))
    answers = answers.with_columns(did=did.otherwise(pl.lit(REPLIED)))
    openers = posts.select(issue="record", opener="author")
    fixes = path_index(network).fixes.join(openers, "issue").rename({"change": "thread"})
    fixed = answers.filter(did=WROTE).join(fixes, "thread")
    fixed = fixed.filter(pl.col("author") != pl.col("opener")).unique("record")
    parts = (
        answers,
        fixed.with_columns(did=pl.lit(FIXED)),
        _silent_merges(network.dataset, answers),
        _in_tables(posts, answers),
    )
    columns = ("did", "thread", "author", "venue", "record", "created", "weight", "is_claimed")
    work = pl.concat(rows.select(columns) for rows in parts)
    return work.sort("created", "record", "did", "author")


def _silent_merges(dataset: Dataset, answers: pl.DataFrame) -> pl.DataFrame:
    """Merging a pull request is reviewing it, even without a word. Only a maintainer can."""
    merges = dataset.acts_with_venues.filter(kind=MERGE)
    merges = merges.select("venue", "record", thread="record", author="giver", created="time")
    merges = merges.join(answers, ["thread", "author"], "anti")
    return merges.with_columns(did=pl.lit(REVIEWED), weight=1.0, is_claimed=False)


def _in_tables(posts: pl.DataFrame, answers: pl.DataFrame) -> pl.DataFrame:
    """A table does not say what was merged, so there a change counts as far as its reviews do."""
    reviews = answers.filter(~pl.col("is_contribution").any().over("venue"), did=REVIEWED)
    reviewed = reviews.group_by(record="thread").agg(pl.max("weight"))
    changes = posts.filter(pl.col("author") != NOBODY).join(reviewed, "record")
    return changes.with_columns(did=pl.lit(WROTE))
