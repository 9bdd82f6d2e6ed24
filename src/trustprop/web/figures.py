"""The geometry of each drawing, on a canvas WIDTH wide. `figures.html` turns it into SVG."""

import math
from dataclasses import dataclass
from typing import Any

import polars as pl

WIDTH = 480


@dataclass(frozen=True)
class Node:
    x: float
    y: float
    radius: float
    name: str
    person: str | None
    label_below: bool = True


@dataclass(frozen=True)
class Graph:
    """Each edge is (its path, width, whether it is negative, its tooltip)."""

    title: str
    height: int
    nodes: list[Node]
    edges: list[tuple[str, float, bool, str]]
    kind = "graph"


@dataclass(frozen=True)
class Chart:
    """Each line is (name, points). Ticks are (position, label)."""

    title: str
    lines: list[tuple[str, str]]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    kind = "chart"


@dataclass(frozen=True)
class Intervals:
    """Each row is (label, low, middle, high, the middle in words), with positions on the canvas."""

    title: str
    rows: list[tuple[str, float, float, float, str]]
    ends: tuple[str, str]
    kind = "intervals"


def circle(leaders: pl.DataFrame, edges: pl.DataFrame) -> Graph:
    """The leaders on a ring, each as large as their score."""
    largest, nodes = max(leaders["score"].abs()), {}
    for place, (person, name, score) in enumerate(leaders.select("person", "name", "score").rows()):
        angle = 2 * math.pi * place / leaders.height
        x, y = WIDTH / 2 + 175 * math.sin(angle), 175 - 130 * math.cos(angle)
        nodes[person] = Node(x, y, 5 + 13 * math.sqrt(abs(score) / largest), name, person, y >= 175)
    heaviest = max(edges["weight"].abs(), default=0) or 1
    arrows = [
        _arrow(
            nodes[giver],
            nodes[taker],
            weight / heaviest,
            f"{nodes[giver].name} → {nodes[taker].name}: {weight:g}",
        )
        for giver, taker, weight in edges.rows()
    ]
    return Graph("Trust among the leaders", 350, list(nodes.values()), arrows)


def paths(rater: tuple[str, str], ratee: tuple[str, str], through: pl.DataFrame) -> Graph:
    """The rater on the left, the ratee on the right, and between them those in `through`."""
    height = 44 * through.height + 30
    ends = [
        Node(x, height / 2 - 8, 12, name, person)
        for x, (person, name) in ((55, rater), (WIDTH - 55, ratee))
    ]
    heaviest, nodes, arrows = max(through["amount"].abs()) or 1, [], []
    for place, (person, name, amount, detail) in enumerate(
        through.select("person", "name", "amount", "detail").rows()
    ):
        nodes.append(Node(WIDTH / 2, 24 + 44 * place, 7, name, person))
        arrows += [
            _arrow(*pair, amount / heaviest, detail, 0)
            for pair in ((ends[0], nodes[-1]), (nodes[-1], ends[1]))
        ]
    return Graph("The paths between them", height, ends + nodes, arrows)


def _arrow(
    start: Node, end: Node, weight: float, tooltip: str, bend: float = 0.12
) -> tuple[str, float, bool, str]:
    """Bent, so that the arrows in the two directions do not overlap."""
    dx, dy = end.x - start.x, end.y - start.y
    short = 1 - (end.radius + 4) / math.hypot(dx, dy)
    middle = f"{start.x + dx / 2 - bend * dy:.1f} {start.y + dy / 2 + bend * dx:.1f}"
    tip = f"{start.x + short * dx:.1f} {start.y + short * dy:.1f}"
    path = f"M{start.x:.1f} {start.y:.1f}Q{middle} {tip}"
    return path, 0.8 + 2.7 * abs(weight), weight < 0, tooltip


def chart(title: str, points: pl.DataFrame, x: str, y: str, line: str | None = None) -> Chart:
    def position(column: str, start: float, length: float, low: Any) -> pl.Expr:
        values = pl.col(column).to_physical().cast(pl.Float64)
        low = values.min() if low is None else pl.min_horizontal(values.min(), low)
        return (start + length * ((values - low) / (values.max() - low)).fill_nan(0)).round(1)

    placed = points.with_columns(
        across=position(x, 50, WIDTH - 90, None), down=position(y, 190, -175, 0)
    )
    lines = [
        (
            str(rows[line][0]) if line else "",
            " ".join(f"{a},{b}" for a, b in rows.select("across", "down").rows()),
        )
        for rows in (placed.partition_by(line, maintain_order=True) if line else [placed])
    ]
    x_ticks = [
        (across, f"{value:.2g}" if isinstance(value, float) else str(value))
        for value, across in placed.sort(x)[[0, -1]].select(x, "across").rows()
    ]
    return Chart(
        title, lines, x_ticks, [(190, f"{min(*points[y], 0):.2g}"), (15, f"{max(points[y]):.2g}")]
    )


def intervals(
    title: str, rows: list[tuple[str, float, float, float]], low: float, high: float
) -> Intervals:
    def position(value: float) -> float:
        return round(190 + (WIDTH - 240) * (value - low) / ((high - low) or 1), 1)

    drawn = [(label, position(a), position(b), position(c), f"{b:.2f}") for label, a, b, c in rows]
    return Intervals(title, drawn, (f"{low:.3g}", f"{high:.3g}"))
