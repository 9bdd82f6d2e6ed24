"""What needs attention: topics at risk, leavers, newcomers, people to promote, and rings."""

from typing import Annotated, Unpack

import polars as pl

from trustprop.attention.kinds import KINDS
from trustprop.attention.scene import Alert, Scene
from trustprop.base.errors import InputError, check_choice
from trustprop.base.notes import note
from trustprop.base.progress import step
from trustprop.jobs.job import Option, job
from trustprop.jobs.load import load
from trustprop.jobs.options import DAYS, DataOptions, Source, Texts, names
from trustprop.jobs.ratings._words import tell_neutral

_SCHEMA = pl.Schema(
    {"kind": str, "person": pl.Int32, "detail": str, "since": pl.Date, "topic": str, "group": int}
    | {"weight": float}
)


@job(is_served=True)
def alerts(
    source: Source,
    kind: Annotated[
        Texts,
        Option("KIND", "at-risk, gone-quiet, rising, promote, ring or turned-bad. Repeatable."),
    ] = None,
    *,
    days: Annotated[int | None, DAYS] = None,
    top: Annotated[int, Option("N", "Alerts of each kind. 0 lists all. Default 10.", least=0)] = 10,
    **options: Unpack[DataOptions],
) -> pl.DataFrame:
    """`kind`, `topic`, `person`, `name`, `group`, `since` and `detail`, most pressing first.

    `top` counts within each kind, and for rings it counts groups. `days` is how far back to look.
    """
    wanted = [name.lower() for name in names(kind)]
    for name in wanted:
        check_choice("kind", name, KINDS)
    community = load(source, **options)
    dataset, scene = community.dataset, Scene(community.network, days)
    kinds = {name: each for name, each in KINDS.items() if name in (wanted or KINDS)}
    rows = []
    with step("Looking for alerts", len(kinds)) as advance:
        for name, each in kinds.items():
            if each.suits(dataset):
                dismissed = [one for one in community.config.dismissed if one.kind == name]
                rows += [(name, *alert) for alert in _first(each.alerts(scene, dismissed), top)]
            elif wanted:
                needed = f"{each.needs} with dates" if each.needs else "answers or ratings"
                raise InputError(f"The alert {name} needs {needed}, and the data has none.")
            advance(1)
    tell_neutral(community.network)
    if not community.is_dated:
        note("The data has no dates, so only rings were looked for.")
    found = pl.DataFrame(rows, _SCHEMA, orient="row")
    people = dataset.persons[found["person"]]
    return found.select("kind", "topic", *people, "group", "since", "detail")


def _first(found: list[Alert], top: int) -> list[Alert]:
    """The `top` alerts, or those of the `top` groups."""
    return [each for place, each in enumerate(found, 1) if not top or (each.group or place) <= top]
