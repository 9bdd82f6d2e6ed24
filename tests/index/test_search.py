"""Typed terms, their match with each field, and the passage that is quoted."""

from math import log

import numpy as np
import polars as pl
import pytest
from samples import tip

import trustprop
from trustprop.index.passages import LONGEST, closest_passages
from trustprop.index.search import postings, search
from trustprop.index.terms import Term, parse
from trustprop.trust.standing import thread_index


@pytest.mark.parametrize(
    ("text", "spelt", "stems", "common"),
    [
        ("C++ and C#?", ["C++", "C#"], [], ["and"]),
        ("2D physics", ["2D"], ["physic"], []),
        ("(nvim_open_win)", ["nvim_open_win"], [], []),
        ("std::vector, .NET, cmdheight=0", ["std::vector", ".NET", "cmdheight=0"], [], []),
        ('shaders "in the dark" shader', ["in the dark"], ["shader"], []),
        ("A&W, 5% 3/4 <C-w> A*", ["A&W", "5%", "3/4", "<C-w>", "A*"], [], []),
        ("CRDTs crdt GPUs css", [], ["crdt", "gpu", "css"], []),
        ("3.2-beer", ["3.2"], ["beer"], []),
    ],
)
def test_what_is_looked_for(text, spelt, stems, common):
    terms, ignored = parse(text)
    assert [term.typed for term in terms if not term.stem] == spelt
    assert [term.stem for term in terms if term.stem] == stems
    assert ignored == common


@pytest.mark.parametrize(
    ("typed", "has_it", "lacks_it"),
    [
        ("C", "in c.", "C++"),
        ("C++", "(c++)", "C#"),
        ("2D", "a 2d map", "12D"),
        ("a.b", "A.B", "axb"),
        ("2D", "编写2D游戏", "x2D"),
        ("-", "a - b", "a  b"),
    ],
)
def test_a_term_is_found_as_it_is_spelt(typed, has_it, lacks_it):
    assert pl.Series([has_it, lacks_it]).str.contains(Term(typed).pattern).to_list() == [
        True,
        False,
    ]


@pytest.mark.parametrize("quotes", ["", '"'], ids=["from the index", "as spelt"])
def test_the_match_equals_a_loop_over_the_fields(quotes):
    random, words = (
        np.random.default_rng(1),
        ["kiln", "clay", "wheel", "slip", "cone", "ash", "wax"],
    )

    def some(most):
        return random.choice(words, random.integers(1, most)).tolist()

    # Each post is (title, body). A third of them open a thread, and a few of those have no title.
    texts = [(some(3) if n % 3 == 0 and n % 4 else [], some(9)) for n in range(60)]
    rows = [
        (n, n - n % 3 if n % 3 else None, f"p{n % 5}", " ".join(title) or None, ", ".join(body))
        for n, (title, body) in enumerate(texts)
    ]
    posts = pl.DataFrame(rows, ["id", "parent", "author", "title", "body"], orient="row")
    network = trustprop.load(posts).network
    dataset, typed = network.dataset, ["kiln", "ash"]
    order = [int(n) for n in dataset.recorded("id", dataset.posts["record"])]
    length = dict(zip(order, dataset.posts["length"], strict=True))

    def bm25(n, word):
        title, body = texts[n]
        in_title = word in (title or body) and n % 3 == 0
        count = (title + body).count(word) + 2 * (
            title.count(word) if title and not quotes else in_title
        )
        count -= max(title.count(word) - 1, 0) * bool(quotes)
        usual = np.mean([length[m] for m in order if (m % 3 == 0) == (n % 3 == 0)])
        return in_title + 4 * count / (count + 3 * (0.5 + 0.5 * length[n] / usual))

    idf = [log(21 / (len({n // 3 for n in order if bm25(n, word)}) + 0.5)) for word in typed]
    terms = parse(" ".join(f"{quotes}{word}{quotes}" for word in typed))[0]
    credit = 1.0 * np.isin(np.arange(60), dataset.posts["thread"])
    found = search(dataset, [postings(dataset, thread_index(network), t) for t in terms], credit)
    hits = {post: rest for post, *rest in zip(*found, strict=True)}
    for post, n in enumerate(order):
        coverage, strength = hits.get(post, (0, 0))
        each = [bm25(n - n % 3, word) + 0.5 * bm25(n, word) * (n % 3 > 0) for word in typed]
        assert coverage == np.count_nonzero(each) / 2
        assert strength == pytest.approx(np.average(each, weights=idf) / 4)


def test_a_long_post_keeps_the_words_of_its_title():
    body = " ".join(f"{tip(n)} " * 5 for n in range(40))
    rows = [(0, None, "a", "Kiln", body), (1, 0, "b", None, tip(99))]
    posts = pl.DataFrame(rows, ["id", "parent", "author", "title", "body"], orient="row")
    assert trustprop.experts(posts, about="kiln")["answers"].to_list() == [1]


def test_the_closest_passage_is_quoted_and_not_the_question_that_it_repeats():
    asks = "How hot should the kiln be for a first firing of stoneware clay?"
    tells = "A kiln at about a thousand degrees is right for nearly any clay."
    aside = "I have been away from the workshop for the whole of this winter."
    texts = pl.Series([f"{asks} {aside} {tells}", aside, "word " * 99 + "kiln", None])
    first, unrelated, long, empty = closest_passages(texts, [{"kiln": 1, "clay": 1}] * 4)
    assert (first, unrelated, empty) == (tells, aside, None)
    assert long.startswith("…") and long.endswith("kiln") and len(long) <= LONGEST
