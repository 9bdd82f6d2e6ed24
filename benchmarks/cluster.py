"""The Spark engine on a standalone master with two workers of one core, all on loopback.

    python benchmarks/cluster.py agree SOURCE...   each source on both engines
    python benchmarks/cluster.py kill SOURCE       posts and ratings, losing an executor or a worker
    python benchmarks/cluster.py capped SOURCE...  each process within the local engine's peak
    python benchmarks/cluster.py costs             the same, on large generated data

It needs Linux, Java and `pip install -e ".[dev]"`. Run it alone.
"""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl
import pyspark
import timing

import trustprop
from trustprop.index.lda.shares import fit_topics
from trustprop.papers.propagation.triads import saved_sums
from trustprop.spark import shards

SIZES = {"usual": shards.SIZES, "small": shards.Sizes(300_000, 10_000, 100_000)}
SPARK_CLASS = Path(pyspark.__file__).parent / "bin/spark-class"


@contextmanager
def standalone(scratch):
    """Yields the master's address and the processes: the workers', and last the master's."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    master = f"spark://127.0.0.1:{port}"
    variables = os.environ | {
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_MASTER_OPTS": "-Dspark.master.rest.enabled=false",
        "PYSPARK_PYTHON": sys.executable,
    }
    with ExitStack() as running:

        def start(kind, *arguments):
            command = [SPARK_CLASS, f"org.apache.spark.deploy.{kind}", "--host", "127.0.0.1"]
            command += ["--webui-port", "0", *arguments]
            process = subprocess.Popen(command, env=variables, stderr=subprocess.DEVNULL)
            running.enter_context(process)
            running.callback(process.terminate)
            return process

        leader = start("master.Master", "--port", str(port))
        while socket.socket().connect_ex(("127.0.0.1", port)):
            time.sleep(0.5)
        workers = [
            start("worker.Worker", "--cores", "1", "--work-dir", scratch / f"worker-{n}", master)
            for n in range(2)
        ]
        time.sleep(10)
        yield master, [*workers, leader]


def children(pid):
    found = []
    for path in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):
            found += map(int, path.read_text().split())
    return found


def family(pid):
    return [each for child in children(pid) for each in (child, *family(child))]


def peak(pid):
    """The most megabytes that a process has held."""
    with suppress(OSError, IndexError):
        return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) // 1024
    return 0


class Cap(threading.Thread):
    """Watches the resident memory of every process of Spark's, mapped files included.

    Like a container's limit, it kills one that passes `megabytes`. That is counted as "over".
    """

    def __init__(self, roots, megabytes):
        super().__init__(daemon=True)
        self.roots, self.megabytes = roots, megabytes
        self.stage, self.peaks = "Starting", Counter()

    def run(self):
        while True:
            self.look()
            time.sleep(0.25)

    def look(self):
        """The kernel's high-water mark misses no spike. It is reset, to tell the stages apart."""
        ours = [os.getpid(), *children(os.getpid())]
        for pid in [*ours, *(each for root in self.roots for each in (root, *family(root)))]:
            with suppress(OSError):
                held, is_java = peak(pid), Path(f"/proc/{pid}/comm").read_text() == "java\n"
                Path(f"/proc/{pid}/clear_refs").write_text("5")
                name = "any JVM" if is_java else "the driver" if pid in ours else self.stage
                self.peaks[name] = max(self.peaks[name], held)
                if held > self.megabytes:
                    self.peaks["over"] += 1
                    print(f"Killed {name} at {held:,} MB", file=sys.stderr)
                    os.kill(pid, signal.SIGKILL)


def drive(source, store, master, workers, size, kill_at, megabytes):
    """One build, in a process of its own. It prints the seconds of each stage, and the peaks."""
    seconds, workers = Counter(), json.loads(workers)
    (cap := Cap(workers, float(megabytes))).start()
    peaks, shards.SIZES = cap.peaks, SIZES[size]

    def kill():
        os.kill(children(workers[0])[0], signal.SIGKILL)
        peaks["killed"] += 1

    @contextmanager
    def watch(title, total):
        if kill_at and title.startswith(kill_at) and not peaks["killed"]:
            threading.Timer(1, kill).start()
        start, cap.stage = time.perf_counter(), title.partition(",")[0]
        yield lambda amount: None
        seconds[cap.stage] += time.perf_counter() - start
        cap.look()

    start = time.perf_counter()
    with trustprop.watch_progress(watch):
        trustprop.info(trustprop.build(source, store, master=master))
    seconds["all"] = time.perf_counter() - start
    cap.look()
    print(json.dumps([{title: round(each, 1) for title, each in seconds.items()}, peaks]))


def build(source, store, cluster, size="usual", kill_at="", megabytes="inf"):
    master, processes = cluster
    pids = json.dumps([process.pid for process in processes])
    command = sys.executable, __file__, "drive", source, store, master, pids, size, kill_at
    return json.loads(timing.process(*command, megabytes).result)


def agree(scratch, cluster, *sources):
    """In parts of the usual size, and in smaller ones that divide real data too."""
    for source, size in product(sources, SIZES):
        build(source, scratch / "store", cluster, size)
        built, local = trustprop.load(scratch / "store"), trustprop.load(source)
        assert trustprop.info(built) == trustprop.info(local)
        print(f"{Path(source).name} in {size} parts: the same counts and dropped rows", flush=True)
        if local.scale:
            ours, theirs = (saved_sums(c.ratings, c.cache).sums.to_numpy() for c in (built, local))
            gap = np.abs(ours - theirs).max()
            rated = local.dataset.ratings.sample(2_000, seed=0)
            ids = local.dataset.persons["person"]
            pairs = pl.DataFrame({end: ids.gather(rated[end]) for end in ("rater", "ratee")})
            ours, theirs = (trustprop.predict(c, pairs=pairs, model="lmer") for c in (built, local))
            most = (ours["trust"] - theirs["trust"]).abs().max()
            print(f"  triad sums differ by {gap:.0e}, and lmer's predictions by {most:.0e}")
        if local.dataset.posts.height:
            network, other_seed = local.network, replace(local.settings, seed=1)
            again = fit_topics(local.dataset, network.corpus, network.labels, other_seed)
            ours, seeds = (distance(network, model) for model in (built.network.topic_model, again))
            print(f"  shares differ by {ours:.4f}, and between two local seeds by {seeds:.4f}")


def distance(network, other):
    """The mean L1 distance between a person's shares."""
    ours, theirs = network.topic_model.shares.collect(), other.shares.collect()
    return (ours["share"] - theirs["share"]).abs().sum() / network.size


def kill(scratch, cluster, source):
    def tables(loss, stage=""):
        seconds, peaks = build(source, scratch / "store", cluster, kill_at=stage)
        assert bool(stage) == ("killed" in peaks)
        print(f"losing {loss}: {seconds['all']} s", flush=True)
        paths = scratch.glob("store/*/*.parquet")
        return {path.name: pl.read_parquet(path).rows() for path in paths}, seconds["all"]

    def kill_worker():
        for pid in (worker.pid, *family(worker.pid)):
            os.kill(pid, signal.SIGKILL)

    (expected, seconds), worker = tables("nothing"), cluster[1][0]
    for stage in ("Reading", "Merging", "Finding topics", "Adding up triads", "Indexing"):
        assert tables(f"an executor at {stage}", stage)[0] == expected
    threading.Timer(seconds / 2, kill_worker).start()
    assert tables("a whole worker, half way")[0] == expected
    assert worker.poll() == -signal.SIGKILL
    print("Every table was the same.")


def capped(scratch, cluster, *sources):
    for source in sources:
        local = timing.trustprop("build", source, "--out", scratch / "local")
        print(Path(source).name)
        print(f"  locally: {local.seconds:.0f} s, {local.megabytes:,.0f} MB", flush=True)
        seconds, peaks = build(source, scratch / "store", cluster, megabytes=local.megabytes)
        print(f"  seconds: {seconds}", f"  megabytes: {peaks}", sep="\n")
        assert "over" not in peaks
        compare(scratch / "store", scratch / "local")


def compare(*stores):
    """Every table is the same, but for the sampled topics and the order of votes and acts."""
    built, local = communities = [trustprop.load(store) for store in stores]
    ours, theirs = (each.opened.manifest for each in communities)
    assert (ours["parts"], set(ours["files"])) == (theirs["parts"], set(theirs["files"]))
    for name in ours["files"]:
        if not name.startswith("topic_model"):
            is_ordered = name not in ("records.acts.parquet", "records.votes.parquet")
            one, other = (digest(each.opened.scan(name), is_ordered) for each in communities)
            assert one == other, name
    print("  the same tables", flush=True)
    if local.dataset.posts.height:
        print(f"  shares differ by {distance(local.network, built.network.topic_model):.4f}")


def digest(rows, is_ordered):
    """A sum of the rows' hashes, so that no table need be in memory."""
    rows = rows.with_columns(pl.col(pl.List(pl.Categorical)).cast(pl.List(pl.String)))
    rows = rows.with_columns(pl.col(pl.List(pl.String)).list.join(" "))
    rows = rows.with_row_index("#row") if is_ordered else rows
    return rows.select(pl.struct(pl.all()).hash().sum()).collect(engine="streaming").item()


def costs(scratch, cluster):
    posts, ratings = scratch / "posts", scratch / "ratings.csv"
    trustprop.write_dump(trustprop.generate_community(5_000_000, people=20_000, topics=500), posts)
    trustprop.generate_ratings(30_000_000, people=1_100_000).ratings.drop("time").write_csv(ratings)
    capped(scratch, cluster, posts, ratings)


if __name__ == "__main__":
    jobs = {"agree": agree, "kill": kill, "capped": capped, "costs": costs}
    if sys.argv[1:2] == ["drive"]:
        drive(*sys.argv[2:])
    elif sys.argv[1:] and sys.argv[1] in jobs:
        with tempfile.TemporaryDirectory() as folder, standalone(Path(folder)) as started:
            jobs[sys.argv[1]](Path(folder), started, *sys.argv[2:])
    else:
        sys.exit(__doc__)
