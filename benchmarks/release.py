"""Whole commands against release 0.2.0, which is taken from this repository's history."""

import shutil
import subprocess
import sys
from functools import partial
from io import StringIO
from pathlib import Path

import polars as pl
import timing

import trustprop

RELEASE = "16ae967"


def release_python(scratch):
    folder = scratch / RELEASE
    if not folder.exists():
        root, archive = Path(__file__).parents[1], scratch / "release.tar"
        subprocess.run(["git", "-C", root, "archive", "-o", archive, RELEASE, "src"], check=True)
        shutil.unpack_archive(archive, folder)
    return "env", f"PYTHONPATH={folder / 'src'}", sys.executable


def release_command(scratch):
    return *release_python(scratch), "-m", "trustprop"


def released(scratch):
    """A function like `timing.trustprop` that runs the release."""
    return partial(timing.process, *release_command(scratch))


def bitcoin_otc(epinions):
    """It lies beside Epinions."""
    path = epinions.with_name("soc-sign-bitcoinotc.csv.gz")
    return pl.read_csv(path, has_header=False, new_columns=["rater", "ratee", "rating", "time"])


def builds(epinions, scratch):
    """The small inputs come first, so that both sides have compiled their kernels."""
    ratings, posts = scratch / "ratings.parquet", scratch / "posts.parquet"
    trustprop.generate_ratings(200_000).ratings.write_parquet(ratings)
    trustprop.generate_community(1_000_000, topics=500).posts.write_parquet(posts)

    def same_counts(ours, theirs):
        assert ours.splitlines()[:5] == theirs.splitlines()[:5]
        return "the same counts"

    for title, source, rounds in (
        ("Bitcoin OTC", epinions.with_name("soc-sign-bitcoinotc.csv.gz"), 2),
        ("200,000 ratings", ratings, 1),
        ("onstartups", epinions.parents[1] / "communities/onstartups.parquet", 3),
        ("a million posts", posts, 1),
    ):
        ours = partial(timing.trustprop, "build", source, "--out", scratch / "built")
        theirs = partial(released(scratch), "build", source, "--out", scratch / "built by 0.2.0")
        timing.race(f"`build` on {title}", "0.2.0", ours, theirs, same_counts, rounds)


def updates(epinions, scratch):
    posts = trustprop.generate_community(200_000, topics=500).posts.sort("created")
    ratings = bitcoin_otc(epinions)
    day = (pl.col("time") // 86_400) - (pl.col("time") // 86_400).quantile(0.9)
    for title, first, rest, question in (
        ("0.1% of 200,000 posts", posts.head(-200), posts.tail(200), ["experts"]),
        ("a day of Bitcoin OTC", ratings.filter(day < 0), ratings.filter(day == 0), ["rank"]),
    ):
        _update_race(title, first, rest, question, scratch)


def _update_race(title, first, rest, question, scratch):
    files = scratch / "first.parquet", scratch / "rest.parquet"
    first.write_parquet(files[0])
    rest.write_parquet(files[1])

    def updating(run, name):
        build = run("build", files[0], "--out", built := scratch / f"{name} {title}")
        print(f"| the build before {title}, {name} | {build.seconds:.3g} s |")

        def update():
            shutil.rmtree(scratch / name, ignore_errors=True)
            return run("update", shutil.copytree(built, scratch / name), files[1])

        return update

    def top_tens(store):
        printed = timing.trustprop(*question, store, "--top", "10", "--format", "csv").result
        rows = pl.read_csv(StringIO(printed))
        return rows.select(pl.col("^topic$"), "person")

    def agree(ours, theirs):
        timing.trustprop("build", *files, "--out", scratch / "whole")
        quick, whole = top_tens(scratch / "ours"), top_tens(scratch / "whole")
        shared = quick.join(whole, quick.columns).height
        assert ours.splitlines()[:-1] == theirs.splitlines()[:-1], "the counts differ"
        return f"{shared} of a full build's {whole.height} places in top tens"

    sides = updating(timing.trustprop, "ours"), updating(released(scratch), "theirs")
    timing.race(f"`update` with {title}", "0.2.0", *sides, agree, rounds=3)
