"""What people did on a repository, as far as the ledger backs it."""

import polars as pl

from trustprop.base.arrays import NOBODY, days_of
from trustprop.model.acts import MERGE
from trustprop.ranking.network import Network
from trustprop.trust.ledger import Ledger
from trustprop.trust.standing import path_index

WROTE, REVIEWED, FIXED, REPLIED = "wrote", "reviewed", "fixed", "replied"

_BRIEF_REVIEW = 0.25  # the least substance of a review, since "LGTM" may follow a long reading


def work_in(network: Network, book: Ledger) -> pl.DataFrame:
    """A row for each thing that someone did in a thread, in order of time.

    did: WROTE a merged change, REVIEWED or merged another's, FIXED an issue by a change, or REPLIED
        to a question.
    thread: the change, or for a reply the question.
    The other columns are `author`, `venue`, `record`, `created`, `day`, `weight`, `is_claimed`,
    and the author's `witnessed` answers.
    """
    is_review = pl.col("is_change") & ~pl.col("is_contribution")
    did = pl.when("is_contribution").then(pl.lit(WROTE)).when(is_review).then(pl.lit(REVIEWED))
    brief = pl.when(is_review, ~pl.col("is_routine"), pl.col("score") >= 0).then(_BRIEF_REVIEW)
    substance = pl.max_horizontal("substance", brief)
    answers = book.answers.with_columns(
        did=did.otherwise(pl.lit(REPLIED)), weight=pl.col("backing") * pl.col("heeded") * substance
    )
    fixes = path_index(network).fixes.join(_askers(network), left_on="issue", right_on="thread")
    fixed = answers.filter(did=WROTE).join(fixes, left_on="thread", right_on="change")
    fixed = fixed.filter(pl.col("author") != pl.col("opener")).with_columns(did=pl.lit(FIXED))
    columns = ("did", "thread", "author", "venue", "record", "created", "weight", "is_claimed")
    parts = (answers, fixed.unique("record"), _silent_merges(book), _in_tables(network, book))
    witnessed = book.answers.group_by("venue", "author").agg(pl.max("witnessed"))
    work = pl.concat(rows.select(columns) for rows in parts)
    work = work.join(witnessed, ["venue", "author"], "left").with_columns(pl.col("witnessed").fill_null(1))
    work = work.filter(pl.col("weight") > 0).sort("created", "record", "did", "author")
    return work.with_columns(day=days_of(work["created"]))


def _askers(network: Network) -> pl.DataFrame:
    return network.dataset.posts.filter(~pl.col("is_answer")).select("thread", opener="author")


def _silent_merges(book: Ledger) -> pl.DataFrame:
    """Merging a pull request is reviewing it, even without a word. Only a maintainer can."""
    merges = book.acts.filter(kind=MERGE).rename({"giver": "author", "time": "created"})
    merges = merges.join(book.answers, ["thread", "author"], "anti")
    return merges.with_columns(did=pl.lit(REVIEWED), weight=1.0, is_claimed=False)


def _in_tables(network: Network, book: Ledger) -> pl.DataFrame:
    """A table does not say what was merged, so there a change counts once it is signed off."""
    signed = book.answers.filter(~pl.col("is_contribution").any().over("venue"), "is_sign_off")
    changes = network.dataset.posts.filter(pl.col("record").is_in(signed["thread"].implode()))
    return changes.filter(pl.col("author") != NOBODY).with_columns(did=pl.lit(WROTE), weight=1.0)
