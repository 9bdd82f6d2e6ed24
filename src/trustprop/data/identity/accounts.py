"""Which person stands behind an account or a name in the records."""

from collections.abc import Sequence

import polars as pl

from trustprop.data.identity.people import People
from trustprop.data.records import Records


def person_of(rows: pl.DataFrame, records: Records) -> pl.Series:
    """The person behind each `user` in `rows`. A user who is not listed is their own person."""
    known = records.users.drop_nulls("person").collect()
    return rows["user"].replace(known["user"], known["person"]).alias("person")


def named(ids: pl.Series, records: Records) -> pl.DataFrame:
    """The distinct `ids` in order, each with a name: their own, or else the id."""
    names = records.users.group_by(person=pl.coalesce("person", "user")).agg(pl.col("name").min())
    return (
        ids.drop_nulls()
        .unique()
        .to_frame("person")
        .join(names.collect(), "person", "left")
        .with_columns(name=pl.coalesce("name", "person"))
        .sort("person")
    )


def resolve(names: Sequence[str], records: Records) -> list[str]:
    """The ids of the people given by id or name."""
    if not names:
        return []
    ratings = records.ratings.select("rater", "ratee").collect()
    ids = pl.concat([person_of(records.posts.select("user").collect(), records), *ratings])
    listed = records.users.select(pl.coalesce("person", "user")).collect().to_series()
    known = pl.concat([ids, listed]).unique()
    exact = set(known.filter(known.is_in(names)))
    people = People(named(ids, records))
    return sorted(
        exact | {people.table["person"][people.find(name)] for name in names if name not in exact}
    )
