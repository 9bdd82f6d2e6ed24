"""The table of models. Commands and evaluation offer whatever is listed here."""

from trustprop.papers.propagation.paths import Lin, Lmer, SpAvg
from trustprop.prediction.averages import Mean, OwnRecords, RateeMean, RaterMean
from trustprop.prediction.model import Model
from trustprop.ratings.learned.model import Learned

DEFAULT_MODEL = "learned"

MODELS: dict[str, type[Model]] = {
    DEFAULT_MODEL: Learned,
    "mean": Mean,
    "global": RateeMean,
    "rater": RaterMean,
    "effects": OwnRecords,
    "lin": Lin,
    "sp-avg": SpAvg,
    "lmer": Lmer,
}
