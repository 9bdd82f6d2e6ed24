"""How much of someone's work trusted people have seen, as an h-index.

Someone has h witnessed answers if h of their answers are in threads where a seed took part who has
at least h too. Founders, and seeds whom the user names, have any number. So whatever a group stages
among its members, none of them gets more than one of them has with real people.
"""

import numpy as np
import polars as pl

from trustprop.base.arrays import NOBODY, Flags, Floats, Ints, sums
from trustprop.trust.evidence import Evidence


def witnessed(evidence: Evidence, is_seed: Flags, is_outright: Flags, is_seen: Flags) -> Floats:
    """Each person's number in one venue. `is_seen` marks answers that need no other witness."""
    answers, is_work = evidence.answers, evidence.answers["is_work"].to_numpy()
    thread, author = (answers[name].to_numpy()[is_work] for name in ("thread", "author"))
    present = pl.concat(
        [
            answers.select("thread", person="author").filter(is_work),
            answers.select("thread", person="asker").filter(pl.col("person") != NOBODY),
            evidence.acts.select("thread", person="giver").drop_nulls(),
        ]
    )
    present = present.filter(is_seed[present["person"]]).unique()
    where, seed = present["thread"].to_numpy(), present["person"].to_numpy()

    found, before = np.where(is_outright, np.inf, 0), None
    while before is None or (found > before)[is_seed].any():
        of_thread = np.zeros(int(max(thread.max(initial=0), where.max(initial=0))) + 1)
        np.maximum.at(of_thread, where, found[seed])
        level = np.where(is_seen[is_work], np.inf, of_thread[thread])
        before, found = found, np.maximum(found, _h_index(author, level, len(found)))
    return found


def _h_index(group: Ints, values: Floats, groups: int) -> Floats:
    """For each group, the largest h such that h of its values are at least h."""
    group, values = group[values > 0], values[values > 0]
    order = np.lexsort((-values, group))
    group, values = group[order], values[order]
    place = 1 + np.arange(len(group)) - np.searchsorted(group, group)
    return sums(group, values >= place, groups)
