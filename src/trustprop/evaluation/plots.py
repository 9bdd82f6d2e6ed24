"""An experiment's curves as pictures."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from trustprop.base.errors import InputError
from trustprop.evaluation.report import Report

_DPI = 130  # sharp on a screen, in a small file
_PANEL_WIDTH, _LEGEND_WIDTH, _HEIGHT = 4, 2, 3.8  # inches, for panels that are about square


def draw(report: Report, folder: Path) -> list[Path]:
    """Write a PNG file for each kind of curve in the report."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        paths = []
        for name, figure in _figures(report):
            paths.append(folder / f"{name}.png")
            figure.savefig(paths[-1], dpi=_DPI)
    except OSError as error:
        raise InputError(f"Cannot write plots to {folder}: {error.strerror}.") from None
    return paths


def _figures(report: Report) -> Iterator[tuple[str, Any]]:
    if "classification" in report.curves:
        points = report.curves["classification"]
        yield "pr", _panels(points, "topic", "method", "recall", "precision")
        yield "roc", _panels(points, "topic", "method", "false_positive_rate", "recall")
    if "calibration" in report.curves:
        points = report.curves["calibration"].with_columns(title=pl.lit("The next week"))
        yield "calibration", _panels(points, "title", "model", "distrust", "negative")
    if "sweep" in report.curves:
        for (name,), points in report.curves["sweep"].group_by("parameter", maintain_order=True):
            points = points.rename({"value": name})
            yield name.replace("_", "-"), _panels(points, "method", "topic", name, "rho")


def _panels(points: pl.DataFrame, panel: str, line: str, x: str, y: str) -> Any:
    from matplotlib.figure import Figure

    groups = points.partition_by(panel, maintain_order=True)
    size = _PANEL_WIDTH * len(groups) + _LEGEND_WIDTH, _HEIGHT
    figure = Figure(figsize=size, layout="constrained")
    axes = figure.subplots(1, len(groups), sharey=True, squeeze=False)[0]
    colours = {name: f"C{n}" for n, name in enumerate(points[line].unique(maintain_order=True))}
    drawn = {}
    for plot, group in zip(axes, groups, strict=True):
        for (name,), rows in group.group_by(line, maintain_order=True):
            # A ROC curve starts at the origin, and a PR curve at a recall of 0.
            if x == "false_positive_rate":
                rows = pl.concat([rows.head(1).with_columns(pl.col(x, y) * 0), rows])
            elif x == "recall":
                rows = pl.concat([rows.head(1).with_columns(pl.col(x) * 0), rows])
            style = "steps-pre" if x == "recall" else "default"
            (drawn[name],) = plot.plot(rows[x], rows[y], color=colours[name], drawstyle=style)
        plot.set_title(group[panel][0], parse_math=False)
        plot.set_xlabel(x.replace("_", " "))
        plot.grid(alpha=0.3)
    axes[0].set_ylabel({"rho": "Spearman's ρ"}.get(y, y))
    labels = [name.replace("$", r"\$") for name in drawn]
    figure.legend(drawn.values(), labels, loc="outside right center", frameon=False)
    return figure
