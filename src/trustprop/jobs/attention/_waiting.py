"""Sharing out the community's own open questions and changes."""

import numpy as np
import polars as pl

from trustprop.attention.scene import Scene
from trustprop.attention.silence import still_around
from trustprop.base.notes import counted, note, warn
from trustprop.jobs.attention._routing import Routing
from trustprop.model.questions import open_questions
from trustprop.model.venues import by_venue
from trustprop.ranking.network import Network
from trustprop.trust.code.router import REVIEW
from trustprop.trust.routing.assignment import assigned


def route_open(
    routing: Routing, purpose: str | None, days: int, per_person: int, top: int
) -> pl.DataFrame:
    """A question that is left unassigned has a row without a person."""
    network, dataset = routing.network, routing.network.dataset
    asked = open_questions(dataset)
    asked = _recent(network, asked.filter(is_change=purpose == REVIEW) if purpose else asked, days)
    records, batches = asked["record"], routing.posted(asked, purpose)
    is_around = {venue: still_around(Scene(network, venue=venue)) for venue in set(asked["venue"])}
    scores = (
        found.scores * is_around[venue]
        for batch in batches
        for found, venue in zip(routing.scored(batch), batch.questions.venue, strict=True)
    )
    order = np.concatenate([batch.rows for batch in batches])
    chosen = dict(zip(order, assigned(scores, per_person, top or network.size), strict=True))
    if left := sum(not len(people) for people in chosen.values()):
        warn(
            f"Nobody who is still around is left for {counted(left, 'question')}. Try a higher"
            " `per_person=`."
        )
    about = pl.DataFrame(
        {
            "id": dataset.recorded("id", records),
            "title": dataset.recorded("title", records),
            "asked": asked["created"].dt.date(),
            "question_link": dataset.links(records),
        }
    )
    rows = routing.rows(batches, lambda row, _: chosen[row])
    found = about.with_row_index("question").join(
        rows.cast({"question": pl.UInt32}), "question", "left", maintain_order="left_right"
    )
    return found.with_columns(question="id").select(*rows.columns, *about.columns[1:])


def _recent(network: Network, asked: pl.DataFrame, days: int) -> pl.DataFrame:
    waiting = [asked.clear()]
    for venue, own in by_venue(asked).items():
        is_recent = pl.col("created") > Scene(network, venue=venue).start(days)
        waiting.append(own.filter(is_recent) if own["created"].count() else own)
    recent = asked.filter(pl.col("record").is_in(pl.concat(waiting)["record"].implode()))
    if older := asked.height - recent.height:
        note(
            f"Left out {counted(older, 'open question')} over {days:,} days old. `days=`"
            " reaches further back."
        )
    return recent
