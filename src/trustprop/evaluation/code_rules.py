"""The simple rules for finding a reviewer or a fixer, which `route` has to beat."""

from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import Floats, sums
from trustprop.model.paths import within_folders
from trustprop.ranking.fading import ages, fade
from trustprop.ranking.network import Network
from trustprop.trust.code.router import REVIEW
from trustprop.trust.code.work import FIXED, REPLIED, REVIEWED, WROTE
from trustprop.trust.routing.questions import Questions
from trustprop.trust.standing import path_index, thread_index


def simple_rules(
    past: Network, work: pl.DataFrame, purpose: str, questions: Questions
) -> Iterator[tuple[str, Iterable[Floats]]]:
    """Each rule's name, with everyone's score for each question. `work` is unweighted."""
    work = work.with_columns(age=ages(work["created"]))

    def done(did: str, half_life: float | None) -> pl.DataFrame:
        rows = work.filter(did=did)
        return rows.with_columns(weight=fade(rows["age"].to_numpy(), half_life))

    def lately(did: str, half_life: float) -> list[Floats]:
        rows = done(did, half_life)
        return [sums(rows["author"], rows["weight"], past.size)] * len(questions)

    if purpose == REVIEW:
        yield "reviewed most lately", lately(REVIEWED, 14)
        yield "reviewed the same files", _by_place(past, done(REVIEWED, None), questions, False)
        yield "reviewed in the same folders", _by_place(past, done(REVIEWED, 30), questions, True)
        yield "changed the same files", _by_place(past, done(WROTE, 365), questions, False)
        if questions.words.nnz:
            yield "reviewed similar changes", _by_words(past, done(REVIEWED, 180), questions)
    else:
        yield "replied most lately", lately(REPLIED, 30)
        yield "fixed most lately", lately(FIXED, 30)
        yield "wrote similar changes", _by_words(past, done(WROTE, 180), questions)


def _by_place(
    past: Network, work: pl.DataFrame, questions: Questions, by_folder: bool
) -> Iterator[Floats]:
    """Someone's shares of the work on each of the same files; or in each of the same folders, by
    its depth."""

    def places(cells: pl.DataFrame, key: str) -> pl.DataFrame:
        if by_folder:
            return within_folders(cells).select(key, "depth", place="folder").unique()
        return cells.select(key, depth=0, place="path")

    asked = questions.paths.to_frame("path").with_row_index("row").explode("path").drop_nulls()
    theirs = places(path_index(past).cells, "thread").join(work, "thread").sort("record", "place")
    names = theirs.select(pl.col("place").unique().sort()).with_row_index("column")
    theirs, asked = (
        rows.join(names, "place", maintain_order="left") for rows in (theirs, places(asked, "row"))
    )
    cells = (theirs["weight"].to_numpy(), (theirs["column"], theirs["author"]))
    profiles = sparse.csr_array(cells, (names.height, past.size))
    weights = (1 + asked["depth"].to_numpy()) / profiles.sum(axis=1)[asked["column"].to_numpy()]
    cells = (weights, (asked["row"], asked["column"]))
    wanted = sparse.csr_array(cells, (len(questions), names.height))
    return ((wanted[[row]] @ profiles).toarray()[0] for row in range(len(questions)))


def _by_words(past: Network, work: pl.DataFrame, questions: Questions) -> Iterator[Floats]:
    """Work on changes with a similar title and description, by their TF-IDF cosine cubed."""
    openings = past.dataset.posts.with_row_index("post").filter(~pl.col("is_answer"))
    work = work.join(openings.select("thread", "post"), "thread", maintain_order="left")
    words, weight = thread_index(past).matrix[work["post"].to_numpy()], work["weight"].to_numpy()
    for row in range(len(questions)):
        cosines = words @ np.ravel(questions.words[[row]].toarray())
        yield sums(work["author"], weight * cosines**3, past.size)
