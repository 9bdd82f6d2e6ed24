"""Whole commands: how soon they answer, how they grow, and what the largest inputs take."""

import sys
from statistics import median

import polars as pl
import timing

import trustprop

IMPORTS = (sys.executable, "-c", "import polars, numpy, scipy.sparse")
PAIR = ("--from", "5", "--to", "20")


def report(title, run):
    print(f"| {title} | {run.seconds:.3g} s | {run.megabytes:,.0f} MB |", flush=True)


def dump(folder, posts, topics):
    trustprop.write_dump(trustprop.generate_community(posts, topics=topics), folder)
    return folder


def queries(epinions, scratch):
    posts, ratings = scratch / "posts.store", scratch / "epinions.store"
    timing.trustprop("build", dump(scratch / "queried", 100_000, 500), "--out", posts)
    report("`build` on Epinions", timing.trustprop("build", epinions, "--out", ratings))
    for title, command in {
        "`--help`": ["--help"],
        "`experts` on a store of 100,000 posts": ["experts", posts, "--topic", "chess"],
        "the same with `--about`": ["experts", posts, "--about", "chess"],
        "`predict` on a store of Epinions": ["predict", ratings, *PAIR],
    }.items():
        pairs = [(timing.trustprop(*command), timing.process(*IMPORTS)) for _ in range(7)]
        ratio = median(ours.seconds / imports.seconds for ours, imports in pairs)
        seconds = median(ours.seconds for ours, _ in pairs)
        print(f"| {title} | {seconds:.2f} s | {ratio:.2f}× the imports |", flush=True)


def growth(epinions, scratch):
    """Each command from raw files at two sizes. One person is linked to a fifth of all rows."""

    def sources(size):
        posts = trustprop.generate_community(size, topics=50, words_per_post=15).posts
        ratings = trustprop.generate_ratings(size).ratings
        is_hub = pl.int_range(pl.len()) % 5 == 0
        stranger = 10**7 + pl.int_range(pl.len())
        posts = posts.with_columns(author=pl.when(is_hub).then(5).otherwise("author"))
        spokes = ratings.filter(is_hub).with_columns(rater=pl.lit(5, pl.Int64), ratee=stranger)
        returned = spokes.with_columns(rater="ratee", ratee="rater")
        paths = scratch / f"posts-{size}.parquet", scratch / f"ratings-{size}.parquet"
        posts.write_parquet(paths[0])
        pl.concat([ratings, spokes, returned]).write_parquet(paths[1])
        opinions = scratch / f"opinions-{size}.parquet"
        ratings.select(person="rater", item="ratee", value="rating").write_parquet(opinions)
        made = {"STORE": scratch / f"grown-{size}", "PAGE": scratch / "report.html"}
        return {"POSTS": paths[0], "RATINGS": paths[1], "OPINIONS": opinions, **made}

    sizes = sources(50_000), sources(500_000)
    for command in (
        "build POSTS --out STORE",
        "update STORE POSTS",
        "info POSTS",
        "topics POSTS",
        "seeds POSTS",
        "experts POSTS",
        "experts POSTS --method ts-appleseed --topic chess",
        "route POSTS --text dough",
        "explain POSTS --to 5",
        "history POSTS --person 5",
        "report STORE --out PAGE",
        "evaluate reputation STORE",
        "evaluate experts STORE",
        "evaluate routing STORE",
        "rank RATINGS",
        "weigh RATINGS --opinions OPINIONS",
        "fit RATINGS",
        "predict RATINGS --pairs RATINGS --model lmer",
        "build RATINGS --out STORE",
        "predict STORE --pairs RATINGS",
        "explain STORE --from 5 --to 20",
        "evaluate ratings STORE --split random --folds 1",
    ):
        small, large = (
            timing.trustprop(*(paths.get(word, word) for word in command.split()))
            for paths in sizes
        )
        times = f"{small.seconds:.1f} s | {large.seconds:.1f} s"
        print(f"| `{command}` | {times} | {large.seconds / small.seconds:.1f}× |", flush=True)


def large_network(epinions, scratch):
    path = scratch / "network.csv"
    trustprop.generate_ratings(7_600_000, people=1_100_000).ratings.drop("time").write_csv(path)
    run = timing.trustprop("fit", path, "--unknown", "1", "--format", "csv")
    triads = pl.read_csv(run.result.encode())["triads"].drop_nulls().item()
    report(f"`fit` on 7.6 million ratings and {triads:,} triads", run)
    report(
        "`build` on the same",
        timing.trustprop("build", path, "--unknown", "1", "--out", scratch / "network"),
    )


def large_dump(epinions, scratch):
    source = dump(scratch / "large", 5_000_000, 5_000)
    report(
        "`build` on five million posts and 5,000 tags",
        timing.trustprop("build", source, "--out", scratch / "large.store"),
    )
