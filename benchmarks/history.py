"""`build`, `experts --path` and `owners`, beside the git commands that come nearest to them.

    python benchmarks/history.py [COMMITS | CLONE]

Without a clone, it generates a history. It needs Linux and GNU time. Run it alone.
"""

import subprocess
import sys
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
from timing import beside, process, trustprop

PEOPLE, FOLDERS, FILES, WORDS = 2_000, 400, 25, 20_000


def generate(clone, commits):
    """Ten years in which people work in a few folders each. A commit changes about three files.
    One in five has a reviewer, one in twenty is merged from a branch, and one in 200 renames."""
    random = np.random.default_rng(0)
    words = ["".join(random.choice(list("abcdefghiklmnoprstu"), 7)) for _ in range(WORDS)]
    folders = [f"{words[n % 12]}/{words[12 + n % 80]}/{words[100 + n]}" for n in range(FOLDERS)]
    files = [[f"{folder}/{words[1000 + n]}.c" for n in range(FILES)] for folder in folders]
    lines, written = [], set()

    def who(number):
        return f"Person {number} <person{number}@example.org>"

    def commit(branch, mark, author, time, message, *parents):
        lines.extend([f"commit refs/heads/{branch}", f"mark :{mark}"])
        lines.extend([f"committer {who(author)} {time} +0000", f"data <<END\n{message}\nEND"])
        lines.extend(
            f"{how} :{parent}" for how, parent in zip(("from", "merge"), parents, strict=False)
        )

    head = []
    for number in range(1, commits + 1):
        author = int(random.zipf(1.3) + number // 500) % PEOPLE
        folder = files[(7 * author + int(random.zipf(2))) % FOLDERS]
        text = [words[int(n) % WORDS] for n in random.zipf(1.2, 6 + random.integers(50))]
        message = " ".join(text[:6]) + "\n\n" + " ".join(text[6:])
        message += f"\n\nReviewed-by: {who(author // 20)}" * (number % 5 == 0)
        time = 1_400_000_000 + number * 315_000_000 // commits
        commit("side" if number % 20 == 0 else "main", 2 * number, author, time, message, *head)
        places = random.choice(FILES, min(random.geometric(1 / 3), FILES), replace=False)
        edits = [f"M 644 inline {folder[n]}\ndata <<END\n{number} {n}\nEND" for n in places]
        written.update(folder[n] for n in places)
        if number % 200 == 1 and folder[0] in written:
            edits.append(f"R {folder[0]} {folder[0]}c")
            folder[0] += "c"
        lines.extend(edits)
        if number % 20 == 0:
            commit("main", 2 * number + 1, 1, time, f"Merge #{number}", *head, 2 * number)
            lines.extend(edits)
        head = [2 * number + (number % 20 == 0)]
    subprocess.run(["git", "init", "-q", "--bare", "-b", "main", clone], check=True)
    stream = "\n".join([*lines, ""]).encode()
    subprocess.run(["git", "-C", clone, "fast-import", "--quiet"], input=stream, check=True)
    subprocess.run(["git", "-C", clone, "repack", "-adfq"], check=True)


def races(clone, store):
    trustprop("build", clone, "--out", store)  # which may compile
    git = partial(process, "git", "-C", clone)
    files = git("ls-tree", "-r", "--name-only", "HEAD").result.splitlines()
    [(folder, _)] = Counter(file.partition("/")[0] for file in files).most_common(1)
    log = partial(git, "log", "--no-renames", "--name-only", "--format=%aN")
    beside("build, over git log", partial(trustprop, "build", clone, "--out", store), log, 3)
    beside("owners, over git log", partial(trustprop, "owners", store), log)
    beside(
        f"experts --path {folder}, over git shortlog",
        partial(trustprop, "experts", store, "--path", folder),
        partial(git, "shortlog", "-sn", "HEAD", "--", folder),
    )


if __name__ == "__main__":
    given = sys.argv[1] if sys.argv[1:] else "100000"
    with tempfile.TemporaryDirectory() as scratch:
        clone = Path(scratch, "clone.git") if given.isdecimal() else Path(given)
        if given.isdecimal():
            generate(clone, int(given))
        races(clone, Path(scratch, "store"))
