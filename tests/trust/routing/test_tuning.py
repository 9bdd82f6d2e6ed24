import numpy as np
import polars as pl

import trustprop
from trustprop.trust.routing.router import _lessons


def test_a_lesson_sees_no_later_vote_or_word(generated, tmp_path):
    trustprop.write_dump(generated, tmp_path)
    real = trustprop.load(tmp_path)
    later = pl.col("created") >= generated.skeleton["created"].quantile(0.85)
    spam = pl.lit(["spam", "dough"], pl.List(pl.String)).cast(pl.List(pl.Categorical))
    spam = pl.concat_list("words", spam)  # not copies, which would change the questions replayed
    posts = real.records.posts.with_columns(
        score=7.0, words=pl.when(later).then(spam).otherwise("words")
    )
    votes = real.records.votes.filter(~later)
    altered = trustprop.Community(real.records.replace(posts=posts, votes=votes), real.settings, [])
    ours, theirs = (list(_lessons(each.network)) for each in (real, altered))
    assert np.array_equal(ours[-1].matches, theirs[-1].matches)
    assert np.array_equal(ours[-1].habits, theirs[-1].habits)
    assert not np.array_equal(ours[0].matches, theirs[0].matches)
