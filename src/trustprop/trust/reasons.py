"""The answers behind a score, each in a sentence."""

from typing import Any

import polars as pl

from trustprop.base.errors import quoted
from trustprop.base.notes import counted, listed, note
from trustprop.model.acts import KINDS, MERGE, REPLY
from trustprop.model.dataset import Dataset
from trustprop.model.records import CONTRIBUTION, MERGING, REVIEW
from trustprop.model.venues import by_venue
from trustprop.ranking.method import Method, Query, parts_from
from trustprop.ranking.network import Network
from trustprop.ranking.subject import CLOSE, Subject
from trustprop.trust.code.paths import Paths
from trustprop.trust.ledger import Ledger
from trustprop.trust.standing import established_in, own_ledger

_NEARLY_ALL = 0.95
_ENOUGH_THREADS = 3
_WORDING = {REVIEW: "Reviewed", MERGING: "Merged", CONTRIBUTION: "Wrote"}


def answer_parts(
    network: Network, book: Ledger, answers: pl.DataFrame, subject: Subject
) -> pl.DataFrame:
    """One person's answers, with the asker as the giver, or whoever merged their change."""
    told, kinds, details = what_happened(network.dataset, book, answers), [], []
    for sentence, row in zip(told, answers.iter_rows(named=True), strict=True):
        kind = "pull request" if row["is_contribution"] else "answer"
        if isinstance(subject, Paths):
            kinds.append("change" if row["is_contribution"] else "review")
        else:
            kinds.append(kind if row["is_close"] else f"related {kind}")
        fit = _fit(network, subject, row)
        details.append(" ".join(filter(None, (sentence, fit, _discount(row)))))
    rows = answers.with_columns(
        kind=pl.Series(kinds, dtype=pl.String), told=pl.Series(details, dtype=pl.String)
    )
    mergers = book.acts.filter(kind=MERGE).group_by("record").agg(merger=pl.min("giver"))
    rows = rows.join(mergers.collect(), "record", "left", maintain_order="left")
    rows = rows.with_columns(asker=pl.coalesce("merger", "asker"))
    return parts_from(rows, part="kind", giver="asker", detail="told", closeness="closeness")


def what_happened(dataset: Dataset, book: Ledger, answers: pl.DataFrame) -> list[str]:
    """A sentence for each answer, such as: Answered "How long does a stout keep?" in 2019:
    12 votes, accepted by Ada."""
    acts = book.acts.filter(
        pl.col("kind") != REPLY, pl.col("record").is_in(answers["record"].implode())
    ).collect()
    acts = acts.with_columns(name=dataset.persons["name"].gather(acts["giver"]))
    received: dict[int, list[str]] = {}
    for record, kind, names in (
        acts.sort("kind", "name").group_by("record", "kind", maintain_order=True).agg("name").rows()
    ):
        received.setdefault(record, []).append(KINDS[kind].sentence.format(listed(names)))
    sentences, with_merger = [], set(acts.filter(kind=MERGE)["record"])
    titles = dataset.recorded("title", answers["thread"])
    kinds = dataset.recorded("kind", answers["record"])
    columns = ("record", "created", "score", "accepted", "is_change", "is_claimed")
    for title, kind, *row in answers.select(titles, kinds, *columns).rows():
        record, created, score, is_accepted, is_change, is_claimed = row
        facts = [f"{score:,.0f} vote" + ("" if abs(score) == 1 else "s")] if score else []
        facts += received.get(record, [])
        if is_claimed:
            facts.append("credited in the commit")
        elif kind == CONTRIBUTION and record not in with_merger:
            facts.append("merged")
        elif is_accepted and record not in received:
            facts.append("accepted")
        did, untitled = ("Reviewed", "a change") if is_change else ("Answered", "a question")
        did = "Co-wrote" if is_claimed and kind == CONTRIBUTION else _WORDING.get(kind, did)
        question = f"“{title}”" if title else untitled
        when = f" in {created.year}" if created else ""
        sentences.append(f"{did} {question}{when}" + (f": {', '.join(facts)}." if facts else "."))
    return sentences


def _fit(network: Network, subject: Subject, answer: dict[str, Any]) -> str | None:
    """A typed subject gets no verdict, since the quotation lets the reader judge."""
    if not answer["closeness"]:
        return "It is only related, by its words."
    if not answer["is_close"] and isinstance(subject, Paths):
        return "It changes many files at once, or only generated ones."
    if not answer["is_close"]:
        return "It only touches on the subject."
    if subject.topic(network) is None or network.labels.are_own:
        return None
    return f"{'Guessed to be in' if network.labels.are_discovered else 'In'} {subject.name}."


def _discount(answer: dict[str, Any]) -> str | None:
    if answer["is_routine"]:
        return "It only reformats, moves or generates files, so it counts little."
    if answer["substance"] < _NEARLY_ALL and not answer["is_claimed"]:
        why = "repeats an earlier post" if answer["is_copy"] else "is short"
        return f"It {why}, so it counts for less."
    causes = {
        "heeded": "their replies are seldom voted for, thanked for or taken up",
        "varied": "many of their answers are for this asker",
        "backing": "few trusted people have dealt with them"
        + ("" if answer["is_contribution"] else " or the asker"),
    }
    part, cause = min((answer[name], cause) for name, cause in causes.items())
    return f"It counts {part:.0%}, since {cause}." if part < _NEARLY_ALL else None


def thin_evidence(answers: pl.DataFrame, subject: Subject, is_active: bool) -> str | None:
    """A sentence that says so, if these answers are too few to call anyone an expert."""
    close, name = answers.filter("is_close", "is_work"), quoted(subject.name)
    if close.is_empty():
        return f"The evidence is thin: no answer is clearly on {name}, so these are only related."
    if is_active and not close["is_fresh"].any():
        return f"The evidence is thin: nobody who is still around has answered on {name} lately."
    if (threads := close["thread"].n_unique()) < _ENOUGH_THREADS:
        where = counted(threads, "thread")
        return f"The evidence is thin: answers that are clearly on {name} are in only {where}."
    if close["author"].is_unique().all():
        return f"The evidence is thin: nobody has more than one answer that is clearly on {name}."
    return None


def unbacked_answer(
    network: Network, book: Ledger, earned: pl.DataFrame, subject: Subject
) -> str | None:
    """A sentence on an approved answer that earns nothing, if no counted one is closer."""
    if (answers := book.unbacked).is_empty():
        return None
    closeness = subject.match(network).closeness
    answers = answers.with_columns(closeness=closeness[answers["post"]]).filter(
        pl.col("closeness") >= earned["closeness"].to_numpy().max(initial=CLOSE)
    )
    best = answers.top_k(1, by=["closeness", "worth", "record"])
    if not (title := network.dataset.recorded("title", best["thread"]).first()):
        return None
    name = network.dataset.persons["name"][best["author"][0]]
    return f"{name} answered “{title!s}”, but no trusted person stands behind that answer."


def tell_standing(method: Method, query: Query, answers: pl.DataFrame, is_active: bool) -> None:
    """Emit notes on why one person's answers count as much as they do, in each venue."""
    dataset, person = method.network.dataset, answers["author"][0]
    name, is_named = dataset.persons["name"][person], query.seeds is not None
    seeds = method.seeds(query)
    if answers["behind"][0] < 1:
        lack = "substantial answer" + " that is clearly on the subject" * bool(query.subject.name)
        lately = " lately, or has gone quiet" * is_active
        note(f"{name} has given no {lack}{lately}, so they come after the leaders.")
    for venue, theirs in by_venue(answers).items():
        where = dataset.where(venue)
        if (present := theirs["presence"][0]) < _NEARLY_ALL:
            note(
                f"For how little {name} has answered{where} lately, their answers count"
                f" {present:.1%}."
            )
        if (allowed := theirs["allowed"][0]) < _NEARLY_ALL:
            note(
                f"{name}'s score{where} is limited to {allowed:.0%} of what their answers would"
                " earn, until more trusted people have dealt with them."
            )
        if seeds[person] and (
            why := "you named them" if is_named else _why_chosen(method, person, venue)
        ):
            so = ", so their answers need no other backing" if seeds[person] == seeds.max() else ""
            note(f"{name} is a starting point of trust{where}{so}: {why}.")


def _why_chosen(method: Method, person: int, venue: int) -> str | None:
    """Why this person is a seed in the venue, or None if they are a seed only in other venues."""
    theirs = established_in(method.network, method.seed_count).filter(person=person)
    if method.seeds_by or theirs.is_empty():
        return "they are among the most central people in the community"
    if not (found := next(theirs.filter(venue=venue).iter_rows(named=True), None)):
        return None
    if found["founder"]:
        givers = int(found["merit"])
        useful = f", and {givers} different people found their early answers useful"
        return "they were among the community's first helpers" + useful * (givers > 1)
    answers = own_ledger(method.network).answers
    by_then = answers.filter(pl.col("period") <= found["period"], venue=venue)
    year = by_then.select(pl.col("created").dt.year().max()).item()
    why = "established members and those whom they had helped kept finding their answers useful"
    return f"by {year}, {why}" if year else why
