"""Sharing out what waits for the community."""

from datetime import timedelta

import numpy as np
import polars as pl

from trustprop.attention.scene import Scene
from trustprop.attention.silence import still_around
from trustprop.attention.waiting.requested import Requested
from trustprop.attention.waiting.turns import is_live
from trustprop.base.arrays import NOBODY, Floats, Ints
from trustprop.base.notes import LeftOutNote, counted, note, tell, warn
from trustprop.jobs.attention._routing import Routing
from trustprop.model.dataset import Dataset
from trustprop.model.records import TIME
from trustprop.ranking.network import Network
from trustprop.ranking.ordering import best_first
from trustprop.trust.code.router import REVIEW
from trustprop.trust.routing.assignment import assigned

_PER_PERSON = 3
_MOST_SHARED = 1_000  # threads, unless days are given: each costs a pass over the whole community

_CANDIDATES = 20
# Besides the first choice, someone suits an item if they have this part of that person's score:
_LEAST_WITH_CLOSE_WORK = 1 / 20  # with work of their own that is close to it
_LEAST_WITHOUT = 1 / 4  # where not even the first choice has any
_TIER = timedelta(days=14)  # each fortnight is shared out before the one before it


def route_waiting(
    routing: Routing,
    waiting: pl.DataFrame,
    purpose: str | None,
    days: int | None,
    per_person: int | None,
    top: int,
) -> pl.DataFrame:
    """Share out these rows of `Turns.waiting`. One that is left has a row without a person."""
    network = routing.network
    requested = Requested(network, waiting)
    items = waiting.filter(is_change=purpose == REVIEW) if purpose else waiting
    items = live_items(network, items, days).with_row_index("question")
    if items.is_empty():
        note("Nothing waits.")
    items = items.with_columns(is_shared=(pl.col("question") < _MOST_SHARED) | bool(days))
    if (shared := items.filter("is_shared")).height < items.height:
        advice = "`days=` shares out all that have a post so recent."
        tell(LeftOutNote(f"{_unshared()} {advice}", advice=advice))
    held = shared.select("question", "thread").join(requested.holders, "thread").drop("thread")
    batches = routing.posted(shared, purpose)
    venues, reviewers = items["venue"].to_list(), items["reviewer"].to_list()
    is_around = {venue: still_around(Scene(network, venue=venue)) for venue in set(venues)}
    holders = held.rows_by_key("question")

    def choose(row: int, scores: Floats) -> Ints:
        if row in holders:
            return np.ravel(holders[row])
        scores = scores * is_around[venues[row]]
        best = best_first(scores, max(_CANDIDATES, top))
        best = best[scores[best] >= _LEAST_WITH_CLOSE_WORK * scores.max(initial=0)]
        reviewer = reviewers[row]
        is_back = reviewer not in (None, NOBODY) and scores[reviewer] > 0
        return np.r_[reviewer, best[best != reviewer]] if is_back else best

    pairs = routing.candidates(batches, choose, offers_others=False)
    pairs = pairs.join(items["question", "reviewer", "tier"], "question", maintain_order="left")
    kept = pairs.filter(pl.col("question").is_in(list(holders)))
    pairs = _suited(pairs.join(kept, "question", "anti", maintain_order="left"))
    roster = network.roster
    caps = roster.caps_or(
        per_person or (_PER_PERSON if (cap := roster.config.cap) is None else cap)
    )
    chosen = assigned(pairs, caps - requested.load, top or network.size)
    rows = pl.concat([_leading(kept, top), chosen.select(kept.columns)])
    return _listed(network, items, routing.described(batches, rows), pairs, requested)


def live_items(network: Network, items: pl.DataFrame, days: int | None) -> pl.DataFrame:
    """The items that have had a post lately, the latest first, each with its `tier`."""
    ends = [scene.end for scene in Scene(network).by_venue()]
    end = pl.lit(pl.Series(ends, dtype=TIME).gather(items["venue"]))
    items = items.with_columns(end=end)
    live = items.filter(is_live(pl.col("end"), days))
    if dead := items.height - live.height:
        silent = f"no post for over {days:,} days" if days else "no post for a long time"
        count = counted(dead, "waiting thread")
        advice = "`days=` goes further back."
        tell(LeftOutNote(f"Left out {count} with {silent}. {advice}", advice=advice))
    silence = pl.col("end") - pl.col("latest")
    tier = (silence / _TIER).floor().fill_null(np.inf)
    return live.with_columns(tier=tier).sort(silence, "record", nulls_last=True)


def _suited(pairs: pl.DataFrame) -> pl.DataFrame:
    """The pairs that suit, with their `gain`. A change goes back to its reviewer, if possible."""
    score, is_close = pl.col("score"), pl.col("is_close")
    is_reviewer = pl.col("number").eq_missing(pl.col("reviewer"))
    best = score.max().over("question")
    has_no_lead = ~(is_close & (score == best)).any().over("question")
    is_as_good = (score == best) | (has_no_lead & (score >= _LEAST_WITHOUT * best))
    returned = "Its author has replied to them. " + pl.when(is_close).then("reason").otherwise(
        pl.lit("")
    )
    return pairs.filter(is_reviewer | is_close | is_as_good).with_columns(
        gain=pl.when(is_reviewer).then(1.0).otherwise(score / 2),
        reason=pl.when(is_reviewer).then(returned.str.strip_chars()).otherwise("reason"),
    )


def _leading(kept: pl.DataFrame, top: int) -> pl.DataFrame:
    """The `top` of those who were asked already. Their reason is kept only if it is close work."""
    kept = kept.sort("question", "score", "number", descending=[False, True, False])
    kept = kept.filter((pl.int_range(pl.len()).over("question") < top) | (top == 0))
    return kept.with_columns(pl.when("is_close").then("reason"))


def _listed(
    network: Network,
    items: pl.DataFrame,
    rows: pl.DataFrame,
    pairs: pl.DataFrame,
    requested: Requested,
) -> pl.DataFrame:
    """The items with their people, the longest wait first."""
    dataset, records = network.dataset, items["record"]
    if left := int(items["is_shared"].sum()) - rows["question"].n_unique():
        warn(f"Nobody who suits and has room is left for {counted(left, 'thread')}.")
    about = items.select(
        title=dataset.recorded("title", records),
        asked=pl.col("created").dt.date(),
        question_link=dataset.links(records),
        kind="kind",
        waiting_for=pl.when("is_change").then(pl.lit("review")).otherwise(pl.lit("reply")),
        since=pl.col("since").dt.date(),
        asker=dataset.people.at(items["asker"].to_numpy())["name"],
        channel=_channels(dataset, items),
    )
    reviewers = items["reviewer"].fill_null(NOBODY).to_numpy()
    best = pairs.with_columns(dataset.persons["name"].gather(pairs["number"]))
    best = best.sort("gain", descending=True, maintain_order=True).unique("question", keep="first")
    unmet = pl.format("{} suits it best, but has reached their cap.", "name")
    found = (
        about.with_columns(
            *items["question", "thread", "is_shared"], id=dataset.recorded("id", records)
        )
        .with_columns(began=items["since"], reviewer=dataset.people.at(reviewers)["name"])
        .join(requested.named, "thread", "left")
        .join(best.select("question", unmet=unmet), "question", "left")
        .sort("began", "thread", nulls_last=True)
        .join(rows, "question", "left", maintain_order="left_right")
    )
    nobody = pl.col("unmet").fill_null("Nobody who is around has a record that suits it.")
    nobody = pl.when("is_shared").then(nobody).otherwise(pl.lit(_unshared()))
    reason = pl.when(pl.col("person").is_null()).then(nobody).otherwise("reason")
    reason = pl.concat_str("sentences", reason, separator=" ", ignore_nulls=True)
    found = found.with_columns(question="id", reason=reason)
    return found.select(*rows.columns, *about.columns, "requested", "reviewer")


def _unshared() -> str:
    return f"Only the {_MOST_SHARED:,} threads with the latest posts are shared out."


def _channels(dataset: Dataset, items: pl.DataFrame) -> pl.Series:
    is_channel = dataset.venues["topics_are_channels"].gather(items["venue"])
    topics = items.select(pl.when(is_channel).then(pl.col("topics").list.first())).to_series()
    return dataset.topics["topic"].gather(topics)
