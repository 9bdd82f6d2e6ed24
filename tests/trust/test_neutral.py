"""Low ratings count against a person, where the scale is one on which low means bad."""

import json
from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest
from samples import POSTS, scores

import trustprop
from trustprop import InputError
from trustprop.ranking.neutral import guess_neutral
from trustprop.trust.standing import evidence_of

START, END = datetime(2024, 1, 1), 400
SCALES = {
    "1 to 5": (np.arange(1, 6), 3),
    "half stars": (np.arange(1, 11) / 2, 3),
    "0 to 10": (np.arange(11), 5),
    "1 to 10": (np.arange(1, 11), 5),
    "0 to 100": (np.arange(101), 50),
    "percentages": (np.arange(101) / 100, 0.5),
    "thumbs": (np.arange(2), 0.5),
}


def frame(rows, is_dated=True):
    rows = [(a, b, rating, START + timedelta(days=int(day))) for a, b, rating, day in rows]
    found = pl.DataFrame(rows, ["rater", "ratee", "rating", "time"], orient="row")
    return found if is_dated else found.drop("time")


def market(levels, chances=None, people=20, seed=0):
    """By default a level is the likelier the higher it is."""
    random, names = np.random.default_rng(seed), [f"m{number}" for number in range(people)]
    chances = np.arange(1.0, len(levels) + 1) ** 2 if chances is None else np.array(chances)
    pairs = [(a, b) for a in names for b in names if a != b and random.random() < 0.4]
    given = random.choice(levels, len(pairs), p=chances / chances.sum()).tolist()
    return [(*pair, each, random.integers(END)) for pair, each in zip(pairs, given, strict=True)]


def neutral(rows, is_dated=True, **options):
    return trustprop.load(frame(rows, is_dated), **options).network.neutral


def ranked(source, **options):
    return scores(trustprop.rank(source, top=0, **options))


def said(job, *arguments, **options):
    return " ".join(note.text for note in trustprop.run(job, *arguments, **options).notes)


@pytest.mark.parametrize("is_dated", [True, False])
@pytest.mark.parametrize(
    "scale",
    [pytest.param(s, marks=[] if s in ("1 to 5", "thumbs") else pytest.mark.slow) for s in SCALES],
)
def test_a_low_rating_never_raises_its_ratee(scale, is_dated):
    (levels, middle), seed = SCALES[scale], list(SCALES).index(scale)
    random = np.random.default_rng(seed)
    for people, options in ((5, {}), (20, {}), (20, {"from_": "m0"})):
        rows = market(levels, people=people, seed=seed)
        before = ranked(frame(rows, is_dated), **options)
        unrated = sorted({(a, b) for a in before for b in before if a != b} - {r[:2] for r in rows})
        for rater, ratee in random.choice(unrated, 3).tolist():
            low = random.choice(levels[levels < middle]).item()
            new = (rater, ratee, low, random.integers(END + 100))
            after = ranked(frame([*rows, new], is_dated), **options)
            assert after[ratee] <= before[ratee] + 1e-9, new


def test_four_fresh_single_stars_sink_a_seller(shared):
    paths = [shared / f"cases/stores/one-star/{name}.csv" for name in ("before", "after")]
    before, after = (trustprop.rank(path, top=0).filter(person="m01") for path in paths)
    assert after["score"].item() < 0 < before["score"].item()
    assert after["percentile"].item() < before["percentile"].item()
    assert trustprop.alerts(paths[1])["person"].to_list() == ["m01"]
    assert trustprop.history(paths[1], "m01", points=2)["score"].sign().to_list() == [1, -1]
    assert ranked(paths[1], as_of="2024-09-17")["m01"] > 0


@pytest.mark.parametrize(
    ("levels", "chances", "expected"),
    [
        *((levels, None, middle) for levels, middle in SCALES.values()),
        ([1, 2, 3, 4, 5], [1, 1, 1, 1, 1], 3),
        ([1, 2, 3, 4, 5], [5, 20, 50, 20, 5], 3),
        ([1, 2, 3, 4, 5], [50, 15, 5, 5, 25], 3),
        ([3, 4, 5], [2, 5, 3], 3),
        ([0.7, 0.8, 0.9], [2, 5, 3], 0.5),
        ([0, 1], [3, 1], 0.5),
        ([1], [1], 0),
        ([1, 2], [4, 1], 0),
        ([1, 2, 3, 4, 5], [60, 20, 10, 6, 4], 0),
        (np.arange(1, 60), 1 / np.arange(1, 60) ** 1.5, 0),
        (np.arange(1, 1_000), None, 0),
        (np.arange(1, 101) / 100, 1 / np.arange(1, 101), 0),
        ([-1, 0, 1], [2, 5, 93], 0),
        ([-10, 1, 5, 10], [1, 1, 4, 4], 0),
    ],
)
def test_scales_are_told_from_counts_and_weights(levels, chances, expected):
    assert neutral(market(levels, chances)) == expected


@pytest.mark.parametrize(
    ("given", "expected"), [([5, 1], 3), ([5, 1, 1, 1], 3), ([4, 2, 4], 3), ([1, 1, 2, 1, 3], 0)]
)
def test_a_handful_of_ratings_is_enough(given, expected):
    assert neutral([(f"m{n}", f"m{n + 1}", each, n) for n, each in enumerate(given)]) == expected


@pytest.mark.parametrize(
    ("names", "chances", "expected"),
    [
        ("Novice Fellow Elder", [2, 5, 3], 0),
        ("Poor Fair Good", [2, 5, 3], 2),
        ("Schlecht Mittel Gut", [1, 1, 8], 2),
        ("E D C B A", [0, 0, 2, 5, 3], 3),
    ],
)
def test_named_levels_are_ranks_or_a_scale(names, chances, expected):
    levels = {name: number for number, name in enumerate(names.split(), 1)}
    assert neutral(market(list(levels), chances), levels=levels) == expected


@pytest.mark.parametrize(
    ("name", "levels"),
    [
        ("advogato-4-levels.csv", None),
        ("out.advogato", None),
        ("advogato.org-certs.txt.gz", "Apprentice=1,Journeyer=2,Master=3"),
    ],
)
def test_every_level_of_advogato_is_praise(shared, name, levels):
    community = trustprop.load(shared / "data/ratings" / name, levels=levels)
    assert community.network.neutral < community.scale[0]
    assert "is praise, however low" in said(trustprop.rank, community)


@pytest.mark.parametrize("is_dated", [True, False])
@pytest.mark.parametrize("rating", [-10, 0, 1, 2, 5, 100])
def test_a_mob_does_not_change_the_guess(rating, is_dated):
    mob = [(f"troll{n}", f"m{n % 20}", rating, END + n % 50) for n in range(2_000)]
    assert neutral(market([1, 2, 3, 4, 5]) + mob, is_dated) == 3
    assert neutral(market([1, 2, 3, 9], [70, 20, 7, 3]) + mob, is_dated) == 0


def test_a_low_rating_is_no_recognition_and_links_no_ring(write):
    feud = [(f"f{a}", f"f{b}", 1, END) for a in range(8) for b in range(8) if a != b]
    rows = frame([*market([4, 5]), *feud, ("m0", "omar", 1, END), ("m0", "zoë", 3, END)])
    community = trustprop.load([write("posts.csv", POSTS), rows])
    assert evidence_of(community.network).acts["value"].min() == 4
    assert trustprop.alerts(community, "ring").is_empty()
    assert trustprop.alerts(community, "ring", neutral=0).height == 8


def test_the_papers_methods_take_every_rating_as_it_is():
    rows = frame(market([1, 2, 3, 4, 5]))
    assert ranked(rows, method="trustrank") == ranked(rows, method="trustrank", neutral=0)
    assert "Assumed" not in said(trustprop.rank, rows, method="trustrank")


@pytest.mark.parametrize("levels", ["Good=1", "Poor=1,Good=2"])
def test_levels_without_any_rating_do_no_harm(write, levels):
    assert ranked(write("posts.csv", POSTS), levels=levels)


def test_a_veteran_can_still_fall():
    buyers = [f"b{number}" for number in range(400)]
    rows = [(f"m{n % 20}", buyer, 5, n % 100) for n, buyer in enumerate(buyers)]
    rows += [(buyer, "veteran", 5, n % END) for n, buyer in enumerate(buyers)]
    rows += [(f"m{n}", "veteran", 1, END + n) for n in range(8)]
    assert ranked(frame(market([4, 5]) + rows))["veteran"] < 0


def test_a_neutral_rating_is_not_said_to_be_left_out():
    rows = frame([*market([4, 5]), ("m1", "new", 5, END), ("m2", "new", 3, END)])
    assert "Left out" not in said(trustprop.explain, rows, "new")


@pytest.mark.parametrize("value", [-1, float("nan"), float("inf")])
def test_an_impossible_neutral_rating_is_refused(value):
    with pytest.raises(InputError, match="neutral="):
        trustprop.load(frame(market([4, 5])), neutral=value)


def test_a_store_keeps_what_the_user_set(run, write, tmp_path):
    rows, store = [("a", "b", 5, 0), ("b", "a", 5, 1), ("a", "c", 1, 2)], tmp_path / "store"
    path = write("a.csv", frame(rows).write_csv())
    assert "those below 3 count against a person" in run("rank", path).stderr
    run("build", path, "--out", store, "--neutral", 0)
    trustprop.update(store, frame([("b", "c", 1, 3)]))
    assert "Assumed" not in run("rank", store).stderr
    assert ranked(store, neutral=3)["c"] < 0 < ranked(store)["c"]
    manifest = json.loads((store / "trustprop.json").read_text())
    del manifest["settings"]["neutral"]  # as an earlier release wrote it
    (store / "trustprop.json").write_text(json.dumps(manifest))
    assert ranked(store)["c"] < 0


@pytest.mark.parametrize(
    ("counts", "levels", "expected"),
    [
        ({1: 15, 2: 55, 3: 30}, {}, 2),
        ({1: 60, 2: 25, 3: 15}, {}, 0),
        ({1: 10, 2: 10, 3: 45, 4: 35}, {}, 2.5),
        ({1: 5, 2: 20, 3: 45, 4: 20, 5: 5, 6: 5}, {}, 3),
        ({0.1: 15, 0.5: 45, 0.9: 40}, {}, 0.5),
        ({1: 15, 2: 55, 3: 30}, {"Schlecht": 1, "Mittel": 2, "Gut": 3}, 2),
        ({1: 15, 2: 55, 3: 30}, {"Novice": 1, "Adept": 2, "Master": 3}, 0),
    ],
)
def test_short_scales(counts, levels, expected):
    given = [float(rating) for rating, count in counts.items() for _ in range(count)]
    rows = pl.DataFrame({"rating": given, "time": None}).with_columns(
        rater=pl.row_index(), ratee=pl.row_index() + 1, time=pl.col("time").cast(pl.Datetime)
    )
    assert guess_neutral(rows, levels) == expected
