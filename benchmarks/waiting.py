"""What users wait for, each beside another job of trustprop's own."""

import subprocess
import sys
import time
from contextlib import ExitStack
from functools import partial

import load
import numpy as np
import polars as pl
import timing
from commands import generated, stored
from timing import race

import trustprop


def same(ours, theirs):
    assert ours == theirs
    return "the same"


def both_answer(ours, theirs):
    assert ours and theirs
    return ""


def busy_machine(epinions, scratch):
    with ExitStack() as busy:
        for _ in range(2):
            spinner = subprocess.Popen([sys.executable, "-c", "while True: pass"])
            busy.enter_context(spinner)
            busy.callback(spinner.kill)
        for source in (
            epinions.with_name("soc-sign-bitcoinotc.csv.gz"),
            epinions.parents[1] / "communities/onstartups.parquet",
        ):
            build = partial(timing.trustprop, "build", source, "--out", scratch / "busy")
            alone = partial(build, "--threads", "1")
            race(f"{source.name} beside two busy processes", "one thread", build, alone, same, 1)


def pages(epinions, scratch):
    """On 200,000 posts. Each address is asked for once, since the server keeps its answers."""
    community = trustprop.load(store := stored(scratch, "now", generated(scratch, 200_000)))
    people = trustprop.rank(community, top=6)["person"].to_list()
    topics = community.network.labels.topics["topic"].head(6)
    kinds = {
        "/api/experts": [f"/api/experts?top={3 + number}" for number in range(6)],
        "a topic": [f"/topic?name={topic}" for topic in topics],
        "a subject": [f"/topic?about={topic}" for topic in topics],
        "a person": [f"/person?id={person}" for person in people],
        "a question": [f"/route?text={topic}" for topic in topics],
        "a search": [f"/search?text={topic[:3]}" for topic in topics],
    } | {page: [page] for page in ("/", "/rank", "/topics", "/alerts", "/questions")}
    with load.serving(timing.TRUSTPROP, store) as port:
        time.sleep(20)  # it prepares the first pages
        ask, seconds = load.asker(port), {}
        for kind, addresses in kinds.items():
            seconds[kind] = np.median([timing.call(partial(ask, a)).seconds for a in addresses])
            ratio = seconds[kind] / seconds["/api/experts"]
            print(f"| {kind} | {seconds[kind]:.2f} s | {ratio:.1f}× /api/experts |", flush=True)


def path_growth(epinions, scratch):
    """Random pairs, in a network in which one person has traded with many strangers."""

    def follower(size):
        ratings = trustprop.generate_ratings(size).ratings
        spokes = ratings.gather_every(5).with_columns(
            rater=pl.lit(5, pl.Int64), ratee=10**7 + pl.int_range(pl.len())
        )
        returned = spokes.with_columns(rater="ratee", ratee="rater")
        community = trustprop.load(pl.concat([ratings, spokes, returned]))
        pairs = np.random.default_rng(0).integers(community.ratings.size, size=(2, size // 7))
        return lambda: len(community.model("lmer").score(*pairs).trust)

    small, large = follower(50_000), follower(500_000)
    race("`lmer` on unrated pairs", "ten times the input", small, large, both_answer)
