"""Scores for changes and issues: the chances of those who can take them, less their load."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from trustprop.base.arrays import NOBODY, Floats, Ints, sums
from trustprop.model.venues import by_venue
from trustprop.ranking.network import Network
from trustprop.trust.code.people import fixers, load_of, open_requests, reviewers
from trustprop.trust.code.router import REVIEW, chances_of
from trustprop.trust.code.signals import WorkSignals
from trustprop.trust.routing.questions import Questions

_FULL_LOAD = 20  # open requests, at which someone's score is halved


@dataclass(frozen=True)
class Suggested:
    """scores: everyone's part of the question's score. load: their other open requests."""

    scores: Floats
    load: Floats
    venue: int


def suggested(
    network: Network,
    work: pl.DataFrame,
    purpose: str,
    weights: Floats,
    questions: Questions,
    viewer: int | None = None,
) -> Iterator[Suggested]:
    """Each question is routed within one venue. The `viewer` is never suggested."""
    able = reviewers if purpose == REVIEW else fixers
    venues = {
        venue: WorkSignals(network, own, people)
        for venue, own in by_venue(work).items()
        if len(people := np.setdiff1d(able(network, own), [] if viewer is None else [viewer]))
    }
    homes = _homes(venues, questions)
    found = {
        venue: chances_of(signals, purpose, weights, questions[np.flatnonzero(homes == venue)])
        for venue, signals in venues.items()
    }
    requests = open_requests(network, "reviewers" if purpose == REVIEW else "assignees")
    names = network.dataset.persons["name"]
    for home, thread, asker in zip(homes, questions.thread, questions.asker, strict=True):
        load = load_of(requests, thread, network.size)
        scores: Floats = np.zeros(network.size)
        if home in venues:
            scores = sums(venues[home].people, next(found[home]), network.size)
            scores /= 1 + load / _FULL_LOAD
        if asker != NOBODY:  # a namesake is most likely the author, under another address
            scores *= (names != names[int(asker)]).to_numpy()
        yield Suggested(scores / (scores.sum() or 1), load, home)


def _homes(venues: dict[int, WorkSignals], questions: Questions) -> Ints:
    """The venue where each was asked, or else the one whose work it is most like."""
    if len(venues) < 2 or (questions.venue >= 0).all():
        return np.where(questions.venue >= 0, questions.venue, next(iter(venues), -1))
    likeness = np.array([signals.familiarity(questions) for signals in venues.values()])
    likeliest = np.array(list(venues))[likeness.argmax(axis=0)]
    return np.where(questions.venue >= 0, questions.venue, likeliest)
