import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, roc_auc_score

from trustprop.evaluation.metrics import curve, spearman


@given(st.lists(st.tuples(st.integers(0, 5), st.booleans()), max_size=30))
def test_areas_equal_scikit_learns(rows):
    scores, positive = map(np.array, zip(*rows, (2, True), (3, False), strict=True))
    found = curve(scores.astype(float), positive)
    assert found.roc_auc == pytest.approx(roc_auc_score(positive, scores))
    assert found.pr_auc == pytest.approx(average_precision_score(positive, scores))


def test_what_is_undefined_is_none():
    assert curve(np.arange(3.0), np.ones(3, bool)) is None
    assert spearman(np.ones(5), np.arange(5.0)) == (None, None)
