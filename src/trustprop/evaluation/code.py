"""Suggested reviewers and fixers, judged by who really took the later changes and issues."""

from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from trustprop.base.arrays import Floats, days_of
from trustprop.base.errors import InputError
from trustprop.base.notes import counted
from trustprop.base.progress import step
from trustprop.evaluation.code_rules import simple_rules
from trustprop.evaluation.metrics import places
from trustprop.evaluation.report import Report, leads, verdict
from trustprop.evaluation.trials import Asker, windows
from trustprop.ranking.network import Network
from trustprop.ranking.subject import EVERYTHING
from trustprop.trust.code.people import busiest
from trustprop.trust.code.router import (
    FIX,
    REVIEW,
    asked_in,
    cases,
    chances_of,
    has_changes,
    tuned_on,
)
from trustprop.trust.code.signals import WorkSignals
from trustprop.trust.code.suggestions import suggested
from trustprop.trust.code.work import FIXED, REVIEWED, WROTE, plain_work, work_in
from trustprop.trust.method import Vouched
from trustprop.trust.standing import path_index

_MOST_CASES = 2_000  # per window; a larger window is sampled evenly
_MOST_REPLAYED = 6_000  # the latest changes, for the replay of one after another
_MOST_WORK = 40_000
_LEAST_BETWEEN = 100  # changes between two tunings
_TUNINGS = 15  # about as often as a store that is updated is fitted again
_WORDS = {REVIEW: ("change", "reviewer", "review"), FIX: ("issue", "fixer", "fix")}
_CAPTIONS = {
    "accuracy": "Mean reciprocal rank, its 95% interval, and its lead over the best baseline",
    "beyond_the_busiest": "The same, where neither of the two busiest people took the case",
    "hits": "How often the first suggestion took it, and how often one of the first three did",
    "change_by_change": "Every reviewed change in turn, each suggested from all that came before",
}


def evaluate_code(now: Network, purpose: str, part: float, ask: Asker, method: Vouched) -> Report:
    """Split the later changes or issues into five windows, and route each from its own past."""
    dataset, seed, (noun, doer, verb) = now.dataset, now.settings.seed, _WORDS[purpose]
    if not has_changes(dataset) or (taken := _taken(now, purpose)).is_empty():
        how = (
            "changes that someone else reviewed"
            if purpose == REVIEW
            else "merged changes that say which issue they fix"
        )
        raise InputError(f"This experiment needs {how}, and the data has none.")
    periods = windows(dataset, part, among=pl.col("is_change") == (purpose == REVIEW))
    first, _ = periods[0]
    frames: list[pl.DataFrame] = []
    with step(f"Routing the later {noun}s", len(periods)) as advance:
        for start, end in periods:
            asked = taken.filter(pl.col("created").is_between(start, end, "left"))
            frames += _window(now, now.before(start), purpose, asked, ask, method)
            advance(1)
    if not frames:
        raise InputError(f"No known {doer} takes a later {noun}, from {first:%Y-%m-%d} on.")
    details = pl.concat(frames)
    rules = details["method"].unique(maintain_order=True).to_list()[1:]
    rare = details.filter("is_beyond")
    hits = details.group_by("method", maintain_order=True).agg(
        precision_at_1=(pl.col("mrr") == 1).mean(), success_at_3=(pl.col("mrr") >= 1 / 3).mean()
    )
    accuracy = leads(details, "mrr", rules, seed)
    beyond = leads(rare, "mrr", rules, seed) if rare.height else accuracy.clear()
    tables = {"accuracy": accuracy, "beyond_the_busiest": beyond, "hits": hits}
    if purpose == REVIEW:
        tables["change_by_change"] = _change_by_change(now, taken)
    count, later = details.height // hits.height, (taken["created"] >= first).sum()
    summary = [
        f"Judged on {counted(count, noun)} from {first:%Y-%m-%d} on, of {later:,} that had a"
        f" {doer}. Neither of the two busiest people took {rare.height // hits.height:,} of them.",
        f"To find who will {verb} it, {verdict(accuracy, 'mrr')}",
    ]
    named = {f"{doer}s": details.drop("is_beyond")}
    return Report(tables, _CAPTIONS, summary, details=named, seed=seed)


def _taken(network: Network, purpose: str) -> pl.DataFrame:
    """The opening posts of the changes or issues, each with its `takers`."""
    found = cases(network, plain_work(network), purpose)
    takers = found.group_by("thread").agg(takers=pl.col("author").unique().sort())
    asked = network.dataset.posts.filter(~pl.col("is_answer")).drop_nulls("created")
    return asked.join(takers, "thread").sort("created", "record")


def _window(
    now: Network, past: Network, purpose: str, asked: pl.DataFrame, ask: Asker, method: Vouched
) -> Iterator[pl.DataFrame]:
    """For each method, the reciprocal rank of each case's best-placed taker among everyone who had
    reviewed, or had a change merged, before. Its author is left out."""
    if not has_changes(past.dataset):
        return
    work, number = plain_work(past), past.numbers_of(now)
    known = np.unique(work.filter(did=REVIEWED if purpose == REVIEW else WROTE)["author"])
    takers = [np.intersect1d(number[each.to_numpy()], known) for each in asked["takers"]]
    rows = np.flatnonzero([len(each) for each in takers])
    if not len(rows := rows[:: 1 + len(rows) // _MOST_CASES]):
        return
    asked = asked[rows].with_columns(asker=number[asked["asker"].gather(rows)])
    paths = path_index(now).paths_of(asked["thread"], only_listed=True)
    questions = asked_in(past, now.dataset, asked, paths)
    questions = questions.with_mentions(past, now.dataset.recorded("text", asked["record"]))
    obvious = busiest(work, REVIEWED if purpose == REVIEW else FIXED)

    def judged(name: str, scores: Iterable[Floats]) -> pl.DataFrame:
        ranks = []
        for row, asker, everyone in zip(rows, questions.asker, scores, strict=True):
            own = np.where(known == asker, -np.inf, everyone[known])
            ranks.append(places(own, np.searchsorted(known, takers[row])).min())
        return asked.select(
            question=now.dataset.recorded("id", asked["record"]),
            asked="created",
            is_beyond=np.array([not np.isin(takers[row], obvious).any() for row in rows]),
            method=pl.lit(name),
            mrr=1 / np.array(ranks),
        )

    backed = work_in(past, method.fit(past).ledger(ask(EVERYTHING, past)))
    found = suggested(past, backed, purpose, tuned_on(past, backed, purpose), questions)
    yield judged("route", (each.scores for each in found))
    for name, scores in simple_rules(past, work, purpose, questions):
        yield judged(name, scores)


def _change_by_change(network: Network, taken: pl.DataFrame) -> pl.DataFrame:
    """The papers' protocol. The weights are tuned now and then, on what came before. The ledger and
    who is around are judged only once for a whole history, so here they play no part."""
    ranks = []
    venue = taken["venue"].mode().min()
    taken = taken.filter(venue=venue).tail(_MOST_REPLAYED)
    work = plain_work(network).filter(venue=venue).tail(_MOST_WORK)
    first = work.filter(did=REVIEWED).group_by("author").agg(pl.min("created")).sort("author")
    people, since = first["author"].to_numpy(), days_of(first["created"])
    for asked in taken.iter_slices(max(1 + taken.height // _TUNINGS, _LEAST_BETWEEN)):
        earlier = work.filter(pl.col("created") < asked["created"][0])
        weights = tuned_on(network, earlier, REVIEW, lag=1)
        signals = WorkSignals(
            network, work.filter(pl.col("created") <= asked["created"][-1]), people
        )
        paths = path_index(network).paths_of(asked["thread"], only_listed=True)
        questions, days = (
            asked_in(network, network.dataset, asked, paths),
            days_of(asked["created"]),
        )
        found = chances_of(signals, REVIEW, weights, questions, days)
        for day, takers, scores in zip(days, asked["takers"], found, strict=True):
            known = np.flatnonzero(np.isin(people, takers) & (since < day))
            ranks.append(places(scores * (since < day), known).min() if len(known) else np.inf)
    place = np.array(ranks)
    row = {"method": "route", "changes": len(place), "mrr": np.mean(1 / place)}
    return pl.DataFrame(
        [row | {"precision_at_1": np.mean(place == 1), "success_at_3": np.mean(place <= 3)}]
    )
