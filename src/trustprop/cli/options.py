"""The options that commands share. Each is passed to the API under its own name."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


def option(kind: Any, metavar: str, text: str, *flags: str) -> Any:
    """An option that is None unless given, so that the API's default applies."""
    return Annotated[kind | None, typer.Option(*flags, metavar=metavar, help=text)]


Sources = Annotated[
    list[Path],
    typer.Argument(metavar="SOURCE...", help="Files, folders or archives, or one store."),
]

OUTPUT = {"format": option(Format, "table|csv|json", "How to print results. Default table.")}

TOP = {"top": option(int, "N", "Rows in each ranking. 0 lists everyone, with scores of 0 too.")}

TOPIC = {"topic": option(list[str], "TOPIC", "A tag or site. Repeatable.")}

ONE_TOPIC = {"topic": option(str, "TOPIC", "A tag or site.")}

ABOUT = {"about": option(str, "TEXT", "A subject in your own words, in place of --topic.")}

ACTIVE = {"active": option(bool, "", "Weigh in who is still around.", "--active")}

METHOD = {
    "method": option(
        str,
        "NAME",
        "vouched (the default), trustrank or appleseed; on a topic also ts-trustrank,"
        " ts-appleseed or topic-trustrank.",
    )
}

MODEL = {
    "model": option(
        str, "NAME", "learned (the default), mean, global, rater, effects, lin, sp-avg or lmer."
    )
}

TRUST = {
    "from_": option(
        list[str], "PERSON", "Trust starts here: an id or a name. Repeatable.", "--from"
    ),
    "pretrust": option(Path, "FILE", "Seeds: a table of person, weight and optionally topic."),
    "half_life": option(float, "DAYS", "How fast evidence fades."),
    "damping": option(float, "X", "Default 0.85 for TrustRank and 0.95 for Appleseed."),
    "coverage_power": option(float, "Q", "Default 9 for ts-trustrank and 6 for ts-appleseed."),
    "dead_ends": option(str, "seeds|uniform", "Where TrustRank's dead ends lead. Default seeds."),
    "seeds_by": option(str, "pagerank|inverse-pagerank", "Choose seeds as the papers do."),
    "seed_count": option(int, "N", "How many seeds to choose."),
}

DATA = {
    "as_of": option(str, "DATE", "Use only what came before this date, as 2021-03-04."),
    "topic_by": option(str, "tag|site", "What labels a post. Default tag, where there are tags."),
    "documents": option(str, "post|person", "One document for Labeled LDA. Default post."),
    "min_posts": option(int, "N", "Keep only people with at least N posts in some topic."),
    "exclude": option(list[str], "PERSON", "Leave this person out. Repeatable."),
    "exclude_file": option(Path, "FILE", "People to leave out, one to a line."),
    "keep_word": option(list[str], "WORD", "An excluded name that is a subject, and so stays."),
    "erase_word": option(
        list[str], "WORD", "A name to erase from others' posts, even if a subject."
    ),
    "shares": option(Path, "FILE", "Your own topic shares: a table of person, topic, share."),
    "people": option(Path, "FILE", "Attributes for predict: a table of person and any columns."),
    "same_person": option(Path, "FILE", "Accounts that are one person: a table of person, alias."),
    "topic_names": option(Path, "FILE", "Names for numbered topics: a table of topic, name."),
    "levels": option(str, "NAME=X,...", "Numbers for named ratings."),
    "unknown": option(str, "VALUE", 'The rating that means "I can\'t tell".'),
    "neutral": option(
        float, "X", "Ratings below X count against a person. 0 if all are praise. Default a guess."
    ),
    "seed": option(int, "N", "The random seed. Default 0."),
    "columns": option(
        str, "OURS=YOURS,...", "What your headings mean; or our names, in your columns' order."
    ),
    "date_order": option(str, "dmy|mdy", "How to read 03/04/2021."),
    "encoding": option(str, "NAME", "A table's encoding, if not UTF-8, UTF-16 or Windows-1252."),
    "absent": option(
        str, "keep|remove", "Keep all that newer files lack, or remove it even if in doubt."
    ),
}

THREADS = {"threads": option(int, "N", "Threads for every library. Default the cores at hand.")}
