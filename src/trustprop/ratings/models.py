"""The table of models, and what `model=` may be. Every command offers whatever is listed here."""

from collections.abc import Callable
from functools import partial

from trustprop.base.errors import check_choice
from trustprop.papers.propagation.functions import FUNCTIONS
from trustprop.papers.propagation.paths import PathModel
from trustprop.prediction.averages import Effects, Mean
from trustprop.prediction.model import Predictor
from trustprop.prediction.own import Adapted, OwnModel, as_model
from trustprop.ratings.learned.model import Learned

DEFAULT_MODEL = "learned"

ModelChoice = str | OwnModel
Maker = Callable[[int], Predictor]
"""From a seed to a model that is not yet fitted."""

MODELS: dict[str, Maker] = {
    DEFAULT_MODEL: Learned,
    "mean": Mean,
    "global": partial(Mean, of="ratee"),
    "rater": partial(Mean, of="rater"),
    "effects": Effects,
    **{name: partial(PathModel, name=name) for name in FUNCTIONS},
}


def find_model(choice: ModelChoice | None) -> Maker:
    if choice is None or isinstance(choice, str):
        check_choice("model", name := choice or DEFAULT_MODEL, MODELS)
        return MODELS[name]
    return partial(Adapted, own=as_model(choice))
