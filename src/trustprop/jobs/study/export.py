"""Write people, scores and acts as a graph for Gephi or networkx."""

import re
from collections.abc import Mapping
from io import BytesIO
from pathlib import Path
from typing import Annotated, Any, Unpack

from trustprop.base.errors import InputError, needing
from trustprop.jobs.connections import acts_among
from trustprop.jobs.job import Option, job
from trustprop.jobs.options import METHOD, Location, Source, SubjectOptions, Topic
from trustprop.jobs.request import Request
from trustprop.model.acts import RATING
from trustprop.ranking.ordering import best_first
from trustprop.trust.methods import MethodChoice

_WRITERS = {".graphml": "write_graphml_xml", ".gexf": "write_gexf"}
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def _summary(graph: Any, given: Mapping[str, Any]) -> list[str]:
    return [f"Wrote {given['out']}. People: {len(graph):,}. Edges: {graph.size():,}."]


@job(has_rows=False, shown=_summary)
def export(
    source: Source,
    out: Annotated[
        Location | None, Option("FILE", "A .graphml or .gexf file.", is_required=True)
    ] = None,
    topic: Topic = None,
    *,
    method: Annotated[MethodChoice | None, METHOD] = None,
    top: Annotated[int | None, Option("N", "Only the N best.", least=0)] = None,
    **options: Unpack[SubjectOptions],
) -> Any:
    """The networkx graph. It is also written to `out`, if given, as `.graphml` or `.gexf`.

    Without `top` it holds everyone; or on a subject, everyone who has a score.
    """
    path = None if out is None else Path(out).expanduser()
    if path and path.suffix.lower() not in _WRITERS:
        raise InputError("`out=` must end in .graphml or .gexf.")
    if path and not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent} to write into.")
    with needing("graphs", "networkx"):
        import networkx
    request = Request(source, options, method, topic)
    scores = request.scores()
    if top is None:
        top = len(scores) if request.subjects else 0
    people = best_first(scores, top)
    graph = networkx.DiGraph()
    for row in request.listed(people, scores[people]).iter_rows(named=True):
        person = _as_attribute(row.pop("person"))
        known = {name: _as_attribute(value) for name, value in row.items() if value is not None}
        graph.add_node(person, label=known.get("name", person), **known)
    for giver, taker, kind, amount in acts_among(request, people.tolist()).rows():
        graph.add_edge(_as_attribute(giver), _as_attribute(taker), **{kind: amount})
    for _, _, acts in graph.edges.data():
        acts["weight"] = acts.get(RATING, sum(acts.values()))
    if path:
        getattr(networkx, _WRITERS[path.suffix.lower()])(graph, whole := BytesIO())
        path.write_bytes(whole.getbuffer())
    return graph


def _as_attribute(value: Any) -> Any:
    """Numbers stay. The rest is text, with the characters that XML cannot hold spelt out."""
    if isinstance(value, int | float):
        return value
    return _NOT_IN_XML.sub(lambda found: ascii(found[0])[1:-1], str(value))
