"""The bands that users see."""

import polars as pl

from trustprop.attention.kinds import KINDS
from trustprop.attention.scene import Alert, Scene
from trustprop.base.arrays import Floats, Ints
from trustprop.ranking.bands import bands
from trustprop.ranking.network import Network


def turned(network: Network) -> dict[int, Alert]:
    """Who has turned bad, by their numbers. Dismissing the alert does not undo that."""
    kind = KINDS["turned-bad"]

    def work_out() -> dict[int, Alert]:
        found = kind.alerts(Scene(network)) if kind.suits(network.dataset) else []
        return {alert.person: alert for alert in found}

    return network.remembered("turned", work_out)


def banded(scores: Floats, network: Network, people: Ints) -> pl.DataFrame:
    """As `bands`, but whoever has turned bad is "rated low", however much old praise is left."""
    has_turned = pl.Series(people).is_in(list(turned(network))) & pl.Series(scores[people] >= 0)
    band = pl.when(has_turned).then(pl.lit("rated low")).otherwise("band")
    return bands(scores, network, people).with_columns(band=band)
