"""Who knows this subject? With no subject: whom should I trust at all?"""

from dataclasses import replace
from functools import partial
from typing import Any

import polars as pl

import trustprop
from trustprop import Community
from trustprop.base.notes import Caveat, counted, tell
from trustprop.jobs.code_map import repositories
from trustprop.web.blocks import Field, Form, Page, Section, Table
from trustprop.web.figures import circle
from trustprop.web.view import View, address
from trustprop.web.wording import METHODS

_DRAWN = 10  # with more, the arrows hide each other
_NAMED = 3  # in the opening sentence
_LEAST_RATINGS = 3
_IS_BADLY_RATED = pl.col("band").is_in(["distrusted", "rated low"])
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
    leaders, caveats, alone = result.value, [], trusts_nobody(community, view)
    for each in () if alone else result.notes:
        if isinstance(each, Caveat):
            caveats.append(each.fact)
        else:
            tell(each)
    assert leaders.table
    rows = leaders.table.rows.filter(pl.col("score") > 0)
    sections = [leaders, *worst(community, view)]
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
    lead = alone or " ".join(caveats) or _lead(community, view, rows)
    if view.path and repositories(community):
        more = "Who should review a change there?", address("route", path=view.path)
        sections[sections.index(leaders)] = replace(leaders, more=more)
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
    rows = ranked(community, view)
    if "band" in rows:  # those have a list of their own
        rows = rows.filter(~_IS_BADLY_RATED)
    table = Table("ranking", rows, _COLUMNS, 10, added, empty)
    return Section("The experts" if view.subject else "The most trusted", note, table)


def most_distrusted(community: Community, view: View) -> list[Section]:
    if not community.scale or view.subject:
        return []
    rows = trustprop.run(ranked, community, view).value.filter(_IS_BADLY_RATED).reverse()
    note = "Trusted members' warnings outweigh their praise, or their latest ratings are bad."
    if community.is_dated:
        note += " Recent warnings can outweigh a long good record."
    table = Table("distrusted", rows, ("name", "band", "ratings", "mean_rating"), 10)
    title = "The most distrusted" if community.scale[0] < 0 else "The worst rated"
    return [Section(title, f"{note} The worst come first.", table)] if rows.height else []


def worst(community: Community, view: View) -> list[Section]:
    """`most_distrusted`; or if every rating is praise, so that nobody is, the lowest means."""
    if (found := most_distrusted(community, view)) or not community.scale or view.subject:
        return found
    if community.scale[0] < 0 or view.viewer:
        return []
    rows = trustprop.run(trustprop.rank, community, top=0).value
    mean = community.dataset.ratings["rating"].drop_nulls().to_numpy().mean()
    rows = rows.filter(pl.col("ratings") >= _LEAST_RATINGS, pl.col("mean_rating") < mean)
    rows = rows.sort("mean_rating", -pl.col("ratings"), maintain_order=True)
    note = (
        f"Those with {_LEAST_RATINGS} ratings or more whose mean is below everyone's, the lowest"
        " first. Their low ratings take nothing from their score."
    )
    table = Table("distrusted", rows, ("name", "ratings", "mean_rating"), 10)
    return [Section("The worst rated", note, table)] if rows.height else []


def trusts_nobody(community: Community, view: View) -> str:
    """A sentence, if the view is that of a member from whom no trust reaches anyone else."""
    if not view.viewer:
        return ""
    person, name = community.person(view.viewer)
    reached = trustprop.run(trustprop.rank, community, from_=person, top=2).value
    if reached.filter(pl.col("person") != person).height:
        return ""
    return f"Nothing in the data shows that {name} trusts anyone, so their view ranks nobody."


def is_repository(community: Community) -> bool:
    return community.dataset.has_tracker(community.dataset.posts)


def _with_best(community: Community, view: View, rows: pl.DataFrame) -> pl.DataFrame:
    people, viewer = rows["person"].to_list(), view.viewer or None
    best = trustprop.best_answers(
        community, people, from_=viewer, active=view.active, **view.on_subject
    )
    best = best.group_by("person").agg(best=pl.struct("title", "link"))
    return rows.join(best, "person", "left", maintain_order="left")


def _lead(community: Community, view: View, rows: pl.DataFrame) -> str:
    if view.viewer:  # trust starts from them, so their own place says nothing
        rows = rows.filter(pl.col("person") != community.person(view.viewer)[0])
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
