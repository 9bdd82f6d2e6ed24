"""Write one self-contained page to send to a colleague."""

from pathlib import Path
from typing import Annotated, Unpack

from trustprop.base.errors import InputError, needing
from trustprop.jobs.job import Option, job
from trustprop.jobs.load import load
from trustprop.jobs.options import DataOptions, Location, Source

Members = Annotated[bool, Option("", "Show only what members may see: bands, and no rating.")]
Name = Annotated[str | None, Option("TEXT", "The community's name, if its links do not give it.")]


@job(has_rows=False, shown=lambda path, arguments: [f"Wrote {path}."])
def report(
    source: Source,
    out: Annotated[Location, Option("FILE", "An .html file.")],
    members: Members = False,
    name: Name = None,
    **options: Unpack[DataOptions],
) -> Path:
    path = Path(out)
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError("`out=` must end in .html, so that it cannot replace your data.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent} to write into.")
    with needing("web", "jinja2"):
        from trustprop.web.report import report_html

    path.write_text(report_html(load(source, **options), name=name, members=members), "utf-8")
    return path
