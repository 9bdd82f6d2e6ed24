import os
import subprocess
import sys

import pytest

import trustprop
from trustprop.base import threads


@pytest.fixture(autouse=True)
def eight_cores(monkeypatch, tmp_path):
    monkeypatch.setattr(os, "environ", {})
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(8)), raising=False)
    monkeypatch.setattr(threads, "_CONTROL_GROUPS", tmp_path)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, 8),
        ({"cpu.max": "max 100000"}, 8),
        ({"cpu.max": "250000 100000"}, 2),
        ({"cpu.max": "10000 100000"}, 1),
        ({"cpu/cpu.cfs_quota_us": "300000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 3),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 8),
    ],
)
def test_the_budget_respects_affinity_and_a_containers_quota(write, files, expected):
    for name, text in files.items():
        write(name, text)
    assert threads.budget() == expected


def test_the_keyword_sets_the_budget_and_changes_no_result(network):
    answers = [trustprop.predict(network.ratings, "1", "2", threads=count) for count in (1, 3)]
    assert threads.budget() == 3
    assert answers[0].equals(answers[1])
    with pytest.raises(trustprop.InputError, match="from 1 to"):
        trustprop.info(network.ratings, threads=0)


def test_the_option_reaches_polars_before_it_loads(write):
    script = (
        "import atexit, sys; from trustprop.cli import main;"
        "atexit.register(lambda: print(sys.modules['polars'].thread_pool_size())); main()"
    )
    arguments = ["info", write("ratings.csv", "rater,ratee\na,b\n"), "--threads", "5"]
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True
    )
    assert done.stdout.split()[-1] == "5"


@pytest.mark.parametrize("count", ["1", "3"])
def test_jobs_side_by_side_come_back_in_order(monkeypatch, count):
    monkeypatch.setenv(threads.VARIABLE, count)
    assert list(threads.side_by_side("Negating", lambda n: -n, range(9))) == [-n for n in range(9)]
    assert list(threads.side_by_side("Nothing", abs, [])) == []
    with threads.meanwhile(lambda: 7) as result:
        assert result() == 7


def test_polars_threads_change_no_result(generated, network, tmp_path):
    """Polars fixes its threads as it loads, so this takes another process."""
    sources = tmp_path / "posts.parquet", tmp_path / "ratings.parquet"
    generated.posts.write_parquet(sources[0])
    network.ratings.head(900).write_parquet(sources[1])
    script = """if True:
        import sys, polars, trustprop
        community = trustprop.load(sys.argv[1:], unknown=1)
        for job in ("rank", "experts", "shares", "alerts"):
            print(trustprop.to_csv(getattr(trustprop, job)(community)))
        print(trustprop.to_csv(trustprop.route(community, "dough")))
        pairs = polars.read_parquet(sys.argv[2]).select("rater", "ratee")
        print(trustprop.to_csv(trustprop.predict(community, pairs=pairs)))
        print(polars.thread_pool_size())
    """
    one, four = (
        subprocess.run(
            [sys.executable, "-c", script, *sources],
            env=os.environ | {threads.VARIABLE: count, "POLARS_MAX_THREADS": count},
            capture_output=True,
            text=True,
            check=True,
        ).stdout.splitlines()
        for count in ("1", "4")
    )
    assert (one.pop(), four.pop()) == ("1", "4")
    assert len(one) > 900 and one == four
