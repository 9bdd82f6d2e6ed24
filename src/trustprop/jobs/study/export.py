"""`export`: people with their scores, and the acts among them, as a graph file."""

import re
from io import BytesIO
from pathlib import Path
from typing import Any, Unpack

from trustprop.base.errors import InputError
from trustprop.jobs.connections import acts_among
from trustprop.jobs.load import Source
from trustprop.jobs.options import Location, TrustOptions, check_top
from trustprop.jobs.request import Request
from trustprop.model.acts import RATING
from trustprop.ranking.method import Method
from trustprop.ranking.ordering import best_first

_WRITERS = {".graphml": "write_graphml_xml", ".gexf": "write_gexf"}
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def export(
    source: Source,
    out: Location,
    topic: str | None = None,
    *,
    about: str | None = None,
    method: str | Method | None = None,
    top: int | None = None,
    **options: Unpack[TrustOptions],
) -> Any:
    """Write `.graphml` or `.gexf`, and return the networkx graph.

    Without `top` it holds everyone; or on a subject, everyone who has a score.
    """
    path = Path(out).expanduser()
    if path.suffix.lower() not in _WRITERS:
        raise InputError("`out=` must end in .graphml or .gexf.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent} to write into.")
    check_top(top or 0)
    try:
        import networkx
    except ImportError:
        raise InputError("This needs the `graphs` extra. Run: pip install networkx") from None
    request = Request(source, options, method, on_topic=(topic, about) != (None, None))
    subject = request.subject(topic, about)
    scores = request.scores(subject)
    if top is None:
        top = 0 if subject is None else len(scores)
    people = best_first(scores, top)
    graph = networkx.DiGraph()
    for row in request.listed(people, scores[people], request.query(subject)).iter_rows(named=True):
        person = _as_attribute(row.pop("person"))
        known = {name: _as_attribute(value) for name, value in row.items() if value is not None}
        graph.add_node(person, label=known.get("name", person), **known)
    for giver, taker, kind, amount in acts_among(request, people.tolist(), topic, about).rows():
        graph.add_edge(_as_attribute(giver), _as_attribute(taker), **{kind: amount})
    for _, _, acts in graph.edges.data():
        acts["weight"] = acts.get(RATING, sum(acts.values()))
    getattr(networkx, _WRITERS[path.suffix.lower()])(graph, whole := BytesIO())
    path.write_bytes(whole.getbuffer())
    return graph


def _as_attribute(value: Any) -> Any:
    """Numbers stay. The rest is text, with the characters that XML cannot hold spelt out."""
    if isinstance(value, int | float):
        return value
    return _NOT_IN_XML.sub(lambda found: ascii(found[0])[1:-1], str(value))
