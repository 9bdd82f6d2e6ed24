"""Whole commands on stores, here and in release 0.2.0, each beside what it is compared with."""

import shutil
import sys
from functools import cache, partial

import release
import timing
from timing import beside

import trustprop

IMPORTS = (sys.executable, "-c", "import polars, numpy")
QUESTION = ("--text", "Which chess opening should I learn?")


def versions(scratch):
    return {"now": timing.trustprop, "0.2.0": release.released(scratch)}


@cache
def generated(scratch, posts):
    path = scratch / f"{posts} posts.parquet"
    trustprop.generate_community(posts, topics=500).posts.write_parquet(path)
    return path


@cache
def stored(scratch, version, source):
    store = scratch / f"{source.name} in {version}"
    versions(scratch)[version]("build", source, "--out", store)
    return store


def queries(epinions, scratch):
    """Beside importing Polars and NumPy."""
    for version, run in versions(scratch).items():
        posts, ratings = (
            stored(scratch, version, each) for each in (generated(scratch, 100_000), epinions)
        )
        for title, command in {
            "--help": ["--help"],
            "experts --topic": ["experts", posts, "--topic", "chess"],
            "experts --about": ["experts", posts, "--about", "chess"],
            "route --text": ["route", posts, *QUESTION],
            "route --unanswered": ["route", posts, "--unanswered"],
            "route --unanswered --days 14": ["route", posts, "--unanswered", "--days", "14"],
            "predict": ["predict", ratings, "--from", "5", "--to", "20"],
        }.items():
            beside(f"{version}: {title}", partial(run, *command), partial(timing.process, *IMPORTS))


def routes(epinions, scratch):
    for version, run in versions(scratch).items():
        large, small = (
            partial(run, "route", stored(scratch, version, generated(scratch, posts)), *QUESTION)
            for posts in (300_000, 30_000)
        )
        beside(f"{version}: route on 300,000 posts, over 30,000", large, small)


def histories(epinions, scratch):
    for version, run in versions(scratch).items():
        store = stored(scratch, version, generated(scratch, 200_000))
        for job, other in (
            (["history", "--person", "5"], ["experts"]),
            (["history", "--person", "5", "--topic", "chess"], ["experts", "--topic", "chess"]),
            (["alerts"], ["rank"]),
        ):
            sides = (partial(run, *each, store) for each in (job, other))
            beside(f"{version}: {' '.join(job)}, over {other[0]}", *sides, rounds=3)


def repository(epinions, scratch):
    """A backup of Neovim's issues and pull requests, beside 0.2.0."""
    shutil.unpack_archive(epinions.parents[1] / "github/neovim.tar.xz", backup := scratch / "nvim")
    sides = [(run, stored(scratch, name, backup)) for name, run in versions(scratch).items()]
    builds = [partial(run, "build", backup, "--out", store) for run, store in sides]
    beside("build on Neovim", *builds, rounds=3)
    print(f"| the same in 0.2.0 | {builds[1]().megabytes:,.0f} MB |")
    page = scratch / "report.html"
    beside("report", *(partial(run, "report", store, "--out", page) for run, store in sides), 5)


def first_use(epinions, scratch):
    """With no compiled kernel, beside the second run. Installing has compiled the bytecode."""
    beer = epinions.parents[1] / "communities/beer.stackexchange.com.7z"
    commands = {"now": timing.TRUSTPROP, "0.2.0": release.release_command(scratch)}
    for version, command in commands.items():
        for job, *rest in (
            ("experts", beer),
            ("build", beer, "--out", scratch / f"beer in {version}"),
            ("build", epinions.with_name("soc-sign-bitcoinotc.csv.gz"), "--out", scratch / version),
        ):
            kernels = f"NUMBA_CACHE_DIR={scratch / f'kernels {version} {job} {rest[0].name}'}"
            run = partial(timing.process, "env", kernels, *command, job, *rest)
            beside(f"{version}: the first {job} on {rest[0].name}", run, run, rounds=1)
