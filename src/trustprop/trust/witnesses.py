"""How much of someone's work trusted people have seen, as an h-index.

A seed witnesses the answers in each thread where they take part. They also witness one
answer by each person to each asker whom they have helped. Someone has h witnessed answers if h of
theirs have a witness who has at least h too. Founders, and seeds whom the user names, have any
number. So whatever a group stages among its members, they get no more than real people gave it.
"""

import numpy as np
import polars as pl

from trustprop.base.arrays import NOBODY, Flags, Floats, Ints, maxima, starts_of, sums
from trustprop.trust.evidence import Evidence

WELL_KNOWN = 16
"""With more witnessed answers than this, h counts as h² / 16, and soon limits nothing."""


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

    asker = answers["asker"].to_numpy()[is_work]
    pair = (author.astype(np.int64) << 32) + asker
    by_pair = np.argsort(pair, kind="stable")
    _, starts, group = np.unique(pair[by_pair], return_index=True, return_inverse=True)
    is_help = is_seed[author] & (asker != NOBODY)

    found, before = np.where(is_outright, np.inf, 0), None
    threads = int(max(thread.max(initial=0), where.max(initial=0))) + 1
    while before is None or (found > before)[is_seed].any():
        level = np.where(is_seen[is_work], np.inf, maxima(where, found[seed], threads)[thread])
        # The last cell stands for an unknown asker, and stays 0.
        of_asker = maxima(asker[is_help], found[author[is_help]], len(found) + 1)
        tied = np.flatnonzero(level[by_pair] == maxima(group, level[by_pair], 0)[group])
        best = by_pair[tied[np.searchsorted(tied, starts)]]  # the first of each pair's best
        level[best] = np.maximum(level[best], of_asker[asker[best]])
        before, found = found, np.maximum(found, _h_index(author, level, len(found)))
    return found * np.maximum(found / WELL_KNOWN, 1)


def _h_index(group: Ints, values: Floats, groups: int) -> Floats:
    """For each group, the largest h such that h of its values are at least h."""
    # One sort serves all groups: by group, and within it by falling value.
    most = len(values)
    lacking = most - np.minimum(values, most).astype(np.int64)
    group, lacking = np.divmod(np.sort(group.astype(np.int64) * (most + 1) + lacking), most + 1)
    place = 1 + np.arange(len(group)) - starts_of(np.bincount(group))[group]
    return sums(group, most - lacking >= place, groups)
