"""The commands. Each hands its options to the API function of the same name."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

import trustprop
from trustprop.cli.options import (
    ABOUT,
    ACTIVE,
    DATA,
    METHOD,
    MODEL,
    ONE_TOPIC,
    OUTPUT,
    TOP,
    TOPIC,
    TRUST,
    Sources,
    option,
)
from trustprop.cli.running import app, command

__all__ = ["app"]


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"trustprop {trustprop.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


@command(OUTPUT, {"seed": DATA["seed"]})
def demo(**options: Any) -> Any:
    """Run the whole job on a generated community."""
    from trustprop.cli.demo import story

    return story(**options)


@command(
    {
        "item": option(
            str, "NAME", "The Internet Archive item. Default stackexchange (April 2024)."
        ),
        "out": option(Path, "FOLDER", "Where to keep it. For a dump, default your cache folder."),
        "mirror": option(
            str, "URL", "A server in place of https://archive.org or https://api.github.com."
        ),
        "private": option(
            bool, "", "With a token: a private repository, or a forum behind a login.", "--private"
        ),
        "recheck": option(
            bool, "", "Read every thread again, for old edits and deletions.", "--recheck"
        ),
    }
)
def fetch(
    site: Annotated[
        str,
        typer.Argument(
            metavar="SITE",
            help="github:OWNER/REPO, a Discourse forum's https://HOST, or a Stack Exchange site.",
        ),
    ],
    **options: Any,
) -> Any:
    """Download a community, or what is new in it, and print where it is."""
    return [str(path) for path in trustprop.fetch(site, **options)]


@command(OUTPUT, DATA)
def info(sources: Sources, **options: Any) -> Any:
    """Count what was read and what was dropped."""
    return trustprop.info(sources, **options)


@command(
    {
        "engine": option(str, "local|spark", "Where the heavy stages run. Default local."),
        "master": option(str, "URL", "Spark's master, as spark://HOST:7077. Default local[*]."),
    },
    OUTPUT,
    DATA,
)
def build(
    sources: Sources,
    out: Annotated[
        Path, typer.Option(metavar="STORE", help="A new folder, or a store to replace.")
    ],
    **options: Any,
) -> Any:
    """Read, fit and save, so that other commands need not."""
    return [trustprop.info(trustprop.build(sources, out, **options)), f"Saved to {out}."]


@command(
    {"refit": option(bool, "", "Fit every model again, as a build does.", "--refit")}, OUTPUT, DATA
)
def update(
    store: Annotated[Path, typer.Argument(metavar="STORE")],
    sources: Annotated[list[Path] | None, typer.Argument(metavar="[SOURCE...]")] = None,
    **options: Any,
) -> Any:
    """Merge newer files into a store. The new rows count at once. --exclude needs no source."""
    updated = trustprop.update(store, sources or (), **options)
    return [trustprop.info(updated), f"Saved to {store}."]


@command(
    {
        "top": option(int, "N", "Only the N busiest topics."),
        "words": option(int, "N", "Words for each topic, up to 30. Default 10."),
    },
    OUTPUT,
    DATA,
)
def topics(sources: Sources, **options: Any) -> Any:
    """List what is talked about."""
    return trustprop.topics(sources, **options)


@command(TOPIC, ABOUT, ACTIVE, TOP, OUTPUT, METHOD, TRUST, DATA)
def experts(sources: Sources, **options: Any) -> Any:
    """Who knows a subject, or each main topic."""
    return trustprop.experts(sources, **options)


@command(ACTIVE, TOP, OUTPUT, METHOD, TRUST, DATA)
def rank(sources: Sources, **options: Any) -> Any:
    """Whom to trust, whatever the topic."""
    return trustprop.rank(sources, **options)


@command(TOPIC, OUTPUT, METHOD, {name: TRUST[name] for name in ("seeds_by", "seed_count")}, DATA)
def seeds(sources: Sources, **options: Any) -> Any:
    """List candidate seeds to judge, as a --pretrust file."""
    return trustprop.seeds(sources, **options)


@command(
    {
        "text": option(str, "TEXT", "The question."),
        "tags": option(list[str], "TAG,...", "Its tags."),
        "asker": option(str, "PERSON", "Who asks it."),
        "questions": option(Path, "FILE", "A posts table of questions, in place of --text."),
        "unanswered": option(
            bool, "", "Share out the community's own open questions.", "--unanswered"
        ),
        "days": option(int, "N", "With --unanswered: those of the last N days. Default 14."),
        "per_person": option(int, "N", "With --unanswered: name nobody more often. Default 3."),
    },
    TOP,
    OUTPUT,
    {name: TRUST[name] for name in ("from_", "pretrust", "half_life", "seed_count")},
    DATA,
)
def route(sources: Sources, **options: Any) -> Any:
    """Who should answer a new question, or each open one."""
    return trustprop.route(sources, **options)


@command(
    {
        "kind": option(
            list[str], "KIND", "at-risk, gone-quiet, rising, ring or turned-bad. Repeatable."
        ),
        "days": option(int, "N", "How far back to look. Each kind has its own default."),
        "top": option(int, "N", "Rows of each kind, or groups for rings. 0 lists all. Default 10."),
    },
    OUTPUT,
    DATA,
)
def alerts(sources: Sources, **options: Any) -> Any:
    """What needs attention: thin topics, leavers, newcomers, rings and turns."""
    return trustprop.alerts(sources, **options)


@command(
    ONE_TOPIC,
    ABOUT,
    ACTIVE,
    {
        "top": option(
            int, "N", "Only the N best. Default everyone, or on a subject all with a score."
        )
    },
    METHOD,
    TRUST,
    DATA,
)
def export(
    sources: Sources,
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .graphml or .gexf file.")],
    **options: Any,
) -> Any:
    """Write people, scores and acts as a graph for Gephi or networkx."""
    graph = trustprop.export(sources, out, **options)
    return [f"Wrote {out}. People: {len(graph):,}. Edges: {graph.size():,}."]


@command(
    ONE_TOPIC,
    ABOUT,
    ACTIVE,
    {"points": option(int, "N", "How many dates. Default 12.")},
    OUTPUT,
    METHOD,
    TRUST,
    DATA,
)
def history(
    sources: Sources,
    person: Annotated[str, typer.Option("--person", metavar="PERSON", help="An id or a name.")],
    **options: Any,
) -> Any:
    """One person's standing over time."""
    return trustprop.history(sources, person, **options)


@command(
    {
        "from_": option(str, "PERSON", "The rater: an id or a name.", "--from"),
        "to": option(str, "PERSON", "The ratee."),
        "pairs": option(Path, "FILE", "A table of rater, ratee and perhaps time, for many pairs."),
    },
    MODEL,
    OUTPUT,
    DATA,
)
def predict(sources: Sources, **options: Any) -> Any:
    """How much one person would trust another."""
    return trustprop.predict(sources, **options)


@command(
    ONE_TOPIC,
    ABOUT,
    ACTIVE,
    {"top": option(int, "N", "Rows to show one by one. 0 shows all. Default 10.")},
    MODEL,
    OUTPUT,
    METHOD,
    TRUST,
    DATA,
)
def explain(
    sources: Sources,
    to: Annotated[str, typer.Option(metavar="PERSON", help="Whose trust to explain.")],
    **options: Any,
) -> Any:
    """Why: the parts that add up to a score or a prediction."""
    return trustprop.explain(sources, to, **options)


@command(ONE_TOPIC, ABOUT, ACTIVE, OUTPUT, METHOD, TRUST, DATA)
def weigh(
    sources: Sources,
    opinions: Annotated[Path, typer.Option(metavar="FILE", help="A table of person, item, value.")],
    **options: Any,
) -> Any:
    """What trusted people think: opinions, weighted by trust."""
    return trustprop.weigh(sources, opinions, **options)


@command({"model": option(str, "lmer|lin", "Default lmer.")}, OUTPUT, DATA)
def fit(sources: Sources, **options: Any) -> Any:
    """Show the mixed model's coefficients and variances."""
    return trustprop.fit(sources, **options)


@command(
    TOPIC,
    {
        "cut": option(float, "PART", "experts, routing: the part that is the past. Default 0.8."),
        "split": option(
            list[str], "NAME", "ratings: random, strangers, time, next-week or paper. Default all."
        ),
        "model": option(list[str], "NAME", "ratings: only these models. Repeatable."),
        "folds": option(int, "N", "ratings: run only N of the five folds."),
        "trustworthy": option(
            float, "PART", "reputation: who counts as such. Default the top 0.2."
        ),
        "plots": option(Path, "FOLDER", "Draw the curves as PNG files here."),
    },
    OUTPUT,
    TRUST,
    DATA,
)
def evaluate(
    task: Annotated[
        str, typer.Argument(metavar="TASK", help="experts, routing, ratings or reputation.")
    ],
    sources: Sources,
    **options: Any,
) -> Any:
    """Find out which method works on this data."""
    return trustprop.evaluate(task, sources, **options)


_PAGES = {
    "members": option(bool, "", "Only what members may see: bands, and no rating.", "--members"),
    "name": option(str, "TEXT", "The community's name, where its links do not tell it."),
}


@command(
    {
        "port": option(int, "N", "Default 8000."),
        "host": option(str, "ADDRESS", "Default 127.0.0.1. Any other needs TRUSTPROP_TOKEN set."),
    },
    _PAGES,
    DATA,
    is_endless=True,
)
def serve(sources: Sources, **options: Any) -> None:
    """Open the explorer and its HTTP API."""
    with _needing("fastapi", "uvicorn", "jinja2"):
        from trustprop.web.serving import serve

    from trustprop.cli.terminal import note

    serve(sources, note, token=os.environ.get("TRUSTPROP_TOKEN") or None, **options)


@command(_PAGES, DATA)
def report(
    sources: Sources,
    out: Annotated[Path, typer.Option(metavar="FILE", help="An .html file.")],
    **options: Any,
) -> Any:
    """Write one self-contained page to send to a colleague."""
    if out.suffix.lower() not in (".html", ".htm"):
        raise trustprop.InputError("--out must end in .html, so that it cannot replace your data.")
    if not out.parent.is_dir():
        raise trustprop.InputError(f"There is no folder {out.parent} to write into.")
    with _needing("jinja2"):
        from trustprop.web.report import report_html

    own = {name: options.pop(name) for name in _PAGES if name in options}
    out.write_text(report_html(trustprop.load(sources, **options), **own), "utf-8")
    return [f"Wrote {out}."]


@contextmanager
def _needing(*packages: str) -> Iterator[None]:
    try:
        yield
    except ImportError:
        raise trustprop.InputError(
            f"This needs the `web` extra. Run: pip install {' '.join(packages)}"
        ) from None
