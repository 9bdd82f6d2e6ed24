"""Who knows this subject? With no subject: whom should I trust at all?"""

import re
from dataclasses import replace

import polars as pl

import trustprop
from trustprop import Community
from trustprop.base.notes import Caveat, counted, tell
from trustprop.jobs.code_map import repositories
from trustprop.web.blocks import Field, Form, Page, Section
from trustprop.web.figures import circle
from trustprop.web.pages.lists import most_trusted, trusts_nobody, worst
from trustprop.web.view import View, address
from trustprop.web.wording import METHODS

_DRAWN = 10  # with more, the arrows hide each other
_NAMED = 3  # in the opening sentence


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
        overall = "Knows most" if community.dataset.answer_count else "Most trusted"
        other = replace(view, active=not view.active).ranking_address()
        switch = {overall: other if view.active else "", "Active now": "" if view.active else other}
    lead = alone or " ".join(caveats) or _lead(community, view, rows)
    if view.path and repositories(community) and not re.search(r"[*?\[\n]", view.path):
        more = "Its place on the map", address("code", as_of=view.as_of, path=view.path)
        sections[sections.index(leaders)] = replace(leaders, more=more)
    return Page(title, lead + size, sections, view.stated(community), switch)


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
    elif not community.dataset.answer_count:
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
