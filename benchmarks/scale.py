"""How whole commands grow, and what the largest inputs take."""

import polars as pl
import timing

import trustprop


def report(title, run):
    print(f"| {title} | {run.seconds:.3g} s | {run.megabytes:,.0f} MB |", flush=True)


def growth(epinions, scratch):
    """Each command on 100,000 and a million rows. One person is linked to a fifth of all rows."""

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

    sizes = sources(100_000), sources(1_000_000)
    for command in (
        "build POSTS --out STORE",
        "update STORE POSTS",
        "experts POSTS",
        "info STORE",
        "topics STORE",
        "seeds STORE",
        "rank STORE --from 5",
        "experts STORE --about dough",
        "experts STORE --method ts-appleseed --topic chess",
        "route STORE --text dough",
        "route STORE --unanswered",
        "explain STORE --to 5",
        "history STORE --person 5 --points 3",
        "alerts STORE",
        "activity STORE",
        "overview STORE",
        "vet STORE --person 5",
        "digest STORE",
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
        time, memory = large.seconds / small.seconds, large.megabytes / small.megabytes
        print(
            f"| `{command}` | {times} | {time:.1f}× the time | {memory:.1f}× the memory |",
            flush=True,
        )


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
