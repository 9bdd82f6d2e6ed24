"""The busiest topics, with their leaders and any warnings."""

from typing import Annotated, Unpack

import numpy as np
import polars as pl

from trustprop.attention.at_risk import at_risk
from trustprop.attention.scene import Scene
from trustprop.attention.silence import is_present
from trustprop.base.notes import quiet
from trustprop.jobs.job import Option, job
from trustprop.jobs.options import Source, TrustOptions
from trustprop.jobs.request import Request
from trustprop.ranking.network import Network
from trustprop.ranking.ordering import best_first


@job()
def overview(
    source: Source,
    *,
    top: Annotated[int, Option("N", "How many topics. 0 lists all. Default 30.", least=0)] = 30,
    **options: Unpack[TrustOptions],
) -> pl.DataFrame:
    """The busiest topics: `topic`, `posts`, the leader's `person` and `name`, and any `warning`.

    `top_two` is the two leaders' part of the topic's score. A warning says that the topic is
    `at-risk`, as in `alerts`, or that its leader is no longer `around`.
    """
    request = Request(source, options)
    network = request.network
    topics = request.busiest_topics(top or None)
    thin: dict[str | None, list[str]] = {}
    gone = set()
    rows = []
    network.labels.note_guesses()
    with quiet():
        if network.dataset.answers["created"].count():
            thin = _at_risk(network)
            gone = set(network.dataset.persons["person"].filter(~is_present(network)))
        for number, scores in enumerate(request.scores_by_subject(topics)):
            earned = np.maximum(scores, 0)
            best = best_first(earned, 2)
            part = scores[best].sum() / earned.sum() if len(best) else None
            leader = request.people.table.row(int(best[0])) if len(best) else (None, None)
            warnings = {
                "nobody answers": part is None,
                **dict.fromkeys(thin.get(topics[number].name, ()), True),
                "its leader has gone quiet": leader[0] in gone,
            }
            warning = "; ".join(text for text, applies in warnings.items() if applies)
            rows.append((*network.labels.topics.row(number), *leader, part, warning))
    schema = pl.Schema(
        {"topic": str, "posts": int, "person": str, "name": str, "top_two": float, "warning": str}
    )
    return network.with_hints(pl.DataFrame(rows, schema, orient="row"))


def _at_risk(network: Network) -> dict[str | None, list[str]]:
    """For each topic, a warning for each venue where it is at risk. Venues may share a label."""
    warnings: dict[str | None, list[str]] = {}
    for scene in Scene(network).by_venue():
        for alert in at_risk(scene) if scene.end else ():
            warnings.setdefault(alert.topic, []).append(f"rests on one or two people{scene.where}")
    return warnings
