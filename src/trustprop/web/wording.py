"""How the pages word things: columns, methods, numbers, dates and the library's messages."""

import re
from datetime import date

from trustprop.base.errors import worded

COLUMNS = {
    "place": ("#", ""),
    "name": ("Person", ""),
    "score": ("Score", "How much trust reaches them. Compare scores only within one list."),
    "answers": (
        "Answers",
        "How many they gave on this subject. On GitHub, reviews and merged changes count too.",
    ),
    "accepted": ("Accepted", "Their answers that were marked as the solution, or were merged."),
    "quality": (
        "Quality",
        "The chance that their answer gets more votes than a typical rival's, on any subject; 50%"
        " is average. The true figure lies in the range nine times in ten.",
    ),
    "last_active": ("Last posted", ""),
    "around": (
        "Still around",
        "Whether they posted in the data's last 180 days, and have not fallen far behind their own"
        " pace.",
    ),
    "best": ("Best answers", ""),
    "ratings": ("Ratings", "How many they received."),
    "mean_rating": ("Mean rating", "Of all that they received, from trusted members or not."),
    "band": (
        "Standing",
        "Where their score stands among everyone's. Praise from trusted members raises it, and"
        " their recent warnings lower it.",
    ),
    "leader": ("Knows most", "The person with the highest score on the topic."),
    "warning": ("Watch", "From the same rules as the alerts."),
    "amount": ("Adds", "What this row adds to the total, or takes from it."),
    "weight": ("Weight", "Its part of all that raises or lowers the score. Below 0, it lowers it."),
    "their_place": ("Their place", "Among everyone who knows the topic."),
    "part": ("What", ""),
    "times": ("Times", ""),
    "fit": ("Fit", "Their part of the chance of an answer. Everyone's add up to 100%."),
    "since": ("Since", ""),
    "title": ("Thread", ""),
    "asker": ("From", ""),
    # Columns of the evaluations.
    "ndcg": ("nDCG", "How well the top ten foretold who gave the good answers. 1 is perfect."),
    "mrr": ("MRR", "The mean of 1 over the place of the first person who really answered."),
    "low": ("Low", "The lower end of the interval."),
    "high": ("High", "The upper end of the interval."),
    "lead": ("Lead", "Over the best simple rule. If its low end is under 0, it could be chance."),
    "own_list": (
        "Own list",
        "Above 1, a topic's list suits it better than other topics' lists do.",
    ),
    "cited_precision": ("On the subject", "The part of the cited threads that had the tag."),
    "with_related": (
        "With related posts",
        "The same, with posts that are only related counted in.",
    ),
    "precision_at_1": ("First is right", "How often the first suggestion really answered."),
    "recall_at_10": ("In top ten", "The part of the real answerers who were in the top ten."),
    "mse": ("MSE", "Mean squared error. Lower is better."),
    "rmse": ("RMSE", "The typical miss, in points of the scale. Lower is better."),
    "mae": ("MAE", "The mean miss of the likeliest rating. Lower is better."),
    "f1": ("F1", "How often the likeliest rating was exactly right."),
    "auc": ("AUC", "How often a bad case is placed below a good one. A coin gets 0.5."),
    "coverage": ("Inside", "The part of real ratings inside the interval. It should be near 0.9."),
    "rho": ("ρ", "How well two orders agree, from −1 to 1."),
    "split": ("Hidden", "Which ratings were hidden: any, both ways of a pair, or the latest."),
}

METHODS = {
    "vouched": (
        "Vouched",
        "The default: answers and ratings count as far as trusted members stand behind them.",
    ),
    "trustrank": (
        "TrustRank",
        "Trust flows from a few starting people along answers or ratings, whatever the topic.",
    ),
    "appleseed": (
        "Appleseed",
        "Trust spreads outwards from the starting people, and weakens at each step.",
    ),
    "ts-trustrank": (
        "TS-TrustRank",
        "TrustRank that favours those who spend most of their time on the topic.",
    ),
    "ts-appleseed": (
        "TS-Appleseed",
        "Appleseed that favours those who spend most of their time on the topic.",
    ),
    "topic-trustrank": ("Topic TrustRank", "TrustRank on the topic's own answers alone."),
}

MODELS = {
    "learned": "The default, which learns from this network's own ratings.",
    "mean": "Always guesses the mean rating.",
    "global": "Guesses the mean that the person received.",
    "rater": "Guesses the mean that the rater gave.",
    "effects": "Adds up the rater's generosity and the other's record.",
    "lin": "The 2012 paper's line through ratings by common acquaintances.",
    "sp-avg": "The 2012 paper's table of ratings by common acquaintances.",
    "lmer": "The 2012 paper's mixed model, with a line for each rater.",
}

# The library's parameters that the forms have a field for, and that field's label.
_FIELDS = {
    "as_of": "As of",
    "from_": "In whose view",
    "asker": "Who asks",
    "tags": "Tags",
    "text": "The question",
    "method": "Method",
    "active": "Active now",
}


def label(column: str) -> str:
    return COLUMNS.get(column, (column.replace("_", " ").capitalize(),))[0]


def meanings(columns: list[str]) -> dict[str, str]:
    return {label(name): COLUMNS[name][1] for name in columns if COLUMNS.get(name, ("", ""))[1]}


def in_page_words(message: object) -> str:
    """A message of the library, with each parameter replaced by its label in the forms.

    A sentence that recommends a parameter with no field is dropped, since nobody could act on it.
    """
    sentences = re.split(r"(?<=[.?]) (?=[A-Z`])", str(message))
    kept = [each for each in sentences if set(re.findall(r"`(\w+)=", each)) <= set(_FIELDS)]
    text = worded(" ".join(kept), lambda name: f"“{_FIELDS[name]}”")
    return re.sub(r"`([\w -]+)`", r"“\1”", text)


def spelt_number(value: float, digits: int = 3) -> str:
    """Rounded to significant digits, but with no exponent: 1,178 and not 1.18e+03."""
    return f"{value:,.0f}" if abs(value) >= 10 ** (digits - 1) else f"{value:.{digits}g}"


def short_date(day: date) -> str:
    return f"{day.day} {day:%b %Y}"
