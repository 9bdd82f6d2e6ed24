"""Commands, made from the jobs' declarations."""

import ast
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any

import click

from trustprop import __version__, cli, jobs
from trustprop.base.errors import TrustpropError
from trustprop.base.notes import Note, SeedsNote
from trustprop.base.threads import limit_threads
from trustprop.cli.terminal import note, progress_shown, with_flags
from trustprop.jobs.job import Job, Parameter

# Exit statuses. The last two follow the conventions for a usage error and for SIGINT.
_FAILED, _BAD_INPUT, _INTERRUPTED = 1, 2, 130

# Out-of-memory messages from the system, C++, thread creation and the dynamic loader.
_NO_MEMORY = re.compile("Cannot allocate memory|bad_alloc|start new thread|failed to map segment")

_THREADS = click.Option(
    ["--threads"], type=int, metavar="N", help="How many cores to use. Default all."
)


class _Commands(click.Group):
    """Imports a job only when its command is called."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*jobs.catalogue(cli), *jobs.catalogue(jobs)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = (jobs.catalogue(cli) | jobs.catalogue(jobs)).get(cmd_name)
        return _command(cmd_name, Job.in_module(module)) if module else None

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        """Apply --threads before importing the job, since Polars fixes its threads on import."""
        if counts := re.findall(r"\0--threads[=\0](\d+)(?=\0)", "\0".join([*args, ""])):
            with _errors_reported():
                limit_threads(int(counts[-1]))
        if args[0] not in (known := self.list_commands(ctx)):
            raise click.exceptions.NoSuchCommand(args[0], possibilities=known, ctx=ctx)
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        files = (jobs.job_files(cli) | jobs.job_files(jobs)).values()
        for folder, some in groupby(files, lambda file: file.parent):
            with formatter.section(_first_line(folder / "__init__.py").rstrip(".")):
                formatter.write_dl([(file.stem, _first_line(file)) for file in some])


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, message="trustprop %(version)s")
def app() -> None:
    """Whom should I trust, about what, and why?"""


def _first_line(file: Path) -> str:
    """The first line of a file's docstring, read without importing the file."""
    return str(ast.get_docstring(ast.parse(file.read_text("utf-8")))).partition("\n")[0]


def _command(name: str, job: Job) -> click.Command:
    def run(threads: int | None, format: str = "table", **arguments: Any) -> None:
        # What was not given is left out, so that the job's own default applies.
        given = {
            name: list(value) if isinstance(value, tuple) else value
            for name, value in arguments.items()
            if value is not None and value != ()
        }
        with _errors_reported():
            limit_threads(threads)
            _run(job, given | ({"format": format} if format in job.formats else {}), format)

    parameters = sorted(job.parameters.values(), key=_place_in_help)
    params = [*map(_as_click, parameters), *([_format(job)] if job.has_rows else []), _THREADS]
    return click.Command(name, callback=run, params=params, help=job.summary)


def _format(job: Job) -> click.Option:
    return click.Option(
        ["--format"],
        type=click.Choice(["table", "csv", "json", *job.formats]),
        default="table",
        help="A table fits 100 columns. CSV and JSON have every column, at full precision.",
    )


def _place_in_help(parameter: Parameter) -> tuple[bool, bool]:
    return parameter.is_shared, parameter.is_shared and not parameter.option.is_remote


def _as_click(parameter: Parameter) -> click.Parameter:
    name, option = parameter.name, parameter.option
    common: dict[str, Any] = {"required": parameter.is_required, "type": parameter.kind}
    common |= {"metavar": option.placeholder, "help": with_flags(option.help)}
    if option.is_positional:
        return click.Argument([name], nargs=-1 if parameter.is_repeatable else 1, **common)
    if parameter.kind is bool:
        common |= {"is_flag": True, "default": None}
    if option.takes_input:
        common["callback"] = _with_input
    flag = with_flags(f"`{name}=`")
    return click.Option([flag, name], multiple=parameter.is_repeatable, **common)


def _with_input(context: click.Context, _: click.Parameter, given: tuple[str]) -> tuple[str, ...]:
    return tuple(
        sys.stdin.buffer.read().decode(errors="replace") if each == "-" else each for each in given
    )


def _run(job: Job, arguments: dict[str, Any], layout: str) -> None:
    from trustprop.cli.output import show
    from trustprop.jobs.run import run_telling

    def tell(each: Note) -> None:
        if not isinstance(each, SeedsNote):
            note(each.text)

    def work() -> Any:
        value = job.function(**arguments)
        return job.shown(value, arguments) if job.shown else value

    with progress_shown(job.is_endless):
        result = run_telling(tell, work)
    if seeds := [each.text for each in result.notes if isinstance(each, SeedsNote)]:
        by_topic = "Each topic has seeds of its own, where trust starts. `seeds` lists them."
        note(by_topic if len(seeds) > 1 else seeds[0])
    if result.value is not None:
        show(result.value, layout)
        sys.stdout.flush()
    if job.has_failed and job.has_failed(result.value, arguments):
        sys.exit(_FAILED)


@contextmanager
def _errors_reported() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        note("Stopped. Nothing is left half written.")
        sys.exit(_INTERRUPTED)
    except BrokenPipeError:  # as under `| head`; Python would complain when it flushes at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except TrustpropError as error:
        note(f"Error: {error}")
        sys.exit(_BAD_INPUT)
    except Exception as error:
        if isinstance(error, MemoryError) or _NO_MEMORY.search(str(error)):
            note(
                "Error: this machine has too little memory for the job. Any store is as it was."
                " Close other programs, or try `threads=1`, which needs less."
            )
            sys.exit(_FAILED)
        if not isinstance(error, OSError):
            raise
        note(f"Error: {error}")
        sys.exit(_BAD_INPUT)
