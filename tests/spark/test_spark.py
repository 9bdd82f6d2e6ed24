"""A small build on real Spark, and each way in which it can fail to start."""

import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest
from engines import assert_same_store
from samples import POSTS, RATINGS, contents

import trustprop
from trustprop.spark import session, shards
from trustprop.spark.cluster import Cluster


@pytest.fixture(scope="module")
def spark():
    with session.session_for([], None, "local[2]") as started:
        yield started


@pytest.fixture
def store(write, tmp_path):
    """An old store, which must be whole afterwards."""
    before = contents(trustprop.build(write("posts.csv", POSTS), path := tmp_path / "store"))
    files = sorted(path.rglob("*"))
    yield path
    assert (contents(trustprop.load(path)), sorted(path.rglob("*"))) == (before, files)


def command(*arguments, **variables):
    environment = {name: value for name, value in os.environ.items() if "SPARK" not in name}
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        env=environment | variables,
        capture_output=True,
        text=True,
    )


def test_files_and_a_dataframe_give_the_local_store(
    spark, generated, network, tmp_path, monkeypatch
):
    monkeypatch.setattr(shards, "SIZES", shards.Sizes(400_000, 1_000, 1_000))
    trustprop.write_dump(generated, dump := tmp_path / "generated")
    ratings = network.ratings.head(900)
    frame = spark.createDataFrame(ratings.to_arrow()).repartition(2)
    frame = frame.selectExpr("*", "null as note", "parse_json('1') as note")
    built = trustprop.build([dump, frame], tmp_path / "a store [1]", unknown=1)
    assert_same_store(built, trustprop.load([dump, ratings], unknown=1))
    assert spark.range(3).count() == 3  # the user's session is left running


def test_bad_input_names_its_line(spark, store, write):
    with pytest.raises(trustprop.InputError, match=r"r\.csv, line 8: the rating 'much'"):
        trustprop.build(write("r.csv", RATINGS + "a,b,much,\n"), store, spark=spark)


def test_an_empty_frame_with_untyped_columns_holds_nothing(spark, store):
    frame = spark.sql("select 1 id, null parent, 'a' author, array(null) tags limit 0")
    with pytest.raises(trustprop.InputError, match="Found no posts or ratings in a frame"):
        trustprop.build(frame, store)


def test_another_thread_finds_the_running_session_and_leaves_it_so(spark):
    def borrow():
        with session.session_for([], None, None) as found:
            return found

    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(borrow).result().sparkContext is spark.sparkContext
    assert spark.range(3).count() == 3


def test_a_failed_job_says_where_and_why(spark, store, monkeypatch):
    monkeypatch.setattr(shards, "SIZES", shards.Sizes(piece=None))
    with pytest.raises(trustprop.TrustpropError, match=r"^Spark failed at “Dividing.*TypeError.*$"):
        trustprop.build(store.with_name("posts.csv"), store, engine="spark")


def test_a_shuffle_keeps_the_items_order_and_reaches_empty_shards(spark):
    def send(item):
        return {"rows": pl.DataFrame({"item": [item, item], "#shard": [0, 2]})}

    got = Cluster(spark, None, None).regroup(
        "", [7, 5, 6], send, 3, lambda _, got: got["rows"]["item"].to_list()
    )
    assert got == [[7, 5, 6], [], [7, 5, 6]]


def test_an_unreachable_master_is_named(store):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        master = f"spark://127.0.0.1:{unused.getsockname()[1]}"
        source = store.with_name("posts.csv")
        done = command("-m", "trustprop", "build", source, "--out", store, "--master", master)
    assert (done.returncode, done.stderr.partition(" (")[0]) == (
        2,
        f"Error: No Spark master answers at '{master}'",
    )


@pytest.mark.slow
def test_our_own_session_leaves_no_setting_behind():
    program = """
from pyspark.sql import SparkSession
from trustprop.spark.session import session_for
with session_for([], None, None) as ours:
    print(ours.conf.get("spark.app.name"))
builder = SparkSession.builder.config("spark.ui.enabled", "false")
print(builder.getOrCreate().conf.get("spark.app.name"))
"""
    names = command("-c", program, SPARK_LOCAL_IP="127.0.0.1").stdout.split()
    assert names == ["trustprop", "pyspark-shell"]


def test_a_mistyped_master_is_named(store):
    done = command(
        "-m",
        "trustprop",
        "build",
        store.with_name("posts.csv"),
        "--out",
        store,
        "--master",
        "host:7077",
    )
    assert (done.returncode, "--master takes spark://" in done.stderr) == (2, True)


def test_missing_java_is_named(store, tmp_path):
    arguments = "build", store.with_name("posts.csv"), "--out", store, "--engine", "spark"
    done = command("-m", "trustprop", *arguments, JAVA_HOME=str(tmp_path))
    assert done.returncode == 2
    assert "Install Java" in done.stderr
    assert "Traceback" not in done.stderr


def test_missing_pyspark_is_named(store, run, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspark", None)
    result = run("build", store.with_name("posts.csv"), "--out", store, "--engine", "spark", code=2)
    assert "needs the `spark` extra" in result.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"engine": "dask"}, "one of local, spark"),
        ({"engine": "local", "master": "local"}, "need `engine=spark`"),
        ({"engine": "spark", "as_of": "2022-01-01"}, "when you ask"),
    ],
)
def test_options_that_do_not_fit_are_refused(store, options, message):
    with pytest.raises(trustprop.InputError, match=message):
        trustprop.build(store.with_name("posts.csv"), store, **options)
