"""Odd but valid data gives a right result or a clear error: never NaN or a traceback."""

from functools import partial

import polars as pl
import pytest

import trustprop
from trustprop.trust.methods import METHODS

HEADER = "id,parent,author,created,tags,body,score\n"
ODD = {
    "one question": HEADER + "1,,a,2021-01-01,oak,acorn,1",
    "one person": HEADER + "1,,a,2021-01-01,oak,acorn,1\n2,1,a,2021-01-02,,bark,1",
    "no answers": HEADER + "1,,a,2021-01-01,oak,acorn,1\n2,,b,2021-02-01,ash,keys,0",
    "nobody": HEADER + "1,,,2021-01-01,oak,acorn,1\n2,1,,2021-01-02,,bark,1",
    "ownerless questions": HEADER + "1,,,2021-01-01,oak,acorn,1\n2,1,a,2021-01-02,,bark,1",
    "only orphans": HEADER + "2,1,a,2021-01-02,,bark,1",
    "no words": HEADER + "1,,a,2021-01-01,oak,,1\n2,1,b,2021-01-02,,,1\n3,,b,2021-03-01,,,0",
    "no words or tags": "id,parent,author\n1,,a\n2,1,b",
    "one instant": HEADER + "1,,a,2021-01-01,oak,acorn,1\n2,1,b,2021-01-01,,bark,-9",
    "some undated": HEADER + "1,,a,,oak,acorn,1\n2,1,b,2021-01-01,,bark,2\n3,1,c,2021-05-01,,x,1",
    "a hub": HEADER
    + "0,,a,2021-01-01,oak,acorn,1\n"
    + "".join(f"{n},0,p{n},2021-01-02,,bark,{n}\n" for n in range(1, 60)),
    "a past and a future": HEADER
    + "".join(
        f"q{n},,{'abcdefg'[n % 7]},{1950 + n}-01-01,oak,acorn,1\n"
        f"r{n},q{n},{'abcdefg'[(n + 2) % 7]},{1950 + n}-01-02,,bark,{n % 5}\n"
        for n in range(70)
    ),
    "self-ratings": "a,a,1",
    "only distrust": "a,b,-1\nb,c,-2",
    "only zeros": "a,b,0,2021-01-01\nb,a,0,2021-02-01",
    "one rating": "a,b,1,2021-01-01",
    "tiny ratings": "a,b,1e-30\nb,c,1e-20\na,c,1e-25",
}


# A job must succeed if the input has all that the job needs, and must refuse otherwise.
#   a, b      that person is in the data        future    answers before and after a cut in time
#   ratings   one between two people            folds     enough ratings to hide some
HAS = {
    "one question": "a topics dates",
    "one person": "a topics dates answers",
    "no answers": "a b topics dates",
    "nobody": "topics dates",
    "ownerless questions": "a topics dates answers",
    "only orphans": "",
    "no words": "a b topics dates answers",
    "no words or tags": "a b answers",
    "one instant": "a b topics dates answers",
    "some undated": "a b topics dates answers",
    "a hub": "a topics dates answers",
    "a past and a future": "a b topics dates answers future",
    "self-ratings": "",
    "only distrust": "a b ratings folds",
    "only zeros": "a b dates ratings folds",
    "one rating": "a b dates ratings",
    "tiny ratings": "a b ratings folds triads",
}
WITHOUT_TOPICS = ("vouched", "trustrank", "appleseed")


def jobs(path, store):
    """Each job with what it needs. "a" also stands for anyone: no input has others without a."""
    yield "rows", partial(built, path, store)
    path, store = opened(path), opened(store)
    yield "topics", partial(trustprop.topics, path)
    yield "topics", partial(trustprop.shares, path)
    yield "a", partial(trustprop.seeds, path)
    yield "triads", partial(trustprop.fit, path)
    for method in METHODS:
        dead_ends = {"dead_ends": "uniform"} if method.endswith("trustrank") else {}
        for needs, view in (
            ("a", {}),
            ("a", {"from_": "a", "damping": 0}),
            ("b", {"from_": "b", **dead_ends}),
            ("b dates", {"from_": "b", "half_life": 1e-9, **dead_ends}),
        ):
            options = view | {"method": method}
            yield f"{needs} topics", partial(trustprop.experts, store, top=0, **options)
            yield f"{needs} b topics", partial(trustprop.explain, store, "b", "oak", **options)
            if method in WITHOUT_TOPICS:
                yield needs, partial(trustprop.rank, store, **options)
    yield "a", partial(trustprop.explain, store, "a")
    yield "a dates", partial(trustprop.history, store, "a", points=2)
    yield "b dates topics", partial(trustprop.history, store, "b", "oak", points=2)
    yield "b answers", partial(trustprop.route, store, "acorn", asker="b")
    yield "a answers", partial(trustprop.route, store, "the", tags="elm", top=0)
    yield "ratings", partial(trustprop.predict, store, "b", "a")
    votes = pl.DataFrame({"person": ["b"], "item": ["x"], "value": [1]})
    yield "a", partial(trustprop.weigh, store, votes)
    yield "a topics", partial(trustprop.evaluate, "reputation", store)
    yield "future", partial(trustprop.evaluate, "experts", store)
    yield "future", partial(trustprop.evaluate, "routing", store)
    yield "folds", partial(trustprop.evaluate, "ratings", store)


def built(path, store):
    return trustprop.build(path, store).dataset.persons


def opened(source):
    """Read once for all jobs. If that is refused, each job must refuse it too."""
    try:
        return trustprop.load(source)
    except trustprop.InputError:
        return source


def outcome(job):
    try:
        result = job()
    except trustprop.InputError as error:
        return "refuses" if str(error).endswith((".", "?")) else "refuses without a sentence"
    rows = result.rows() if isinstance(result, trustprop.Report) else result
    is_finite = all(column.is_finite().all() for column in rows if column.dtype.is_float())
    return "succeeds" if is_finite else "gives NaN or infinity"


@pytest.mark.parametrize("name", ODD)
def test_every_job(write, tmp_path, name):
    wrong, has = [], set(HAS[name].split())
    if has:  # an input with nothing else has no row left
        has.add("rows")
    for needs, job in jobs(write("data.csv", ODD[name]), tmp_path / "store"):
        expected = "succeeds" if set(needs.split()) <= has else "refuses"
        if (found := outcome(job)) != expected:
            wrong.append(f"{job.func.__name__} {job.args} {job.keywords} {found}")
    assert not wrong, "\n".join(wrong)
