"""Near copies and replies that are taken up, against a comparison of every pair."""

from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest

import trustprop
from trustprop.index.echoes import ALIKE, TAKEN_UP, earlier_echoes, find_echoes
from trustprop.trust.standing import ECHOES

WORDS = [f"{a}{b}x{c}" for a in "bcdfg" for b in "aeiou" for c in "klmnprst"]


def test_echoes_equal_a_loop_over_the_posts():
    """Threads of four posts. Every third post is an earlier one with a few words changed."""
    random, texts = np.random.default_rng(0), []
    for number in range(240):
        words = random.choice(WORDS, 20, replace=False).tolist()
        if number % 3 == 2:
            changed = random.choice([0, 1, 8])
            words = words[:changed] + texts[random.integers(number // 3 + 1) * 3][changed:]
        texts.append(words)
    rows = [
        (n, n - n % 4 if n % 4 else None, f"p{n % 7}", datetime(2022, 1, 1) + timedelta(hours=n))
        for n in range(len(texts))
    ]
    posts = pl.DataFrame(rows, ["id", "parent", "author", "created"], orient="row")
    network = trustprop.load(posts.with_columns(body=pl.Series(map(" ".join, texts)))).network
    found = find_echoes(network.dataset.posts, network.corpus()).rows
    sets = [
        set(texts[int(n)]) for n in network.dataset.recorded("id", network.dataset.posts["record"])
    ]
    assert sets == list(map(set, texts))

    def likeness(one, other):
        return len(sets[one] & sets[other]) / len(sets[one] | sets[other])

    assert 30 < found["original"].count() < 80
    for post, (original, is_echoed) in enumerate(found.iter_rows()):
        if original is None:
            assert all(likeness(post, earlier) < 0.85 for earlier in range(post))
        else:
            assert original < post and likeness(post, original) >= ALIKE
        is_followed = post % 4 in (1, 2)
        repeated = sets[post] & sets[post + 1] - sets[post - post % 4] if is_followed else ()
        assert is_echoed == (len(repeated) >= TAKEN_UP)


@pytest.mark.parametrize("min_posts", [1, 4])
def test_a_past_has_the_echoes_of_its_own_posts(generated, min_posts):
    """They are cut from today's, unless `min_posts` has left out others then than now."""
    posts = generated.posts.sample(fraction=1, shuffle=True, seed=0)
    posts = posts.with_columns(
        pl.when(pl.int_range(pl.len()) % 9 == 0).then(pl.col("body").shift(-1)).otherwise("body")
    )
    now = trustprop.load(posts, min_posts=min_posts).network
    for part in (0.3, 0.8):
        past = now.before(now.dataset.posts["created"].quantile(part))
        expected = find_echoes(past.dataset.posts, past.corpus()).rows
        assert expected["original"].count() and expected["is_echoed"].any()
        assert ECHOES.of(past).rows.equals(expected)
        cut = earlier_echoes(ECHOES.of(now), now.dataset.posts, past.dataset.posts, past.later_rows)
        assert (cut is None) == (min_posts > 1)
