"""A person's record and vouches, in words."""

from collections.abc import Mapping, Sequence
from typing import Any

from trustprop.attention.vetting.vouches import LISTED, denounced_givers, vouches
from trustprop.base.notes import counted, joined, spelt_date
from trustprop.model.acts import APPROVAL, MERGE
from trustprop.ranking.network import Network

_NO_FAULT = "Having no record is no fault: everyone starts that way. Judge the work itself."
_MOST_NAMED = 5

Row = Mapping[str, Any]


def summary(facts: Row) -> list[str]:
    """The `facts` that `vet` returns, in sentences."""
    name, is_on_team, backed = facts["name"], facts["is_on_team"], facts["backing"]
    told = [f"{name} is on the team."] if is_on_team else []
    told += [_of_record(name, row) for row in facts["sources"]]
    if not facts["sources"]:
        told.append(f"{name} has no posts in this data.")
    has_helped = facts["merged"] or facts["reviews"] or facts["answers"]
    return [*told, *backed] if is_on_team or has_helped or backed else [*told, _NO_FAULT]


def backing(network: Network, facts: Row, chain: Sequence[Row]) -> list[str]:
    """The sentences on who vouches for them, or speaks against them."""
    person, name = facts["person"], facts["name"]
    theirs = vouches(network).filter(taker=person)
    told = of_vouches(theirs.rows(named=True))
    for giver, lists in denounced_givers(network, person).rows():
        told.append(f"But {giver} is denounced by {joined(lists)}.")
    unknown = facts["merged"] - theirs.filter(kind=MERGE)["times"].sum()
    if unknown > 0 and not facts["is_on_team"]:
        told.append(
            f"For {counted(unknown, 'merged change')}, the data names nobody else as the merger."
        )
    if chain and (len(chain) > 1 or chain[0]["kind"] != LISTED):
        told.append(_of_chain(chain, name))
    return told


def _of_record(name: str, row: Row) -> str:
    states = [f"{row[state]:,} {state}" for state in ("merged", "closed", "open") if row[state]]
    total = row["merged"] + row["closed"] + row["open"]
    parts = [f"{counted(total, 'change')} ({', '.join(states)})"] if total else []
    nouns = {"reviews": "review", "answers": "answer", "questions": "other thread"}
    parts += [counted(row[key], noun) for key, noun in nouns.items() if row[key]]
    where = f"{name} on {row['source']}" if row["source"] else name
    first, last = row["first_seen"], row["last_seen"]
    when = ""
    if first:
        when = f", on {spelt_date(first)}"
    if first != last:
        when = f", from {spelt_date(first)} to {spelt_date(last)}"
    return f"{where}: {joined(parts) if parts else 'only follow-ups'}{when}."


def of_vouches(rows: Sequence[Row]) -> list[str]:
    """What speaks against them comes first."""
    groups: dict[str, list[str]] = {}
    for row in sorted(rows, key=lambda row: not row["is_against"]):
        remark = f"{row['times']:,}" if row["kind"] in (MERGE, APPROVAL) else row["reason"]
        remark = f'"{remark}"' if row["reason"] else remark
        groups.setdefault(_passive(row), []).append(
            row["name"] + (f" ({remark})" if remark else "")
        )
    sentences = []
    for start, names in groups.items():
        more = [f"{len(names) - _MOST_NAMED:,} more"] if len(names) > _MOST_NAMED else []
        sentences.append(f"{start} by {joined([*names[:_MOST_NAMED], *more])}.")
    return sentences


def _passive(row: Row) -> str:
    if row["kind"] == LISTED:
        return "Denounced" if row["is_against"] else "Vouched for"
    if row["kind"] in (MERGE, APPROVAL):
        return f"Changes {'merged' if row['kind'] == MERGE else 'approved'}"
    return "Rated badly" if row["is_against"] else "Rated well"


def _of_chain(steps: Sequence[Row], name: str) -> str:
    verbs = {LISTED: "vouches for", MERGE: "merged work by", APPROVAL: "approved work by"}
    takers = [*(step["name"] for step in steps[1:]), name]
    links = [
        f"{verbs.get(s['kind'], 'thinks well of')} {t}" for s, t in zip(steps, takers, strict=True)
    ]
    first = steps[0]["name"] + ("" if steps[0]["kind"] == LISTED else ", who is on the team,")
    return f"{first} {', who '.join(links)}."
