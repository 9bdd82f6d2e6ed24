"""Models of ratings and ranking methods, as a researcher would write them."""

import polars as pl

import trustprop


def ratee_means(ratings, pairs):
    """What the built-in `global` predicts."""
    means = dict(ratings.group_by("ratee").agg(pl.mean("rating")).rows())
    return [means.get(ratee, ratings["rating"].mean()) for ratee in pairs["ratee"]]


class Bias(trustprop.Model):
    """The mean, plus how much higher the rater rates, plus how much higher the ratee is rated."""

    def __init__(self):
        self.offsets = {}

    def fit(self, ratings):
        self.mean = ratings["rating"].to_numpy().mean()
        for side in ("rater", "ratee"):
            for person, theirs in ratings.group_by(side).agg("rating").rows():
                self.offsets[side, person] = sum(theirs) / len(theirs) - self.mean

    def score(self, pairs):
        return [sum(self.explain(*pair).values()) for pair in pairs.rows()]

    def explain(self, rater, ratee):
        return {
            "mean": self.mean,
            "generosity": self.offsets.get(("rater", rater), 0),
            "reputation": self.offsets.get(("ratee", ratee), 0),
        }


def answers_on_the_subject(tables):
    return tables.answers.group_by("author").agg(pl.sum("weight"))


def most_answers(tables):
    return tables.posts.filter("is_answer").drop_nulls("author")["author"].value_counts()
