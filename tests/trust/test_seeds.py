"""Who becomes a starting point of trust."""

from collections import Counter
from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest

import trustprop
from trustprop.trust.evidence import PERIODS
from trustprop.trust.seeds import established
from trustprop.trust.standing import evidence_of

COLUMNS = ["id", "parent", "author", "created", "accepted", "score"]


def posts_of(threads):
    """From (week, asker, answerer, whether accepted, score)."""
    rows = []
    for n, (week, asker, answerer, accepted, score) in enumerate(threads):
        time = datetime(2020, 1, 2) + timedelta(weeks=week)
        rows += [
            (f"q{n}", None, asker, time, False, 0),
            (f"a{n}", f"q{n}", answerer, time, accepted, score),
        ]
    return pl.DataFrame(rows, COLUMNS, orient="row")


def drifting(seed):
    """Eighty weeks in which the helpers slowly give way to new ones."""
    random = np.random.default_rng(seed)
    weeks = np.repeat(np.arange(80), 8).tolist()
    helpers = [f"p{week // 4 + random.geometric(0.3)}" for week in weeks]
    askers = [f"p{week // 4 + random.integers(-5, 25)}" for week in weeks]
    accepted, scores = random.random(len(weeks)) < 0.6, random.integers(-1, 4, len(weeks))
    return posts_of(zip(weeks, askers, helpers, accepted.tolist(), scores.tolist(), strict=True))


def slow_seeds(evidence, founders):
    """Each seed's period, and the rule that chose them. The founding is the first two periods."""
    answers = [each for each in evidence.answers.to_dicts() if each["worth"] > 0]
    acts = evidence.acts.to_dicts()

    def recognised(*periods):
        chosen = [act for act in acts if act["kind"] != "reply" and act["period"] in periods]
        return Counter((act["giver"], act["taker"]) for act in chosen)

    early = [each for each in answers if each["period"] < 2]
    givers = Counter(taker for _, taker in recognised(0, 1))
    chosen = Counter()
    for each in early:
        chosen[each["author"]] += each["heeded"] * each["is_chosen"]
    order = sorted((p for p in chosen if chosen[p] >= 1), key=lambda p: (-givers[p], -chosen[p], p))
    seeds = dict.fromkeys(order[:founders], (0, "founder"))
    voiced = Counter()
    for period in range(PERIODS):
        replies = [act for act in acts if act["kind"] == "reply" and act["period"] == period]
        helped = {(act["taker"], act["thread"]) for act in replies if act["giver"] in seeds}
        pairs, merit = recognised(period), Counter()
        for (giver, taker), count in pairs.items():
            has = sum(asker == giver for asker, _ in helped)
            gives = sum(n for (who, _), n in pairs.items() if who == giver)
            voiced[giver, taker] += count * (1 if giver in seeds else min(has / gives, 1))
        for (_, taker), voice in voiced.items():
            merit[taker] += min(voice, 1)
        so_far = Counter(taker for _, taker in recognised(*range(period + 1)))
        known = [p for p in so_far if so_far[p] >= 6 and p not in seeds]
        seeds |= {p: (period, "merit") for p in known if round(merit[p], 9) >= 5}
        givers = Counter(taker for _, taker in pairs)
        working = Counter(each["author"] for each in answers if each["period"] == period)
        vacancies = (5 - sum(working[person] >= 3 for person in seeds)) * (period < PERIODS - 1)
        heirs = [p for p in known if p not in seeds and merit[p] > 0 and givers[p]]
        for person in sorted(heirs, key=lambda p: (-givers[p], p))[: max(vacancies, 0)]:
            seeds[person] = (period, "heir")
    return seeds


def test_the_seeds_equal_a_loop_over_their_rules():
    rules = set()
    for seed, founders in enumerate([1, 1, 2, 3, 5, 8]):
        evidence = evidence_of(trustprop.load(drifting(seed)).network)
        found, expected = established(evidence, founders), slow_seeds(evidence, founders)
        assert dict(found["person", "period"].rows()) == {
            person: period for person, (period, _) in expected.items()
        }
        rules |= {rule for _, rule in expected.values()}
    assert rules == {"founder", "merit", "heir"}


def with_latecomer(asker):
    """Six founders answer for 80 weeks. In the last 20, `late` answers too, and is accepted."""
    threads = [
        (week, f"asker{week}.{n}", f"founder{n}", True, 1) for week in range(80) for n in range(6)
    ]
    threads += [(week, asker(week), "late", True, 1) for week in range(60, 80)]
    return trustprop.load(posts_of(threads))


def test_a_late_honest_helper_counts_in_full():
    site = with_latecomer(lambda week: f"asker{week}.0")
    assert "late" in trustprop.seeds(site)["person"]
    each = trustprop.rank(site).select("person", pl.col("score") / pl.col("answers"))
    assert each.height == 7
    assert each["score"].to_list() == pytest.approx([each["score"][0]] * 7)
    notes = trustprop.run(trustprop.explain, site, "late").notes
    assert any("late is a starting point of trust" in n.text and "2021" in n.text for n in notes)


@pytest.mark.parametrize("asker", ["puppet{}", "puppet"])
def test_the_same_record_among_puppets_counts_for_nothing(asker):
    assert "late" not in trustprop.rank(with_latecomer(asker.format))["person"]


def test_later_activity_makes_no_founder():
    early = [(0, "asker0.0", "sleeper", False, 0)]
    early += [(w, f"asker{w}.{n}", f"p{n}", True, 1) for w in range(80) for n in range(20)]
    late = [(week, f"puppet{n}", "sleeper", True, 9) for week in range(68, 80) for n in range(30)]
    assert set(trustprop.seeds(posts_of(early + late))["person"]) == {f"p{n}" for n in range(20)}
