"""Write a rating model of your own, tune it, and test it against a built-in one."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import lsqr

import trustprop


class Ridge(trustprop.Model):
    """rating ≈ mean + an effect of the rater + an effect of the ratee, by ridge regression."""

    def __init__(self, penalty):
        self.penalty = penalty

    def fit(self, ratings):
        self.mean = ratings["rating"].mean()
        keys = [(side, person) for side in ("rater", "ratee") for person in ratings[side]]
        numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
        rows = np.tile(np.arange(ratings.height), 2)
        design = sparse.csr_array((np.ones(len(keys)), (rows, [numbers[key] for key in keys])))
        effects = lsqr(design, ratings["rating"] - self.mean, damp=self.penalty**0.5)[0]
        self.effects = dict(zip(numbers, effects, strict=True))

    def score(self, pairs):
        return [sum(self.explain(rater, ratee).values()) for rater, ratee in pairs.rows()]

    def explain(self, rater, ratee):
        return {
            "mean": self.mean,
            "rater": self.effects.get(("rater", rater), 0),
            "ratee": self.effects.get(("ratee", ratee), 0),
        }


ratings = trustprop.generate_ratings(2_000).ratings.sort("time")

# The time split tests on the last fifth, so choose the penalty without looking at that.
earlier = ratings.head(ratings.height * 3 // 4)
candidates = {f"penalty {penalty}": Ridge(penalty) for penalty in (0.1, 3, 100)}
errors = trustprop.evaluate("ratings", earlier, model=candidates, split="random")["errors"]
print(errors.select("model", "mse"))
best = candidates[errors.sort("mse")["model"][0]]

report = trustprop.evaluate("ratings", ratings, model={"ridge": best, "lmer": "lmer"}, split="time")
print(report.compare("ridge", "lmer"))

print(trustprop.predict(ratings, from_=3, to=12, model=best))
