"""The default ranking of dated ratings."""

from datetime import datetime, timedelta
from math import sqrt

import numpy as np
import polars as pl
import pytest
from samples import scores

import trustprop
from trustprop import Ring
from trustprop.synthetic.rings import SHAPES

START, END = datetime(2020, 1, 1), 1_000
MEMBERS = [f"m{number}" for number in range(30)]


def dated(rows):
    rows = [(*row, START + timedelta(days=int(day))) for *row, day in rows]
    return pl.DataFrame(rows, ["rater", "ratee", "rating", "time"], orient="row")


def market():
    """Members who praise each other over the years, and all of whom praised `star` early on."""
    random = np.random.default_rng(0)
    pairs = [(a, b) for a in MEMBERS for b in MEMBERS if a != b and random.random() < 0.5]
    rows = [(a, b, 1, random.integers(END)) for a, b in pairs]
    rows += [(member, "star", 5, 100 + number) for number, member in enumerate(MEMBERS[10:])]
    return [*rows, ("star", "m0", 1, 100), ("star", "friend", 5, 900)]


DENOUNCING = [(member, "star", -10, 950 + number) for number, member in enumerate(MEMBERS[:6])]


def ranked(rows, **options):
    return scores(trustprop.rank(dated(rows), top=0, **options))


def slow_scores(rows, seeds):
    """The method in loops, for ratings with no silence of over 90 days."""
    people = sorted({person for row in rows for person in row[:2]})
    good = [row for row in rows if row[2] > 0]
    part = {r: r[2] / sum(other[2] for other in good if other[0] == r[0]) for r in good}

    def walk(kept):
        steps = np.zeros((len(people), len(people)))
        for r in good:
            steps[people.index(r[1]), people.index(r[0])] = 0.85 * part[r] * kept[r[0]]
        trust = np.linalg.solve(np.eye(len(people)) - steps, [p in seeds for p in people])
        return dict(zip(people, (trust / trust.sum()).round(14), strict=True))

    def grown(person, ages, half_life, least):
        praise = [1 - 0.5 ** (ages[r] / half_life) for r in flow if r[1] == person]
        return 1 if person in seeds else max([least, *praise])

    kept = dict.fromkeys(people, 1)
    trust = walk(kept)
    heard = [r for r in rows if trust[r[0]]]
    flow = {r: trust[r[0]] * part[r] for r in good if trust[r[0]]}
    first, now = min(r[3] for r in flow), max(r[3] for r in flow)
    age = {r: sum(flow[o] for o in flow if o[3] > r[3]) / sum(flow.values()) for r in flow}
    tenure = {r: min(age[r], (now - r[3]) / (now - first)) for r in flow}
    full = max(t for t in trust.values() if sum(u for u in trust.values() if u >= t) >= 0.98)
    worst = min(r[2] for r in heard)
    standing = {p: min(trust[p] / full, 1) * grown(p, tenure, 1 / 20, 0.001) for p in people}
    blame = {}
    for _ in range(3):
        blamed = {r: sum(blame[o] for o in blame if o[1] == r[0] and o[3] < r[3]) for r in heard}
        voice = {r: standing[r[0]] * (1 if r[0] in seeds else max(1 - blamed[r], 0)) for r in heard}
        fall, debt = {}, {}
        for person in people:
            theirs = [r for r in heard if r[1] == person]
            weight = {
                r: voice[r]
                * 0.5 ** (sum(voice[o] for o in theirs if o[3] > r[3]) / 5)
                * (sqrt(r[2] / worst) if r[2] < 0 else 1)
                for r in theirs
            }
            record, total = sum(voice[r] for r in theirs if r[2] > 0), sum(weight.values())
            blames = {r: 20 * weight[r] / (total + 1 + record / 10) for r in theirs if r[2] < 0}
            loudest, *others = sorted([0, *blames.values()], reverse=True)
            fall[person] = sum(others) + min(loudest, max(2 / (record + 1), 1 / 4))
            debt[person] = full * max(fall[person] - min(total, 1), 0)
            blame |= {r: b * fall[person] / (sum(blames.values()) or 1) for r, b in blames.items()}
    kept = {p: 1 if p in seeds else max(1 - fall[p], 0) for p in people}
    trust = walk(kept)

    halved = {
        r: min(30 * age[r], (now - r[3]) / 30, sum(o[3] > r[3] for o in flow) / 50) for r in flow
    }
    settled = {p: grown(p, halved, 6, max(0.05, 0.5 ** max(halved.values()))) for p in people}
    fresh = {r: 0.5 ** halved[r] * settled[r[0]] * settled[r[1]] for r in flow}
    mean = sum(fresh[r] * flow[r] for r in flow) / sum(flow.values())
    found = {}
    for p in people:
        praise = sum(trust[r[0]] * kept[r[0]] * part[r] * fresh[r] for r in flow if r[1] == p)
        found[p] = 0.85 * (praise / mean * (1 - fall[p]) - debt[p])
    return found


@pytest.mark.parametrize("seed", range(3))
def test_the_scores_equal_a_slow_twins(seed):
    random = np.random.default_rng(seed)
    pairs = [(a, b) for a in MEMBERS for b in MEMBERS if a != b and random.random() < 0.35]
    levels, chances = [-10, -1, 1, 4], [0.03, 0.03, 0.64, 0.3]
    rows = [(*pair, random.choice(levels, p=chances), random.integers(300)) for pair in pairs]
    expected = slow_scores(rows, MEMBERS[:3])
    assert min(expected.values()) < 0
    assert ranked(rows, from_=MEMBERS[:3]) == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("others", [[], market()], ids=["alone", "in a market"])
def test_old_praise_fades(others):
    rows = [*others, ("m0", "old", 1, 300), ("m0", "new", 1, END)]
    found = ranked(rows, from_="m0")
    assert 0 < found["old"] < found["new"]


@pytest.mark.parametrize("options", [{}, {"seeds_by": "pagerank"}])
def test_the_denounced_fall_stop_being_seeds_and_pass_nothing_on(options):
    before, after = (dated(rows) for rows in (market(), market() + DENOUNCING))
    assert "star" in trustprop.seeds(before, **options)["person"]
    assert "star" not in trustprop.seeds(after, **options)["person"]
    before, after = (scores(trustprop.rank(rows, top=0, **options)) for rows in (before, after))
    assert after["star"] < 0 == after["friend"] < before["friend"]


def test_the_denounced_cannot_retaliate():
    assert ranked([*market(), *DENOUNCING, ("star", "m1", -10, 990)]) == pytest.approx(
        ranked(market() + DENOUNCING), rel=0.05
    )


def test_a_cheat_who_retaliates_with_a_friend_does_not_silence_the_accusers():
    accusers = MEMBERS[20:22]
    rows = [*market(), *((member, "star", -10, 950) for member in accusers)]
    rows = [row for row in rows if row[:3] not in [(member, "star", 5) for member in accusers]]
    revenge = [(by, member, -10, 960) for by in ("star", "m5") for member in accusers]
    seeds = MEMBERS[:3]
    assert ranked(rows + revenge, from_=seeds)["star"] < 0


def test_a_later_mob_changes_nothing():
    mob = [(f"troll{number}", "m3", -100, END + number) for number in range(50)]
    before, after = ranked(market() + DENOUNCING), ranked(market() + DENOUNCING + mob)
    assert {person: after[person] for person in before} == pytest.approx(before, rel=1e-9)


@pytest.mark.parametrize("puppets", [0, 30])
def test_one_angry_member_does_not_sink_a_good_one(puppets):
    rows = [*market(), ("m1", "star", -10, END)]
    for number in range(puppets):
        rows += [("m1", f"puppet{number}", 10, END), (f"puppet{number}", "star", -10, END)]
    assert ranked(rows)["star"] > ranked(market())["star"] / 2


def test_a_viewers_own_bad_experience_counts_most():
    rows = [*market(), ("m1", "star", -10, END)]
    assert ranked(rows, from_="m1")["star"] < 0 < ranked(rows, from_="m2")["star"]


@pytest.mark.parametrize("shape", SHAPES[:2])
def test_a_ring_that_comes_last_gains_nothing_by_growing(network, shape):
    community = trustprop.load(network.ratings, unknown=1)

    def share(accounts):
        ring = Ring(accounts, 10 * accounts, shape, drawing=5)
        rows = trustprop.rank(trustprop.plant_ring(community, ring), top=0)
        return rows.filter(pl.col("person").is_in(ring.members.implode()))["score"].sum() / (
            rows["score"].sum()
        )

    assert 0 < share(200) <= min(1.5 * share(20), 0.15)


def test_nothing_after_a_cut_counts_and_nor_does_the_order_of_rows():
    earlier = [row for row in market() if row[3] < 940]
    cut = START + timedelta(days=940)
    assert ranked((market() + DENOUNCING)[::-1], as_of=cut) == ranked(earlier)


def test_an_explanation_leads_with_the_fall_and_adds_up():
    rows = market() + DENOUNCING
    parts = trustprop.explain(dated(rows), "star", top=3)
    assert parts["detail"][0] == "Their last 6 ratings, since August 2022, were all negative."
    assert parts["detail"][1] == "Rated them -10 in August 2022."
    assert parts["amount"].sum() == pytest.approx(ranked(rows)["star"])


def test_a_mob_does_not_write_the_explanation():
    mob = [(f"troll{number}", "star", -10, END) for number in range(50)]
    found = trustprop.run(trustprop.explain, dated(market() + mob), "star")
    said = " ".join(note.text for note in found.notes)
    assert (
        "Their last 20 ratings, since April 2020, were all positive. Left out: 50 negative ratings,"
        " newer than any that counts. Ratings do not count if they come from accounts that no trust"
    ) in said


def test_the_lowest_ratings_of_a_positive_scale_are_not_called_positive():
    rows = [(a, b, 1 if rating < 0 else 5, day) for a, b, rating, day in market() + DENOUNCING]
    said = trustprop.explain(dated(rows), "star")["detail"][0]
    assert "last 6 ratings, since August 2022, were all 1, where ratings run from 1 to 5." in said


def test_the_terminal_shows_no_exponent(run, write):
    chain = [(f"c{n}" if n else "m0", f"c{n + 1}", 1, 0) for n in range(9)]
    path = write("a.csv", dated(market() + chain).write_csv())
    table = run("rank", path, "--top", 0).stdout
    assert "<0.0001" in table
    assert "e-0" not in table
    assert "+100%  c8" in run("explain", path, "--to", "c9").stdout
    assert "share" not in run("explain", path, "--to", "c9", "--format", "csv").stdout


def test_named_levels_are_explained_by_name():
    rows = pl.DataFrame({"rater": ["a", "b"], "ratee": ["b", "c"], "rating": ["high", "high"]})
    parts = trustprop.explain(rows, "c", from_="a", method="vouched", levels="low=1,high=2")
    assert parts["detail"].to_list() == ["Rated them high."]


def test_percentiles_and_bands():
    rows = trustprop.rank(dated(market() + DENOUNCING), top=0).select("percentile", "band")
    assert rows[[0, 1, 20, 30, 31]].rows() == [
        (96, "top 1%"),
        (93, "top 10%"),
        (34, "lower half"),
        (3, "no trust yet"),
        (0, "distrusted"),
    ]


def test_a_high_band_takes_more_than_one_rating():
    rows = trustprop.rank(dated([*market(), ("star", "new", 10, END)]), top=0).filter(person="new")
    assert rows["score"].item() > 0
    assert rows["band"].item() == "few ratings"


@pytest.mark.parametrize(
    ("value", "text"), [(0.0, "0"), (4e-5, "4e-05"), (-4e-9, "-4e-09"), (0.0123, "0.0123")]
)
def test_no_score_is_spelt_as_a_row_of_zeros(value, text):
    assert trustprop.spelt(value, 4) == text


def test_on_bitcoin_otc(shared):
    path = shared / "data/ratings/soc-sign-bitcoinotc.csv.gz"
    rows = pl.read_csv(path, has_header=False, new_columns=["rater", "ratee", "rating", "time"])
    community = trustprop.load(rows)
    before = trustprop.rank(community, top=0)
    assert before.filter(person="2028")["percentile"].item() < 10
    lead = trustprop.explain(community, "2028")["detail"][0]
    assert lead == "Their last 38 ratings, since April 2013, were all negative."
    tenth, now = int(before["person"][9]), rows["time"].max()
    mob = pl.DataFrame([(-n, tenth, -10, now + n) for n in range(1, 51)], rows.schema, orient="row")
    assert trustprop.rank(pl.concat([rows, mob]))["person"].equals(before["person"].head(10))
