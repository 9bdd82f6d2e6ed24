"""Which venue each post is in, and whether tags or categories are that venue's topics."""

import polars as pl

from trustprop.model.records import ERASED, Records
from trustprop.model.settings import Settings
from trustprop.sources.platforms import on_mailing_list, origins_with

_LEAST_TAGGED = 0.2  # of the questions


def venue_names(rows: pl.DataFrame, records: Records) -> pl.Series:
    """The venue of each row's `origin` and `site`: by default, its origin.

    Each mailing list is a venue, and so is each workspace of an origin that has several. A clone
    shares its repository's. Origins whose categories give "" as their workspace are all one venue,
    as a table's categories are.
    """
    origin, workspace = pl.col("origin").fill_null(""), pl.col("workspace")
    public = records.categories.filter(pl.col("is_restricted").ne_missing(True)).collect()
    joined = public.filter(workspace == "")["origin"].implode()
    is_by_site = on_mailing_list() | origin.is_in(records.clones.collect()["origin"].implode())
    venue = pl.when(is_by_site).then("site").when(origin.is_in(joined)).then(pl.lit(""))
    rows = rows.select("origin", "site", venue=venue)
    channels = public.filter(workspace != "", workspace.n_unique().over("origin") > 1)
    if channels.height:
        named = channels.select("origin", "site", venue=origin + "/" + workspace)
        rows = rows.update(
            named.unique(["origin", "site"]), ["origin", "site"], maintain_order="left"
        )
    return rows.select(pl.coalesce("venue", origin)).to_series()


def site_names(posts: pl.DataFrame, records: Records) -> pl.Series:
    """Each post's category name, as "parent/name" where two categories share a name."""
    named = records.categories.drop_nulls("name")
    # A category that the user has named keeps its id here. The name is applied later, to topics.
    categories = named.join(
        records.topic_names, left_on="site", right_on="topic", how="anti"
    ).collect()
    if categories.is_empty():
        return posts["site"]
    parents = categories.select("origin", parent="site", above="name")
    name = pl.col("name")
    has_namesake = name.str.to_lowercase().is_duplicated().over("origin")
    names = categories.join(parents, ["origin", "parent"], "left").with_columns(
        name=pl.coalesce(pl.when(has_namesake).then(pl.col("above") + "/" + name), name)
    )
    found = posts.select("origin", "site").join(
        names, ["origin", "site"], "left", maintain_order="left"
    )
    return found["name"].fill_null(posts["site"])


def tagging_of(posts: pl.DataFrame, records: Records) -> pl.DataFrame:
    """For each `venue`, `origin` and `site`: how many `questions` it has, how many of them are
    `tagged`, how many are `standing` (their threads are kept), and whether it `is_channel`."""
    is_question = pl.col("parent").is_null()
    rows = posts.select(
        *("venue", "origin", "site"),
        questions=is_question,
        tagged=is_question & (pl.col("tags").list.len() > 0),
        standing=is_question & (pl.col("removed").fill_null(ERASED) == ERASED),
    )
    chats = origins_with(lambda platform: platform.topics_are_channels, records.origins)
    counts = rows.group_by("venue", "origin", "site").sum()
    return counts.with_columns(is_channel=pl.col("origin").is_in(chats))


def venues_from(tagging: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """Each `venue`, whether it `is_by_tag` or labelled by its sites, and whether its
    `topics_are_channels`."""
    tagging = tagging.filter(pl.sum("standing").over("venue") > 0)
    tagged, has_channels = pl.sum("tagged"), pl.col("is_channel").any()
    # A few stray tags do not outweigh a forum's categories. A venue with a single site has that as
    # its label only if it has no tags, and other venues have other sites. Failing that, the topic
    # model finds topics of its own.
    has_one_site = (pl.col("site").drop_nulls().n_unique() < 2) & ~has_channels
    is_by_tag = (tagged > _LEAST_TAGGED * pl.sum("questions")) | (
        has_one_site & ((tagged > 0) | (tagging["site"].drop_nulls().n_unique() < 2))
    )
    chosen = pl.lit(settings.topic_by == "tag") if settings.topic_by else is_by_tag
    venues = tagging.group_by("venue").agg(
        is_by_tag=chosen, topics_are_channels=has_channels & ~chosen
    )
    return venues.sort("venue")
