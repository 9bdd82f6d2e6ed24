import json
import shutil

import polars as pl
import pytest
from samples import POSTS, RATINGS, contents

import trustprop
from trustprop.store import writing
from trustprop.store.manifest import MANIFEST


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    (folder / "posts.csv").write_text(POSTS, "utf-8")
    trustprop.build(folder / "posts.csv", folder / "store")
    return folder


@pytest.fixture
def store(built, tmp_path):
    return shutil.copytree(built, tmp_path, dirs_exist_ok=True) / "store"


def test_a_store_gives_what_its_sources_give(generated, community, tmp_path):
    trustprop.build(generated.posts, tmp_path)
    for job in (
        trustprop.experts,
        trustprop.rank,
        trustprop.topics,
        trustprop.seeds,
        trustprop.shares,
    ):
        assert job(tmp_path).equals(job(community))
    assert trustprop.info(tmp_path) == trustprop.info(community)


@pytest.mark.parametrize(
    "options", [{"documents": "person"}, {"min_posts": 2}, {"exclude": "omar"}, {"seed": 5}]
)
def test_another_setting_fits_again(store, options):
    raw = store.with_name("posts.csv")
    assert trustprop.shares(store, **options).equals(trustprop.shares(raw, **options))
    assert not trustprop.shares(store, **options).equals(trustprop.shares(store))


def test_recorded_settings_apply_and_other_levels_are_refused(write, tmp_path):
    source = write("r.csv", "a,b,good\nb,c,poor\nc,d,poor\n")
    trustprop.build(source, tmp_path / "store", levels="good=2,poor=1", exclude="d")
    assert trustprop.info(tmp_path / "store", levels="Poor=1,Good=2", exclude="d")["people"] == 3
    with pytest.raises(trustprop.InputError, match=r"build it again from r\.csv"):
        trustprop.info(tmp_path / "store", levels="good=3,poor=1")


@pytest.mark.parametrize("name", ["thesis.txt", MANIFEST])
def test_a_folder_that_is_not_a_store_is_left_alone(write, name):
    precious = write(f"mine/{name}", "{}")
    for target in (precious, precious.parent):
        with pytest.raises(trustprop.StoreError, match="not a store"):
            trustprop.build(write("posts.csv", POSTS), target)
    assert list(precious.parent.iterdir()) == [precious]
    assert precious.read_text() == "{}"


def test_bad_input_writes_nothing(write, tmp_path):
    with pytest.raises(trustprop.InputError):
        trustprop.build(write("bad.csv", "from,to,value\na,b,x\n"), tmp_path / "store")
    assert not (tmp_path / "store").exists()


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_old_store_whole(store, write, monkeypatch, failure):
    before = contents(trustprop.load(store)), sorted(store.rglob("*"))

    def fail(*paths):
        raise failure

    monkeypatch.setattr(writing, "_flush", fail)
    with pytest.raises((trustprop.StoreError, KeyboardInterrupt)):
        trustprop.build(write("r.csv", RATINGS), store)
    assert (contents(trustprop.load(store)), sorted(store.rglob("*"))) == before


def test_a_second_writer_is_refused(store, write):
    with writing.locked(store), pytest.raises(trustprop.StoreError, match="Another process"):
        trustprop.build(write("r.csv", RATINGS), store)


def test_a_reader_keeps_the_store_that_it_opened(store, write):
    expected, opened = trustprop.experts(store), trustprop.load(store)
    trustprop.build(write("r.csv", RATINGS), store)
    assert trustprop.experts(opened).equals(expected)
    assert trustprop.info(store)["ratings"] == 6
    assert len(list(store.glob("tables-*"))) == 1


def test_an_erased_name_may_be_excluded_again(generated, tmp_path):
    name = generated.experts["name"][0]
    built = trustprop.build(generated.posts, tmp_path, exclude=name)
    assert trustprop.info(tmp_path, exclude=name) == trustprop.info(built)
    with pytest.raises(trustprop.NotFoundError, match="There is no person"):
        trustprop.rank(tmp_path, from_=name)


def test_a_store_can_be_rebuilt_from_itself(store):
    trustprop.build(store, store, exclude="omar")
    text = "".join(str(pl.read_parquet(path).rows()) for path in store.rglob("*.parquet"))
    assert "ines" in text
    assert "omar" not in text
    assert "cassette" not in text


def test_triad_sums_are_added_up_again_where_a_store_lacks_them(network, tmp_path):
    expected = trustprop.fit(trustprop.build(network.ratings.head(900), tmp_path)).rows()
    assert trustprop.fit(tmp_path).rows().equals(expected)
    manifest = json.loads((tmp_path / MANIFEST).read_text())
    del (
        manifest["parts"]["triads"],
        manifest["versions"]["triads"],
        manifest["files"]["triads.sums.parquet"],
    )
    (tmp_path / MANIFEST).write_text(json.dumps(manifest))
    assert trustprop.fit(tmp_path).rows().equals(expected)


def test_a_newer_store_is_neither_read_nor_replaced(store):
    manifest = json.loads((store / MANIFEST).read_text())
    (store / MANIFEST).write_text(json.dumps(manifest | {"version": 99}))
    with pytest.raises(trustprop.StoreError, match="Upgrade"):
        trustprop.load(store)
    with pytest.raises(trustprop.StoreError, match="Upgrade"):
        trustprop.build(store.with_name("posts.csv"), store)


@pytest.mark.parametrize("pattern", [MANIFEST, "*/dataset.posts.parquet", "*/labels.posts.parquet"])
@pytest.mark.parametrize("damage", ["cut", "gone", "zeroed"])
def test_a_damaged_store_says_so_and_can_be_rebuilt(store, pattern, damage):
    (path,) = store.glob(pattern)
    data = path.read_bytes()
    path.unlink()
    if damage != "gone":
        path.write_bytes(data[:50] if damage == "cut" else bytes(len(data)))
    with pytest.raises(trustprop.StoreError, match="again"):
        trustprop.experts(store)
    trustprop.build(store.with_name("posts.csv"), store)
    assert trustprop.info(store)["answers"] == 4


@pytest.mark.parametrize("part", ["dataset", "labels", "topic_model", "index", "router"])
def test_a_part_that_is_out_of_date_is_fitted_again(store, part):
    def answers():
        jobs = (trustprop.experts(store), trustprop.shares(store), trustprop.route(store, "chain"))
        return [rows.rows() for rows in jobs]

    expected, manifest = answers(), json.loads((store / MANIFEST).read_text())
    manifest["versions"][part] -= 1
    if part != "dataset":  # the others are checked against the dataset's numbering
        manifest["parts"][part] = {}
        manifest["files"] = {n: s for n, s in manifest["files"].items() if not n.startswith(part)}
    (store / MANIFEST).write_text(json.dumps(manifest))
    assert answers() == expected
