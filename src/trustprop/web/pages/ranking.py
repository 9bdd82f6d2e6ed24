"""Who knows this subject? With no subject: whom should I trust at all?"""

from dataclasses import replace
from functools import partial
from typing import Any

import polars as pl

import trustprop
from trustprop import Community
from trustprop.base.notes import Caveat, counted, tell
from trustprop.web.blocks import Field, Form, Page, Section, Table
from trustprop.web.figures import circle
from trustprop.web.view import View
from trustprop.web.wording import METHODS

_DRAWN = 10  # with more, the arrows hide each other
_NAMED = 3  # in the opening sentence
_COLUMNS = (
    *("place", "name", "band", "score", "answers", "quality", "last_active", "around"),
    *("ratings", "mean_rating", "best"),
)


def ranking_page(community: Community, view: View) -> Page:
    title, size = view.subject or "Everyone", ""
    if view.topic:
        title, posts, words = trustprop.topics(community, topic=view.topic, words=5).row(0)[:3]
        is_guessed = community.network.labels.are_discovered
        size = " The topic is guessed from the words, and has" if is_guessed else " The topic has"
        size += f" {counted(posts, 'post')}"
        size += f", with words such as {', '.join(words.split())}." if words else "."
        view = replace(view, topic=title)
    result = trustprop.run(most_trusted, community, view)
    leaders, caveats = result.value, []
    for each in result.notes:
        if isinstance(each, Caveat):
            caveats.append(each.text)
        else:
            tell(each)
    assert leaders.table
    rows = leaders.table.rows.filter(pl.col("score") > 0)
    sections = [leaders, *most_distrusted(community, view, leaders.table.rows)]
    sections += _graph(community, view, rows)
    methods = dict(METHODS[name] for name in _methods(view))
    is_usual = not (view.as_of or view.viewer or view.method)
    note = "Look back to a date, see it through one member's eyes, or use a method of the papers."
    form = options_form(community, view)
    advanced = Section("Advanced", note, form=form, terms=methods, is_folded=is_usual)
    sections.insert(len(sections) if is_usual else 0, advanced)
    switch = {}
    if community.is_dated and not view.method:
        overall = "Knows most" if community.dataset.answers.height else "Most trusted"
        other = replace(view, active=not view.active).ranking_address()
        switch = {overall: other if view.active else "", "Active now": "" if view.active else other}
    lead = " ".join(caveats) or _lead(view, rows)
    return Page(title, lead + size, sections, view.stated(community), switch)


def ranked(community: Community, view: View) -> pl.DataFrame:
    """Everyone who has a score, with their `place`. The distrusted rank below those with none."""
    job: Any = trustprop.experts if view.subject else trustprop.rank
    rows = job(community, top=max(community.dataset.persons.height, 1), **view.options)
    rows = rows.drop("topic", "distinctive", strict=False)
    if community.dataset.posts["created"].count():
        rows = rows.join(trustprop.around(community), "person", "left", maintain_order="left")
    place = pl.col("score").round_sig_figs(12).rank("min", descending=True).cast(pl.Int64)
    place += (pl.col("score") < 0).cast(pl.Int64) * (community.dataset.persons.height - rows.height)
    return rows.select(place.alias("place"), pl.all())


def most_trusted(community: Community, view: View) -> Section:
    added = partial(_with_best, community, view) if community.dataset.answers.height else None
    if view.method:
        note = METHODS[view.method][1]
    elif added:
        note = "An answer counts more if it was well received and trusted members stand behind it."
        if view.active:
            note += " Those who answered lately count most."
        else:
            note += " Old answers count in full."
        if view.subject:
            note += " Related threads count too, so someone can be listed with 0 answers."
        note += " Each person's best answers stand under their name."
    else:
        note = "Praise counts as far as its giver is trusted."
        if community.is_dated:
            note += " It fades with time, and recent warnings take it away."
    empty = "No trust reaches anyone here."
    table = Table("ranking", ranked(community, view), _COLUMNS, 10, added, empty)
    return Section("The experts" if view.subject else "The most trusted", note, table)


def most_distrusted(
    community: Community, view: View, rows: pl.DataFrame | None = None
) -> list[Section]:
    if not community.scale:
        return []
    rows = (ranked(community, view) if rows is None else rows).filter(pl.col("score") < 0).reverse()
    note = "Trusted members' warnings outweigh their praise. The worst come first."
    if community.is_dated:
        note += " Recent warnings can outweigh a long good record."
    table = Table("distrusted", rows, ("name", "ratings", "mean_rating"), 10)
    return [Section("The most distrusted", note, table)] if rows.height else []


def _with_best(community: Community, view: View, rows: pl.DataFrame) -> pl.DataFrame:
    people, viewer = rows["person"].to_list(), view.viewer or None
    best = trustprop.best_answers(
        community, people, from_=viewer, active=view.active, **view.on_subject
    )
    best = best.group_by("person").agg(best=pl.struct("title", "link"))
    return rows.join(best, "person", "left", maintain_order="left")


def _lead(view: View, rows: pl.DataFrame) -> str:
    if rows.is_empty():
        return "Nobody here has earned trust" + (" on this subject." if view.subject else ".")
    first, *others = rows["name"].head(_NAMED)
    about = f"“{view.about}”" if view.about else view.subject
    is_quiet = "around" in rows and not rows["around"][0]
    if view.active and is_quiet:
        lead = f"{first} was the most active" + (f" on {about}" if about else "")
    elif view.active:
        lead = f"{first} is the best person to ask" + (f" about {about} now" if about else " now")
    else:
        lead = f"{first} knows most about {about}" if about else f"{first} is the most trusted"
    lead += f", ahead of {' and '.join(others)}." if others else "."
    if is_quiet:
        present = next(iter(rows.filter("around")["name"]), None)
        lead += f" But {first} has gone quiet"
        lead += f"; {present} is still around." if present else "."
    return lead


def _graph(community: Community, view: View, rows: pl.DataFrame) -> list[Section]:
    drawn = rows.head(_DRAWN)
    edges = trustprop.connections(community, drawn["person"].to_list(), **view.on_subject)
    if edges.is_empty():
        return []
    if not community.scale:
        note = "An arrow runs from someone who asked to someone who answered them"
        note += ", on this subject." if view.subject else "."
        sentence = "{taker} answered {weight:g} of {giver}'s questions"
    elif community.dataset.answers.is_empty():
        note = "An arrow runs from a rater to the person rated. A dashed one is negative."
        sentence = "{giver} rated {taker} at {weight:g}"
    else:
        note = "An arrow runs from someone to a person who answered them, or whom they rated."
        sentence = "From {giver} to {taker}: {weight:g}"
    figure = circle(drawn, edges, sentence, view)
    return [Section("Among the leaders", f"{note} A larger dot is a higher score.", figure=figure)]


def _methods(view: View) -> list[str]:
    return (
        ["vouched"] if view.about or view.path else list(trustprop.method_names(bool(view.topic)))
    )


def options_form(community: Community, view: View) -> Form:
    fields = [Field("as_of", "As of", view.as_of, "date")] if community.is_dated else []
    methods = {name: METHODS[name][0] for name in _methods(view)}
    fields.append(Field("from", "In whose view", view.viewer, "person"))
    fields.append(Field("method", "Method", view.method, choices=methods))
    kept = {"name": view.topic, "about": view.about, "path": view.path}
    kept["active"] = view.query["active"]
    fields += [Field(name, "", value, "hidden") for name, value in kept.items() if value]
    return Form("topic" if view.subject else "rank", "Show", fields)
