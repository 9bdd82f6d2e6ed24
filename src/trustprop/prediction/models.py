"""The table of models. Commands and evaluation offer whatever is listed here."""

from collections.abc import Callable
from functools import partial

from trustprop.prediction.averages import Average, OwnRecords
from trustprop.prediction.learned.model import fit_learned, learned_predictor
from trustprop.prediction.model import Predictor
from trustprop.prediction.paper import functions
from trustprop.prediction.paper.functions import Function
from trustprop.prediction.paper.paths import PathModel
from trustprop.prediction.paper.triads import TriadSums, triad_sums
from trustprop.prediction.ratings import Ratings

DEFAULT_MODEL = "learned"

FUNCTIONS: dict[str, Callable[[Ratings, TriadSums], Function]] = {
    "lin": functions.lin,
    "sp-avg": functions.sp_avg,
    "lmer": functions.lmer,
}


def path_model(name: str, ratings: Ratings, sums: TriadSums) -> Predictor:
    return PathModel(ratings, FUNCTIONS[name](ratings, sums) if len(sums.raters) else None)


def _path_model(name: str, ratings: Ratings, seed: int) -> Predictor:
    return path_model(name, ratings, triad_sums(ratings, with_cells=name == "sp-avg"))


MODELS: dict[str, Callable[[Ratings, int], Predictor]] = {
    DEFAULT_MODEL: lambda ratings, seed: learned_predictor(ratings, fit_learned(ratings, seed)),
    "mean": lambda ratings, seed: Average(ratings, None),
    "global": lambda ratings, seed: Average(ratings, "ratee"),
    "rater": lambda ratings, seed: Average(ratings, "rater"),
    "effects": lambda ratings, seed: OwnRecords(ratings),
    **{name: partial(_path_model, name) for name in FUNCTIONS},
}
