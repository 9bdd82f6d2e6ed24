"""A generated community, written as a Stack Exchange dump."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import polars as pl

from trustprop.base.errors import InputError
from trustprop.synthetic.community import GeneratedCommunity

_BATCH = 500_000  # votes whose XML is in memory at once
_VOTE_CHANCE = 0.3  # the daily chance that a pending vote is cast, so most come within a week
_ACCEPTED, _UP = 1, 2  # a dump's VoteTypeId


def write_dump(generated: GeneratedCommunity, folder: str | Path) -> None:
    """Write Posts.xml, Users.xml and Votes.xml into a folder that does not have them yet."""
    folder = Path(folder)
    if any((folder / f"{table}.xml").exists() for table in ("Posts", "Users", "Votes")):
        raise InputError(f"{folder} holds a dump already.")
    folder.mkdir(parents=True, exist_ok=True)
    skeleton = generated.skeleton
    accepted = skeleton.filter("accepted").select(id="parent", AcceptedAnswerId="id")
    _write(folder / "Posts.xml", (_posts(batch, accepted) for batch in generated.batches()))
    users = skeleton.select(Id="author", DisplayName="name", AccountId="author").unique().sort("Id")
    _write(folder / "Users.xml", [users])
    _write(folder / "Votes.xml", _votes(skeleton, generated.seed).iter_slices(_BATCH))


def _posts(batch: pl.DataFrame, accepted: pl.DataFrame) -> pl.DataFrame:
    return batch.join(accepted, "id", "left", maintain_order="left").select(
        Id="id",
        PostTypeId=1 + pl.col("parent").is_not_null().cast(pl.Int8),
        ParentId="parent",
        AcceptedAnswerId="AcceptedAnswerId",
        CreationDate="created",
        Score="score",
        Body=pl.format("&lt;p&gt;{}&lt;/p&gt;&#xA;", "body"),
        OwnerUserId="author",
        Title="title",
        Tags=pl.format("|{}|", "tags"),
    )


def _votes(skeleton: pl.DataFrame, seed: int) -> pl.DataFrame:
    ups = np.repeat(np.arange(skeleton.height), skeleton["score"])
    posts = skeleton.select("id", "created")[np.r_[ups, skeleton["accepted"].arg_true()]]
    days = np.random.default_rng([seed, 2]).geometric(_VOTE_CHANCE, posts.height) - 1
    return posts.select(
        Id=pl.int_range(1, pl.len() + 1),
        PostId="id",
        VoteTypeId=pl.when(pl.int_range(pl.len()) < len(ups)).then(_UP).otherwise(_ACCEPTED),
        CreationDate=pl.col("created").dt.truncate("1d")
        + pl.duration(days=pl.lit(pl.Series(days))),
    )


def _write(path: Path, batches: Iterable[pl.DataFrame]) -> None:
    root = path.stem.lower()
    with path.open("x", encoding="utf-8") as file:
        file.write(f'<?xml version="1.0" encoding="utf-8"?>\n<!-- Generated data. -->\n<{root}>\n')
        for batch in batches:
            text = batch.with_columns(pl.col(pl.Datetime).dt.to_string("%Y-%m-%dT%H:%M:%S%.3f"))
            attributes = [pl.format(f' {name}="{{}}"', name) for name in batch.columns]
            rows = pl.concat_str(pl.lit("  <row"), *attributes, pl.lit(" />\n"), ignore_nulls=True)
            file.write(text.select(rows.str.join("")).item())
        file.write(f"</{root}>\n")
