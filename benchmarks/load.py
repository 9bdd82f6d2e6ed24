"""32 clients ask the server for predictions and rankings, here and in release 0.2.0."""

import http.client
import random
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain

import numpy as np
import release
import timing
from commands import stored

import trustprop

CLIENTS, SECONDS = 32, 15


@contextmanager
def serving(command, store):
    """Yields the port."""
    with subprocess.Popen(
        [*command, "serve", store, "--port", "0"], stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            ports = (re.search(r"1:(\d+)/", line) for line in server.stderr)
            yield int(next(filter(None, ports))[1])
        finally:
            server.terminate()


def asker(port):
    connection = http.client.HTTPConnection("127.0.0.1", port)

    def ask(address):
        connection.request("GET", address)
        reply = connection.getresponse()
        assert reply.status == 200, address
        return reply.read().decode()

    return ask


def questions(people, viewers):
    """Of 25 kinds: the common ranking, four personal ones and twenty predictions."""

    def draw(choose):
        kind, rater = choose(range(25)), choose(range(len(people)))
        if kind < 5:
            return {"from": choose(viewers)} if kind else {}
        return {"from": people[rater], "to": people[-1 - rater]}

    return draw


def address_of(question):
    given = "&".join(f"{name}={value}" for name, value in question.items())
    return f"/api/{'predict' if 'to' in question else 'rank'}?{given}"


def under_load(port, draw):
    """The requests a second, their 99th percentile, and each question with its answer."""

    def client(seed):
        ask, choose, results = asker(port), random.Random(seed).choice, []
        while (start := time.monotonic()) < end:
            answer = ask(address_of(question := draw(choose)))
            results.append((time.monotonic() - start, question, answer))
        return results

    for seed in range(25):  # until the models are loaded
        asker(port)(address_of(draw(random.Random(seed).choice)))
    end = time.monotonic() + SECONDS
    with ThreadPoolExecutor(CLIENTS) as pool:
        seconds, *answered = zip(*chain(*pool.map(client, range(CLIENTS))), strict=True)
    return len(seconds) / SECONDS, np.quantile(seconds, 0.99), list(zip(*answered, strict=True))


def server(epinions, scratch):
    """First the same 25 questions again and again, and then questions that seldom repeat."""
    stores = [stored(scratch, version, epinions) for version in ("now", "0.2.0")]
    commands = timing.TRUSTPROP, release.release_command(scratch)
    community = trustprop.load(stores[0])
    people = trustprop.rank(community, top=20_000)["person"].to_list()
    for title, draw in (
        ("25 questions", questions(people[:20], people[:4])),
        ("20,000 members' own questions", questions(people, people)),
    ):
        results = []
        for command, store in zip(commands, stores, strict=True):
            with serving(command, store) as port:
                results.append(under_load(port, draw))
        (rate, slow, answered), (their_rate, their_slow, _) = results
        for question, answer in random.Random(0).sample(answered, 50):
            job = trustprop.predict if "to" in question else trustprop.rank
            options = {name.replace("from", "from_"): value for name, value in question.items()}
            assert answer == trustprop.to_json(trustprop.run(job, community, **options).value)
        print(
            f"| the server, {title} | 0.2.0 | {rate / their_rate:.3g}× | {rate:.0f} a second,"
            f" 99% within {slow:.2f} s | {their_rate:.0f}, {their_slow:.2f} s | | right |",
            flush=True,
        )
