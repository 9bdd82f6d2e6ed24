"""How much one person would trust another."""

from typing import Annotated, Unpack

import numpy as np
import polars as pl

from trustprop.base.arrays import NOBODY, Ints, days_of
from trustprop.base.errors import InputError
from trustprop.base.notes import counted, note, warn
from trustprop.base.progress import step
from trustprop.base.threads import importing
from trustprop.jobs.community import Community
from trustprop.jobs.job import Option, job
from trustprop.jobs.load import load
from trustprop.jobs.options import MODEL, DataOptions, Person, Source, TableSource, hints_from
from trustprop.jobs.ratings._times import Stretch, stretches
from trustprop.jobs.ratings._words import level_names
from trustprop.model.people import People
from trustprop.papers.propagation.functions import FUNCTIONS, SLOW_IMPORTS
from trustprop.prediction.model import Basis, Predictor
from trustprop.prediction.own import Adapted
from trustprop.prediction.ratings import at
from trustprop.ratings.learned.model import Learned
from trustprop.ratings.models import DEFAULT_MODEL, ModelChoice, find_model
from trustprop.sources.tables.side_tables import read_pairs

_RATING_COLUMNS = ("trust", "low", "high", "level", "rating")
_TOO_EARLY = "nothing; no ratings yet"
_UNSEEN = ("", "; rater never seen", "; ratee never seen", "; neither ever seen")


@job(is_served=True)
def predict(
    source: Source,
    from_: Annotated[Person | None, Option("PERSON", "The rater: an id or a name.")] = None,
    to: Annotated[Person | None, Option("PERSON", "The ratee.")] = None,
    *,
    pairs: Annotated[
        TableSource, Option("FILE", "A table of rater, ratee and perhaps time.")
    ] = None,
    model: Annotated[ModelChoice | None, MODEL] = None,
    **options: Unpack[DataOptions],
) -> pl.DataFrame:
    """How much one person would trust another, for one pair or for a table of `pairs`.

    A row for each pair, in order: `rater`, `ratee`, the expected rating `trust`, its 90% interval
    `low` to `high`, the likeliest `level`, and its `basis`. On a signed scale, `distrust` is the
    chance of a rating below 0. `rating` is the one that the rater has given already, if any.
    With `levels=`, each of these ratings has its nearest name too, as in `level_name`.

    A prediction is for now. A pair with a `time` is answered from the ratings before that alone.
    `model` is a name, or a function or `Model` of your own.
    """
    find_model(model)  # so that a mistake shows before the data is read
    if (pairs is None) != (from_ is not None and to is not None) or (
        pairs is not None and (from_, to) != (None, None)
    ):
        raise InputError("Give `from_=` and `to=`, or else `pairs=`.")
    asked = None if pairs is None else read_pairs(pairs, hints_from(options))
    follows_paths = isinstance(model, str) and model in FUNCTIONS
    with importing(*(SLOW_IMPORTS if follows_paths else ())):
        community = load(source, **options)
    is_signed, model = community.ratings.scale.low < 0, model or DEFAULT_MODEL
    if asked is None:
        ids = community.dataset.persons["person"].gather(list(pair_numbers(community, from_, to)))
        asked = pl.DataFrame({"rater": ids[:1], "ratee": ids[1:], "time": None})
    else:
        asked = asked.with_columns(community.ids(asked[column]) for column in ("rater", "ratee"))
    if asked.is_empty():
        raise InputError("`pairs=` lists no pair.")
    if same := int((asked["rater"] == asked["ratee"]).sum()):
        warn(f"No prediction for {counted(same, 'pair')} whose rater and ratee are the same.")
    answers = []
    with step("Answering the pairs", asked.height) as advance:
        for stretch in stretches(community, asked.with_row_index(), model == DEFAULT_MODEL):
            answers.append(_answered(stretch, model))
            advance(stretch.pairs.height)
    rows = pl.concat(answers, how="diagonal")
    rows = rows[np.argsort(rows["index"].to_numpy())]
    if early := int((rows["basis"] == _TOO_EARLY).sum()):
        warn(f"No prediction for {counted(early, 'pair')} from before the first rating.")
    if unseen := int(np.count_nonzero(rows["unseen"])):
        note(f"Found {counted(unseen, 'pair')} with an id that is not in the data.")
    if same:
        is_pair = pl.col("rater") != pl.col("ratee")
        rows = rows.with_columns(
            pl.when(is_pair).then(pl.col(pl.Float64)),
            basis=pl.when(is_pair).then("basis").otherwise(pl.lit("nothing; the same person")),
        )
    columns = ["rater", "ratee", "trust", "low", "high", "level", "basis"]
    columns += ["distrust", "rating"] if is_signed else ["rating"]
    if asked["time"].count():
        columns.append("time")
    named = _RATING_COLUMNS if community.settings.levels else ()
    names = [level_names(community, rows[column]).alias(f"{column}_name") for column in named]
    return pl.DataFrame([*(rows[column] for column in columns), *names])


def _answered(stretch: Stretch, choice: ModelChoice) -> pl.DataFrame:
    pairs, community = stretch.pairs, stretch.later or stretch.fitted
    if not community.scale:
        empty = dict.fromkeys([*_RATING_COLUMNS, "distrust"], pl.lit(None, pl.Float64))
        return pairs.with_columns(**empty, basis=pl.lit(_TOO_EARLY), unseen=False)
    model = fitted_model(stretch.fitted, choice)
    ratings = community.ratings
    people = People(ratings.ids.to_frame()) if ratings.attributes else community.dataset.people
    rater, ratee = people.numbers(pairs["rater"]), people.numbers(pairs["ratee"])
    position = ratings.position(rater, ratee)
    unseen = _is_unseen(community, rater) + 2 * _is_unseen(community, ratee)
    bases = [str(basis) for basis in Basis]
    if stretch.later:
        assert isinstance(model, Learned)
        day = days_of(pairs["time"])
        found = model.score_at(ratings, rater, ratee, day)
        position[at(ratings.day, position) >= day] = -1
        unseen |= (ratings.arrivals[rater] >= day) + 2 * (ratings.arrivals[ratee] >= day)
    elif isinstance(model, Adapted):  # it is given the ids even of people who were never seen
        found, bases = model.score_ids(pairs.select("rater", "ratee")), ["own model"]
    else:
        found = model.score(rater, ratee)
    told = pl.Series("basis", [basis + ending for basis in bases for ending in _UNSEEN])
    numbers = vars(found) | {"rating": at(ratings.given, position), "unseen": unseen > 0}
    basis = told.gather(numbers.pop("basis").astype(int) * len(_UNSEEN) + unseen)
    return pairs.hstack([basis, *pl.DataFrame(numbers, nan_to_null=True)])


def fitted_model(community: Community, choice: ModelChoice) -> Predictor:
    """The chosen model, fitted. A user's own model is never cached, since it may have changed."""
    if isinstance(choice, str):
        return community.model(choice)
    return find_model(choice)(community.settings.seed).fit(community.ratings)


def pair_numbers(community: Community, from_: Person | None, to: Person | None) -> tuple[int, int]:
    rater, ratee = (community.find(str(person)) for person in (from_, to))
    if rater == ratee:
        raise InputError("`from_=` and `to=` are the same person.")
    return rater, ratee


def _is_unseen(community: Community, numbers: Ints) -> Ints:
    return ((numbers == NOBODY) | (numbers >= len(community.dataset.people))).astype(int)
