"""Graphs of networkx and igraph, whose edges are ratings."""

from typing import Any

import polars as pl

from trustprop.model.acts import as_acts
from trustprop.sources.collector import Collector
from trustprop.sources.networks.reader import no_people
from trustprop.sources.tables.parsing import table_from_frame
from trustprop.sources.tables.ratings import both_ways, ratings_of
from trustprop.sources.tables.table import Hints

_NAME = "the graph"

Attributes = dict[str, Any]


def is_graph(source: Any) -> bool:
    libraries = {kind.__module__.partition(".")[0] for kind in type(source).__mro__}
    return bool(libraries & {"networkx", "igraph"}) and hasattr(source, "is_directed")


def read_graph(graph: Any, hints: Hints, into: Collector) -> None:
    """Add the edges as ratings, with attributes as columns. Nodes are named by `label`/`name`."""
    nodes, edges = (
        _of_igraph(graph) if hasattr(graph, "vs") else (dict(graph.nodes), graph.edges.data())
    )
    if any("bipartite" in node or isinstance(node.get("type"), bool) for node in nodes.values()):
        raise no_people(_NAME, "its nodes are marked as bipartite")
    rows = [{**edge, "rater": rater, "ratee": ratee} for rater, ratee, edge in edges]
    keys = {key for row in rows for key, value in row.items() if value is not None}
    if all("rating" in row for row in rows):
        keys.discard("weight")
    columns = {
        # To both libraries, an edge with no weight has the weight 1.
        str(key): [_text(row.get(key), "1" if key == "weight" else None) for row in rows]
        for key in sorted(keys | {"rater", "ratee"}, key=str)
    }
    frame = pl.DataFrame(columns, dict.fromkeys(columns, pl.String))
    ratings = ratings_of(table := table_from_frame(_NAME, frame, ["ratings"], hints))
    into.add("acts", as_acts(both_ways(ratings, not graph.is_directed())))
    linked = {*frame["rater"], *frame["ratee"]}
    into.dropped.update(table.dropped)
    into.dropped.add("node without an edge", len(nodes) - len(linked))
    named = [
        (str(node), _text(about.get("label", about.get("name")))) for node, about in nodes.items()
    ]
    accounts = pl.DataFrame(named, {"account": pl.String, "name": pl.String}, orient="row")
    into.add(
        "accounts",
        accounts.filter(pl.col("account").is_in(linked), pl.col("name") != pl.col("account")),
    )


def _of_igraph(graph: Any) -> tuple[dict[Any, Attributes], list[tuple[Any, Any, Attributes]]]:
    """Nodes and edges. A vertex is known by its `id`, or else its `name`, or else its index."""
    key = next((key for key in ("id", "name") if key in graph.vs.attributes()), None)
    ids = (
        graph.vs[key] if key and len(set(graph.vs[key])) == len(graph.vs) else range(len(graph.vs))
    )
    nodes = {ids[vertex.index]: vertex.attributes() for vertex in graph.vs}
    return nodes, [(ids[edge.source], ids[edge.target], edge.attributes()) for edge in graph.es]


def _text(value: Any, default: str | None = None) -> str | None:
    return default if value is None or value != value else str(value)  # NaN is igraph's blank
