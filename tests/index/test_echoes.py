"""Near copies and replies that are taken up, against a comparison of every pair."""

from datetime import datetime, timedelta

import numpy as np
import polars as pl

import trustprop
from trustprop.index.echoes import ALIKE, TAKEN_UP, find_echoes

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
