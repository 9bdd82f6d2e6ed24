"""Drawings as SVG. The positions are computed here, and `templates/figures.html` has the markup."""

import math
from datetime import date, timedelta
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from trustprop.web.rendering import TEMPLATES
from trustprop.web.view import View
from trustprop.web.wording import short_date, spelt_number

_DRAW: Any = TEMPLATES.get_template("figures.html").module  # its macros, which escape all text
_WIDTH = 480
_TICKS = 5
_MOST_POINTS = 12  # labelled points on a line; each is a stop for the Tab key


class _Axis:
    """Maps values to positions from `start` to `end`, with round ticks. Numbers include 0."""

    def __init__(
        self, values: list[Any], start: float, end: float, in_percent: bool = False
    ) -> None:
        self._start, self._end, self._in_percent = start, end, in_percent
        if isinstance(values[0], date):
            self._low, self._high = min(values), max(max(values), min(values) + timedelta(days=1))
            self.ticks = [(self(day), text) for day, text in _dates(self._low, self._high)]
            return
        low, high = min(*values, 0), max(*values, 0)
        rough = ((high - low) or 1) / _TICKS
        unit = 10 ** math.floor(math.log10(rough))
        step = unit * next(each for each in (1, 2, 5, 10) if each * unit >= rough)
        first, last = math.floor(low / step), max(math.ceil(high / step - 1e-9), int(low == high))
        self._low, self._high = first * step, last * step
        self.ticks = [(self(n * step), self.spelt(n * step)) for n in range(first, last + 1)]

    def __call__(self, value: Any) -> float:
        part = (value - self._low) / (self._high - self._low)
        return round(self._start + (self._end - self._start) * part, 1)

    def spelt(self, value: Any) -> str:
        if isinstance(value, date):
            return short_date(value)
        if self._in_percent:
            return f"{_in_full(100 * value)}%"
        return _in_full(value)


def _in_full(value: float) -> str:
    """With no exponent. An axis may lie wholly below 0.01, so its numbers are not cut off."""
    if abs(value) >= 1:
        return spelt_number(value)
    return np.format_float_positional(round(value, 8), 3, fractional=False, trim="-")


def _dates(low: date, high: date) -> list[tuple[date, str]]:
    """Ticks at the starts of years; or if there are under three, of months; or else of days."""
    days = pl.date_range(low, high, eager=True)
    for every, spec in (("1y", "%Y"), ("1mo", "%b %Y"), ("1d", "%d %b")):  # noqa: B007
        if len(starts := days.filter(days == days.dt.truncate(every))) > 2:
            break
    step = math.ceil(len(starts) / _TICKS)
    return [(day, format(day, spec)) for day in starts.gather_every(step)]


def chart(
    title: str, points: pl.DataFrame, in_percent: bool = False, thin: pl.DataFrame | None = None
) -> str | None:
    """A line chart. The columns of `points` are x and y, whose names title the axes, and
    optionally the name of each point's line. None if there are under two points.

    thin: x, y and a remark, for points that rest on too little to join a line.
    """
    x, y, *line = points.columns
    if (points := points.drop_nulls([x, y])).height < 2:
        return None
    loose = [] if thin is None else thin.rows()
    across = _Axis([*points[x], *(each[0] for each in loose)], 62, 455, in_percent)
    up = _Axis([*points[y], *(each[1] for each in loose)], 200, 24, in_percent)
    hollow = [(across(a), up(b), f"{across.spelt(a)}: {up.spelt(b)}, {why}") for a, b, why in loose]
    lines = []
    for rows in points.partition_by(line, maintain_order=True) if line else [points]:
        name, pairs = rows.item(0, 2) if line else "", rows.select(x, y).rows()
        labelled = [
            (across(a), up(b), f"{name} {across.spelt(a)}: {up.spelt(b)}".strip())
            for a, b in pairs[:: math.ceil(len(pairs) / _MOST_POINTS)]
        ]
        lines.append((name, " ".join(f"{across(a)},{up(b)}" for a, b in pairs), labelled))
    return _DRAW.chart(title, x, y, lines, hollow, across.ticks, up.ticks)


def intervals(
    title: str,
    x_title: str,
    rows: list[tuple[Any, ...]],
    ends: tuple[float, ...] = (),
    in_use: str | None = None,
) -> str:
    """A dot and a band for each row of (label, low, middle, high). The axis includes `ends`.
    The row whose label is `in_use` stands out."""
    axis = _Axis([*ends, *(value for row in rows for value in row[1:])], 20, 460)
    drawn = []
    for label, low, middle, high in rows:
        spec = ",.0f" if low % 1 == high % 1 == 0 else ",.2f"
        words = (spelt_number(middle) if ends else f"{middle:,.2f}") + (
            f" ({low:{spec}} to {high:{spec}})" if low != high else ""
        )
        kind = "in-use" if label == in_use else "other" if in_use else ""
        drawn.append(
            (
                label + " (in use)" * (label == in_use),
                kind,
                axis(low),
                axis(middle),
                axis(high),
                words,
            )
        )
    return _DRAW.intervals(title, x_title, drawn, axis.ticks)


class _Node(NamedTuple):
    x: float
    y: float
    radius: float
    name: str
    label_below: bool = True


def circle(leaders: pl.DataFrame, edges: pl.DataFrame, tooltip: str, view: View) -> str:
    """The leaders on a ring, sized by their scores. `tooltip` is a format for each edge."""
    largest, nodes = max(leaders["score"].abs()), {}
    for place, (person, name, score) in enumerate(leaders.select("person", "name", "score").rows()):
        angle = 2 * math.pi * place / leaders.height
        x, y = _WIDTH / 2 + 175 * math.sin(angle), 175 - 130 * math.cos(angle)
        nodes[person] = _Node(x, y, 5 + 13 * math.sqrt(abs(score) / largest), name, y >= 175)
    return _DRAW.graph("Among the leaders", 350, nodes, _arrows(nodes, edges, tooltip), view)


def paths(
    rater: tuple[str, str], ratee: tuple[str, str], through: pl.DataFrame, edges: pl.DataFrame
) -> str:
    """The rater on the left, the ratee on the right, and between them the people in `through`."""
    height = 44 * through.height + 30
    ends = {55: rater, _WIDTH - 55: ratee}
    nodes = {person: _Node(x, height / 2 - 8, 12, name) for x, (person, name) in ends.items()}
    legs = edges.filter(pl.col("giver").is_in(list(nodes)) != pl.col("taker").is_in(list(nodes)))
    for place, (person, name) in enumerate(through.select("person", "name").rows()):
        nodes[person] = _Node(_WIDTH / 2, 24 + 44 * place, 7, name)
    arrows = _arrows(nodes, legs, "{giver} rated {taker} at {weight:g}", bend=0.04)
    return _DRAW.graph("The people whom both know", height, nodes, arrows, View())


def _arrows(
    nodes: dict[str, _Node], edges: pl.DataFrame, tooltip: str, bend: float = 0.12
) -> list[tuple[str, float, bool, str]]:
    """Each edge's path, width, whether it is negative, and tooltip.

    The paths are curved, so that those in opposite directions do not overlap.
    """
    heaviest, arrows = max(edges["weight"].abs(), default=0) or 1, []
    for giver, taker, weight in edges.rows():
        start, end = nodes[giver], nodes[taker]
        dx, dy = end.x - start.x, end.y - start.y
        short = 1 - (end.radius + 4) / math.hypot(dx, dy)
        middle = f"{start.x + dx / 2 - bend * dy:.1f} {start.y + dy / 2 + bend * dx:.1f}"
        tip = f"{start.x + short * dx:.1f} {start.y + short * dy:.1f}"
        words = tooltip.format(giver=start.name, taker=end.name, weight=weight)
        path = f"M{start.x:.1f} {start.y:.1f}Q{middle} {tip}"
        arrows.append((path, 0.8 + 2.2 * abs(weight) / heaviest, weight < 0, words))
    return arrows
