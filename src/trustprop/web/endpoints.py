"""The HTTP API: an endpoint for each job that is served, made from the job's declaration.

Each returns what its command prints under `--format json`.
"""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request
from starlette.responses import Response

from trustprop import jobs
from trustprop.base.errors import worded
from trustprop.base.notes import quiet
from trustprop.jobs.formats import to_json
from trustprop.jobs.job import Job, Parameter
from trustprop.web.holder import Holder

# Bounds on the work that one request can ask for, each well above ordinary use.
MOST_ROWS = 10_000
_LONGEST_TEXT = 500
_MOST_REPEATS = 50


def api_routes(holder: Holder) -> APIRouter:
    errors: dict[int | str, dict[str, Any]] = {
        status: {"description": "`detail` names the cause."} for status in (400, 404, 422)
    }
    api = APIRouter(prefix="/api", responses=errors)
    for name, module in jobs.catalogue(jobs).items():
        if (job := Job.in_module(module)).is_served:
            api.get(f"/{name}", name=name, description=job.summary)(_endpoint(job, holder))
    return api


def _endpoint(job: Job, holder: Holder) -> Callable[..., Response]:
    offered = {each.label: each for each in job.parameters.values() if each.is_remote}

    def answer(request: Request, **options: Any) -> Response:
        _check_nothing_ignored(request, offered)
        given = {name: value for name, value in options.items() if value not in (None, "", [""])}
        served = holder.served

        def work_out() -> str:
            with holder.slowly("as_of" in given), quiet():
                return to_json(job.function(served.community, **given))

        text = served.answers.get((job.function, repr(given)), work_out)
        return Response(text, media_type="application/json")

    request = inspect.Parameter("request", inspect.Parameter.KEYWORD_ONLY, annotation=Request)
    vars(answer)["__signature__"] = inspect.Signature([request, *map(_as_query, offered.values())])
    return answer


def _as_query(parameter: Parameter) -> inspect.Parameter:
    name, option = parameter.name, parameter.option
    kind: Any = parameter.kind
    limits: dict[str, Any] = {"ge": option.least, "le": MOST_ROWS if name == "top" else option.most}
    if kind is str and not option.is_long:
        limits = {"min_length": int(parameter.is_required), "max_length": _LONGEST_TEXT}
    if parameter.is_repeatable:
        kind, limits = list[kind], {"max_length": _MOST_REPEATS}
    query = Query(alias=parameter.label, description=worded(option.help, str), **limits)
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=inspect.Parameter.empty if parameter.is_required else None,
        annotation=Annotated[kind if parameter.is_required else kind | None, query],
    )


def _check_nothing_ignored(request: Request, offered: dict[str, Parameter]) -> None:
    for name in request.query_params.keys() - {"token"}:
        if name not in offered:
            known = ", ".join(sorted(offered))
            raise HTTPException(422, f"Unknown parameter {name!r}. Known: {known}.")
        if len(request.query_params.getlist(name)) > 1 and not offered[name].is_repeatable:
            raise HTTPException(422, f"Give {name} only once.")
