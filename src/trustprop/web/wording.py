"""How the pages word things: columns, methods, numbers, dates and the library's messages."""

import re
from datetime import date

from trustprop.base.errors import worded

_TINY = 0.01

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
    "number": ("No.", ""),
    "age": ("Days", "How long it had waited when the data ended."),
    "turn": (
        "Whose turn",
        "Its last reviewer, if the author has replied to them; or else who was asked or assigned.",
    ),
    "ask": ("Ask", "Someone who was asked already, or else who suits it and has room."),
    "rater": ("From", ""),
    "answer": ("Post", ""),
    # Columns of the map.
    "place_name": ("Folder or file", ""),
    "recent": (
        "Changes",
        "People's changes that were merged in the data's last year. Those of bots do not count.",
    ),
    "bus_factor": (
        "Bus factor",
        "The fewest people who did half of the work. At 1, most of it would go with one person.",
    ),
    "most_work": ("Does most", ""),
    "share": ("Part of the work", "A review counts half as much as writing the change."),
    "changes": ("Changes written", "Merged changes there that they wrote or co-wrote."),
    "reviews_there": (
        "Reviews",
        "Of changes whose files are known, so their record may have more.",
    ),
    # Columns of a person's record.
    "merged": ("Wrote, merged", "Their own changes, by what became of them."),
    "closed": ("Wrote, closed", ""),
    "open": ("Wrote, open", ""),
    "reviews": ("Reviewed", "Others' changes that they reviewed or merged."),
    "answered_threads": ("Replied in", "Others' threads, apart from changes."),
    "questions": ("Opened", "Their own threads, apart from changes."),
    # Columns of the evaluations.
    "ndcg": (
        "Near to perfect",
        "How well the top ten foretold who gave the good answers. 1 is perfect. Known as nDCG@10.",
    ),
    "mrr": (
        "Early in the list",
        "The mean of 1 over the place of the first person who really answered. Known as MRR.",
    ),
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
    "mse": ("Squared error", "Mean squared error. Lower is better."),
    "rmse": (
        "Root of squared error",
        "In points of the scale, with large misses counting more. Lower is better.",
    ),
    "mae": ("Mean miss", "The mean miss of the likeliest rating. Lower is better."),
    "f1": ("Exactly right", "How often the likeliest rating was exactly right."),
    "auc": ("Ordered rightly", "How often a bad case is placed below a good one. A coin gets 0.5."),
    "coverage": ("Inside", "The part of real ratings inside the interval. It should be near 0.9."),
    "rho": ("Agreement", "How well two orders agree, from −1 to 1."),
    "split": ("Hidden", "Which ratings were hidden: any, both ways of a pair, or the latest."),
    "lead_low": ("Lead, low", ""),
    "lead_high": ("Lead, high", ""),
    "success_at_3": ("In top three", "How often one of the first three suggestions was right."),
    "sign_auc": ("Spots negatives", "How often a negative rating had the higher chance of it."),
    "trust_auc": ("Orders by sign", "How often a negative rating was expected to be the lower."),
    "mse_ratio": ("Beside the mean", "Its squared error, over that of always guessing the mean."),
    "width": ("Width of the range", ""),
    "distrust": ("Expected negative", ""),
    "negative": ("Really negative", ""),
    "delta": ("Gain", "How much the squared error rises when the ratings are shuffled."),
    "pearson": ("Correlation", ""),
    "p": ("Chance", "How often unrelated orders would agree this well."),
    "rho_participants": ("Agreement among participants", ""),
    "pr_auc": ("Area under precision", ""),
    "roc_auc": ("Area under ROC", ""),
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
    "learned": ("The default", "It learns from this network's own ratings."),
    "mean": ("The overall mean", "Always guesses the mean rating."),
    "global": ("Their own mean", "Guesses the mean that the person received."),
    "rater": ("The rater's mean", "Guesses the mean that the rater gave."),
    "effects": ("Both records", "Adds up the rater's generosity and the other's record."),
    "lin": ("Acquaintances, by a line", "The 2012 paper's lin, through people whom both know."),
    "sp-avg": (
        "Acquaintances, by a table",
        "The 2012 paper's sp-avg, through people whom both know.",
    ),
    "lmer": ("Mixed model", "The 2012 paper's lmer, with a line for each rater."),
}

THREAD_KINDS = {"chat": "message"}

_OTHER_METHODS = {"route": "The default", "vouched, active": "Active now", "rank": "The default"}

# The library's parameters that pages give, by the label of their field.
_FIELDS = {
    "as_of": "As of",
    "from_": "In whose view",
    "asker": "Who asks",
    "tags": "Tags",
    "text": "The question",
    "method": "Method",
    "active": "Active now",
    "about": "The subject",
    "path": "The path",
    "days": "With a post in the last",
    "per_person": "At most, for one person",
}


def method_label(name: str) -> str:
    """A method's or a model's name in words. A simple rule's name is words already."""
    known = (METHODS | MODELS).get(name)
    return known[0] if known else _OTHER_METHODS.get(name, name[:1].upper() + name[1:])


def label(column: str) -> str:
    if column.endswith("_sd"):
        return f"{label(column.removesuffix('_sd'))}, spread"
    return (COLUMNS.get(column) or (method_label(column.replace("_", " ")),))[0]


def meanings(columns: list[str]) -> dict[str, str]:
    return {label(name): COLUMNS[name][1] for name in columns if COLUMNS.get(name, ("", ""))[1]}


def field_label(parameter: str) -> str:
    return f"“{_FIELDS.get(parameter, label(parameter.strip('_')))}”"


def in_page_words(fact: str) -> str:
    """The `fact` of a note or an error, with each parameter under its label in the forms."""
    return re.sub(r"`([\w -]+)`", r"“\1”", worded(fact, field_label))


def spelt_number(value: float, digits: int = 3) -> str:
    """Rounded to significant digits, but with no exponent: 1,178 and <0.01."""
    if 0 < abs(value) < _TINY:
        return f"<{_TINY}" if value > 0 else f">-{_TINY}"
    return f"{value:,.0f}" if abs(value) >= 10 ** (digits - 1) else f"{value:.{digits}g}"


def percent(part: float) -> str:
    """As in 12%. What is not quite none or all does not read as 0% or 100%."""
    if 0 < abs(part) < 0.005:
        return "<1%" if part > 0 else ">-1%"
    return ">99%" if 0.995 <= part < 1 else f"{part:.0%}"


def short_date(day: date) -> str:
    return f"{day.day} {day:%b %Y}"
