"""The mixed model against REML fits by lme4 1.1-31 (Bates, Mächler, Bolker and Walker 2015).

The sums below are statistics of lme4's data sets sleepstudy, Dyestuff and Dyestuff2. The data sets
themselves are under the GPL, and are not part of this project.
"""

import numpy as np
import polars as pl
import pytest

import trustprop
from trustprop.papers.propagation.mixed_model import fit_mixed

# For each subject, over days 0 to 9: the sums of Reaction, Days × Reaction and Reaction².
SLEEPSTUDY = [
    (3421.3383, 17191.6103, 1227899.20131285),
    (2152.3298, 9872.0814, 464304.4885172),
    (2310.0127, 10899.5363, 537915.02863397),
    (3032.2142, 13893.1299, 924155.77816138),
    (3094.3605, 14359.0688, 964186.12728095),
    (3073.0207, 14617.8515, 981563.12239117),
    (3161.5831, 14981.3427, 1007697.64382869),
    (2953.0205, 14299.4764, 887800.03415129),
    (2500.7004, 11015.4665, 627072.62830634),
    (3757.2101, 18477.0883, 1443657.73958417),
    (2758.3447, 13525.8006, 777439.55048335),
    (3136.0268, 15721.202, 1019597.45151658),
    (2900.9775, 13585.1623, 849124.98882505),
    (3374.2154, 16303.2096, 1158926.83588142),
    (3060.3464, 14707.7778, 949201.56269238),
    (2917.0177, 14616.2121, 882449.73779117),
    (2949.8404, 14032.3285, 882150.02346884),
    (3178.8613, 15236.9669, 1022065.37627331),
]
# For each batch of five: the sums of Yield and Yield².
DYESTUFF = {
    "Dyestuff": [
        (7525, 11341025),
        (7640, 11678350),
        (7820, 12236250),
        (7490, 11238900),
        (8000, 12810000),
        (7350, 10808350),
    ],
    "Dyestuff2": [
        (31.134, 229.325332),
        (23.28, 210.351808),
        (37.606, 385.397108),
        (28.424, 189.798656),
        (30.398, 242.243604),
        (19.126, 106.237172),
    ],
}


def sleepstudy_products():
    return np.array([[[10, 45, y], [45, 285, xy], [y, xy, yy]] for y, xy, yy in SLEEPSTUDY])


def dyestuff_products(name):
    return np.array([[[5, y], [y, yy]] for y, yy in DYESTUFF[name]], float)


def test_sleepstudy():
    """Reaction ~ Days + (Days | Subject). The first subject is number 308."""
    fit = fit_mixed(sleepstudy_products(), 2)
    assert fit.criterion == pytest.approx(1743.628272, abs=1e-5)
    assert fit.fixed == pytest.approx([251.40510485, 10.46728596])
    covariance = np.array([[612.100158, 9.604409], [9.604409, 35.071714]])
    assert fit.covariance == pytest.approx(covariance, rel=1e-3)
    assert fit.residual_variance == pytest.approx(654.940008, rel=1e-3)
    assert fit.effects[0] == pytest.approx([2.258551, 9.198976], rel=1e-3)


@pytest.mark.parametrize(
    ("name", "criterion", "mean", "variance", "residual_variance"),
    [
        ("Dyestuff", 319.654277, 1527.5, 1764.05, 2451.25),
        ("Dyestuff2", 161.828278, 5.6656, 0, 13.80631),
    ],
)
def test_dyestuff(name, criterion, mean, variance, residual_variance):
    """Yield ~ 1 + (1 | Batch)"""
    fit = fit_mixed(dyestuff_products(name), 1)
    assert fit.criterion == pytest.approx(criterion, abs=1e-5)
    assert fit.fixed == pytest.approx([mean])
    assert fit.covariance.item() == pytest.approx(variance, rel=1e-3)
    assert fit.residual_variance == pytest.approx(residual_variance, rel=1e-3)
    assert fit.singular == (variance == 0)


@pytest.mark.parametrize(
    ("name", "group", "columns", "products"),
    [
        ("sleepstudy", "Subject", ["Days", "Reaction"], sleepstudy_products()),
        *((name, "Batch", ["Yield"], dyestuff_products(name)) for name in DYESTUFF),
    ],
)
def test_the_sums_are_those_of_the_data(shared, name, group, columns, products):
    groups = pl.read_csv(shared / f"data/mixed-models/{name}.csv").partition_by(group)
    for rows, expected in zip(groups, products, strict=True):
        matrix = np.column_stack([np.ones(rows.height), rows.select(columns)])
        assert matrix.T @ matrix == pytest.approx(expected, rel=1e-12)


def test_advogato(shared):
    """t13 ~ t12 * t23 + (1 + t12 + t23 | rater), on every triad."""
    community = trustprop.load(shared / "data/ratings/advogato-4-levels.csv")
    fit = community.model("lmer").function.fit
    assert (len(community.ratings), fit.observations) == (51_292, 224_412)
    assert fit.criterion == pytest.approx(-177550.80806, abs=1e-4)
    fixed = [0.54554518242, -0.059303182131, 0.22580299975, 0.15565933651]
    assert fit.fixed == pytest.approx(fixed, abs=1e-5)
    covariance = [
        [0.042924198628, -0.010859480578, -0.030174365829],
        [-0.010859480578, 0.015614561786, -0.0056293622164],
        [-0.030174365829, -0.0056293622164, 0.044191199691],
    ]
    assert fit.covariance == pytest.approx(np.array(covariance), rel=1e-3)
    assert fit.residual_variance == pytest.approx(0.025426422393, rel=1e-3)
    lin = trustprop.fit(community, model="lin")["fixed"]["estimate"].to_list()
    assert lin == pytest.approx([0.29821361883, 0.30468351148, 0.17259386587, 0.17167880612])
