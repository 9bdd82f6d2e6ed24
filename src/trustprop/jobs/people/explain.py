"""Why: the parts that add up to a score or a prediction."""

from typing import Annotated, Unpack

import polars as pl

from trustprop.base.errors import InputError
from trustprop.jobs.job import Option, job
from trustprop.jobs.options import (
    METHOD,
    MODEL,
    Person,
    Source,
    SubjectOptions,
    Topic,
    names,
    refuse_trust_options,
)
from trustprop.jobs.people._score_explanation import explain_score
from trustprop.jobs.ratings._explanation import explain_pair
from trustprop.jobs.ratings.predict import pair_numbers
from trustprop.jobs.request import Request
from trustprop.ratings.models import DEFAULT_MODEL, ModelChoice, find_model
from trustprop.trust.methods import MethodChoice


@job(is_served=True)
def explain(
    source: Source,
    to: Annotated[Person, Option("PERSON", "Whose trust to explain.")],
    topic: Topic = None,
    *,
    method: Annotated[MethodChoice | None, METHOD] = None,
    model: Annotated[ModelChoice | None, MODEL] = None,
    top: Annotated[
        int, Option("N", "Parts to show one by one. 0 shows all. Default 10.", least=0)
    ] = 10,
    **options: Unpack[SubjectOptions],
) -> pl.DataFrame:
    """What adds up to a score or a prediction: `part`, `amount`, `person`, `name`, `detail`.

    On ratings, with one person as `from_` and no topic or method, it is `predict` that is
    explained. Otherwise it is the score in `experts` or `rank`, with a row and a `link` for each
    post. The `top` largest parts are shown one by one, and the rest as one.
    """
    find_model(model)
    request = Request(source, options, method, topic)
    community, starts = request.community, names(options.get("from_"))
    is_pair = len(starts) == 1 and not request.subjects and method is None
    if model and not is_pair:
        raise InputError(
            "`model=` explains a prediction, so give one `from_=`, and no `topic=` or `method=`."
        )
    if is_pair and (model or community.dataset.ratings.height):
        refuse_trust_options(options, "a prediction", but=["from_"])
        return explain_pair(
            community, *pair_numbers(community, starts[0], to), model or DEFAULT_MODEL, top
        )
    return explain_score(request, community.find(to), top)
