"""Plant rings of fake accounts in real communities, and print what they gain.

python benchmarks/rings.py SOURCE...
"""

import sys
from dataclasses import replace
from pathlib import Path

import polars as pl

import trustprop
from trustprop import Ring

IS_FAKE = pl.col("person").str.starts_with("fake-")


def rankings(community, topic, question):
    return {
        "experts": trustprop.experts(community, topic, top=0),
        "rank": trustprop.rank(community, top=0),
        "route": trustprop.route(community, question, tags=topic, top=0),
    }


def trial(source):
    community = trustprop.load(source)
    topic, _, question = trustprop.topics(community, top=1).row(0)

    def planted(ring):
        return rankings(trustprop.plant_ring(community, ring, topic), topic, question)

    for shape in ("closed", "star", "deleted"):
        ring = Ring(shape=shape, answering=5)
        whole, alone = planted(ring), planted(replace(ring, questions=0))
        small, large = (planted(Ring(n, 15 * n, shape, drawing=5)) for n in (20, 200))
        for job in whole:
            top, earned = (set(r[job].head(10).filter(IS_FAKE)["person"]) for r in (whole, alone))
            parts = [
                r[job].filter(IS_FAKE)["score"].sum() / r[job]["score"].sum()
                for r in (small, large)
            ]
            yield Path(source).name, shape, job, len(top - earned), *parts


if __name__ == "__main__":
    print("source,shape,job,unearned_top_10,part_of_20,part_of_200")
    for source in sys.argv[1:]:
        for row in trial(source):
            print("{},{},{},{},{:.3f},{:.3f}".format(*row), flush=True)
