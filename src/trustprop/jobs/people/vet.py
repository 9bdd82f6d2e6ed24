"""Who is this stranger? Their record, and who has vouched for them."""

import re
from typing import Any, Unpack

from trustprop.attention.vetting.record import record_of, totals_of
from trustprop.attention.vetting.sentences import backing, summary
from trustprop.attention.vetting.vouches import chain, insiders, vouches
from trustprop.base.errors import InputError, NotFoundError
from trustprop.base.notes import note
from trustprop.jobs.job import job
from trustprop.jobs.load import load
from trustprop.jobs.options import DataOptions, Someone, Source

_AROUND_USERNAME = r"(?i)^(https?://(www\.)?github\.com/|github:)?@?|/$"


@job(is_served=True)
def vet(source: Source, person: Someone, **options: Unpack[DataOptions]) -> dict[str, Any]:
    """Facts about one `person`, and no score. A stranger has zeros, and is no error.

    `merged`, `closed` and `open` count their changes, and `questions` their other threads. With
    `reviews`, `answers`, `first_seen` and `last_seen`, they are also given for each of the
    `sources`. `vouched_by` names who merged or approved their changes, rated them well or lists
    them, and `denounced_by` who speaks against them. `chain` names the people from the team or a
    list to them. `summary` says all this in sentences, and `backing` only the part on vouches.
    """
    community = load(source, **options)
    network, typed = community.network, str(person).strip()
    if not (username := re.sub(_AROUND_USERNAME, "", typed)):
        raise InputError("`person=` is empty.")
    number, own_id, name = None, username.lower(), username
    try:
        number = community.find(typed if typed in community.dataset.persons["person"] else username)
        own_id, name = community.dataset.persons.row(number)
    except NotFoundError as error:
        if own_id not in vouches(network)["taker"]:
            note(str(error))
    record, theirs = record_of(network, number), vouches(network).filter(taker=own_id)
    is_on_team = own_id in insiders(network)
    steps = [] if is_on_team else chain(network, own_id)

    def givers(is_against: bool) -> list[str]:
        rows = theirs.filter(is_against=is_against).unique("giver", maintain_order=True)
        return rows["name"].to_list()

    facts = {
        "person": own_id,
        "name": name,
        **totals_of(network, number, record),
        "vouched_by": givers(is_against=False),
        "denounced_by": givers(is_against=True),
        "chain": [*(step["name"] for step in steps), name] if steps else [],
        "is_on_team": is_on_team,
        "sources": record.to_dicts(),
    }
    facts["backing"] = backing(network, facts, steps)
    return facts | {"summary": summary(facts)}
