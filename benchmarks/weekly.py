"""Judge the weekly jobs on real communities, and print a row for each.

python benchmarks/weekly.py SOURCE...
"""

import sys
from datetime import timedelta
from pathlib import Path

import numpy as np
import polars as pl

import trustprop
from trustprop import Ring
from trustprop.evaluation.trials import cut_at
from trustprop.ranking.method import Query
from trustprop.trust.code.people import presumed_team
from trustprop.trust.method import Vouched
from trustprop.trust.routing.assignment import assigned
from trustprop.trust.routing.questions import Questions
from trustprop.trust.routing.router import fit_router, routed

BATCH, CAP = 20, 3
REVIEWS = 5  # changes in half a year, to count as having gone on to review
HALF_YEAR = timedelta(days=180)


def with_ids(community, posts):
    ids = community.dataset.persons["person"]
    return posts.filter(pl.col("author") >= 0).with_columns(person=pl.lit(ids).gather("author"))


def assignment(community):
    """The last fifth of the questions in batches, each routed from the history before it. How many
    were sent to someone who really answered: taken in turn, and assigned as a whole."""

    dataset, fit, hits = community.dataset, None, np.zeros(3, int)
    times = dataset.posts.filter(~pl.col("is_answer"))["created"].drop_nulls().sort()
    starts = times.tail(len(times) // 5).gather_every(BATCH)
    for start in starts.gather_every(1 + len(starts) // 25):
        split = cut_at(community.network, start)
        past, fit = split.known, fit or fit_router(split.known)
        asked = split.hidden.filter(~pl.col("is_answer")).sort("created", "record").head(BATCH)
        batch = Questions.posted(past, dataset, asked)
        scores = [found.scores for found in routed(Vouched().fit(past), Query(), fit, batch)]
        answered = set(split.hidden.filter("is_answer").select("thread", "author").rows())
        question, number = np.nonzero(scores)
        pairs = pl.DataFrame({"question": question, "number": number})
        pairs = pairs.with_columns(gain=np.array(scores)[question, number], tier=0)
        chosen = dict(assigned(pairs, np.full(past.size, CAP))["question", "number"].rows())
        load = np.zeros(past.size)
        for n, (thread, row) in enumerate(zip(asked["thread"], scores, strict=True)):
            load[in_turn := np.argmax(row * (load < CAP))] += 1
            hits += [1, (thread, in_turn) in answered, (thread, chosen.get(n)) in answered]
    return hits


def rising(community):
    """At five dates: how many are `rising`, and the next half year's well-received answers from as
    many newcomers with the most answers, and from them."""
    posts = with_ids(community, community.dataset.posts).drop_nulls("created")
    first = posts.group_by("person").agg(first=pl.min("created"))
    answers = posts.filter("is_answer", pl.col("author") != pl.col("asker")).join(first, "person")
    liked = answers.filter((pl.col("score") > 0) | pl.col("accepted") | pl.col("thanked"))
    totals = np.zeros(3, int)
    for part in (0.5, 0.6, 0.7, 0.8, 0.9):
        cut = posts["created"].dt.truncate("1d").quantile(part)
        start = cut - min(HALF_YEAR, (cut - first["first"].min()) / 2)  # founders are no newcomers
        new = answers.filter(pl.col("created") < cut, pl.col("first") > start)
        counts = new.group_by("person").agg(pl.n_unique("thread"))
        ours = trustprop.alerts(community, "rising", as_of=cut)
        busiest = counts.sort("thread", "person", descending=True).head(ours.height)
        later = liked.filter(pl.col("created").is_between(cut, cut + HALF_YEAR))
        totals += [
            ours.height,
            *(later.join(some, "person", "semi").height for some in (busiest, ours)),
        ]
    return totals


def promote(community):
    """At each quarter's start: how many people `promote` lists, how many of them went on to review
    others' changes, and how many did among as many outsiders with the year's most posts."""
    posts = with_ids(community, community.dataset.posts).filter(~pl.col("is_contribution"))
    reviews = posts.filter("is_answer", "is_change", pl.col("author") != pl.col("asker"))
    first, last = posts.filter("is_change", ~pl.col("is_answer"))["created"].quantile([0.2, 1.0])
    for cut in pl.datetime_range(first, last - HALF_YEAR, "1q", eager=True).dt.truncate("1q"):
        past = trustprop.load(community, as_of=cut)
        ours = trustprop.alerts(past, "promote")
        insiders = past.dataset.persons["person"].gather(presumed_team(past.network, 0))
        before = posts.filter(pl.col("created").is_between(cut - 2 * HALF_YEAR, cut))
        counts = before.filter(~pl.col("person").is_in(insiders.implode())).group_by("person").len()
        busiest = counts.sort("len", "person", descending=True).head(ours.height)
        later = reviews.filter(pl.col("created").is_between(cut, cut + HALF_YEAR))
        went_on = later.filter(pl.n_unique("thread").over("person") >= REVIEWS)
        found = (people.join(went_on, "person", "semi").height for people in (ours, busiest))
        yield ours.height, *found


def rings(community):
    """The groups raised as it is, and the least part found of any planted ring's accounts."""
    parts = []
    for shape in ("closed", "star", "deleted"):
        for accounts in (10, 50, 200):
            ring = Ring(accounts, 15 * accounts, shape, answering=2, drawing=2)
            planted = trustprop.plant_ring(community, ring)
            fakes = set(ring.members) & set(planted.dataset.persons["person"])
            found = set(trustprop.alerts(planted, "ring", top=0)["person"])
            parts.append(len(fakes & found) / len(fakes))
    return trustprop.alerts(community, "ring", top=0)["group"].n_unique(), min(parts)


if __name__ == "__main__":
    print(
        "source,groups,least_found,questions,in_turn,assigned,newcomers,by_count,rising,"
        "listed,promoted,by_posts"
    )
    for source in sys.argv[1:]:
        community = trustprop.load(source)
        row = [*rings(community)]
        if community.dataset.answers.height:
            row += [*assignment(community), *rising(community)]
        if community.dataset.answers["is_change"].any():
            row += [*np.sum(list(promote(community)), axis=0)]
        print(Path(source).name, *row, sep=",", flush=True)
