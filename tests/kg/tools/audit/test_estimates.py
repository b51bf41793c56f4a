from collections import Counter

import numpy as np
import pytest
from scipy.stats import binomtest

from kg.tools.audit.estimates import GIVEN, Stratum, estimate
from kg.tools.audit.sampling import allocation


def stratum(firms, **outcomes):
    given = sum(outcomes.get(kind, 0) for kind in GIVEN)
    return Stratum(firms, given, sum(outcomes.values()) - given, outcomes)


def test_estimates_agree_with_a_worked_example():
    # Weights 50, 10 and 200. Right: 950 + 70; mistaken: 50 + 10; invented: 20; missed: 400.
    strata = [
        stratum(1000, right=19, mistaken=1),
        stratum(100, right=7, mistaken=1, invented=2),
        stratum(4000, missed=2, none=18),
    ]
    assert estimate(strata, "precision").value == pytest.approx(1020 / 1100)
    assert estimate(strata, "recall").value == pytest.approx(1020 / 1480)


def test_values_and_blanks_that_are_reviewed_unequally_keep_their_weights():
    partly = Stratum(1000, given=50, blank=50, outcomes={"right": 50, "missed": 1, "none": 4})
    assert estimate([partly], "recall").value == pytest.approx(500 / 600)


@pytest.mark.parametrize("right, wrong", [(45, 5), (30, 0), (0, 10)])
def test_one_large_stratum_gives_the_exact_binomial_interval(right, wrong):
    found = estimate([stratum(10**6, right=right, invented=wrong)], "precision")
    assert (found.low, found.high) == pytest.approx(binomtest(right, right + wrong).proportion_ci(), abs=0.006)


def test_a_census_leaves_no_doubt_and_a_clean_sample_leaves_some():
    census = estimate([stratum(10, right=9, mistaken=1), stratum(5, missed=2, none=3)], "recall")
    assert census.low == census.high == pytest.approx(0.75)
    assert estimate([stratum(100, right=20), stratum(5000, none=20)], "recall").low < 0.2
    assert estimate([stratum(100, none=20)], "precision") is None


POPULATIONS = {
    "typical": [
        {"right": 880, "mistaken": 10, "invented": 10},
        {"right": 240, "mistaken": 25, "invented": 35},
        {"missed": 500, "none": 3000},
        {"missed": 150, "none": 150},
    ],
    "rare errors": [{"right": 1490, "invented": 10}, {"right": 97, "mistaken": 3}, {"missed": 100, "none": 9900}],
    "values and blanks": [
        {"right": 600, "mistaken": 60, "missed": 140, "none": 200},
        {"missed": 300, "none": 2700},
    ],
}


@pytest.mark.parametrize("name", POPULATIONS)
def test_intervals_cover_the_truth_without_being_idly_wide(name):
    random, strata = np.random.default_rng(7), POPULATIONS[name]
    whole = sum(map(Counter, strata), Counter())
    truths = {
        "precision": whole["right"] / (whole["right"] + whole["mistaken"] + whole["invented"]),
        "recall": whole["right"] / (whole["right"] + whole["mistaken"] + whole["missed"]),
    }
    sizes = {rank: sum(counts.values()) for rank, counts in enumerate(strata)}
    found = {measure: [] for measure in truths}
    for _ in range(300):
        sample = []
        for rank, drawn in allocation(sizes, 200).items():
            seen = random.multivariate_hypergeometric(list(strata[rank].values()), drawn)
            sample.append(stratum(sizes[rank], **dict(zip(strata[rank], map(int, seen), strict=True))))
        for measure in truths:
            found[measure].append(estimate(sample, measure, draws=1000))
    for measure, truth in truths.items():
        coverage = np.mean([one.low <= truth <= one.high for one in found[measure]])
        print(name, measure, f"{coverage:.3f}")
        assert coverage >= 0.94
        assert np.mean([one.value for one in found[measure]]) == pytest.approx(truth, abs=0.01)
        assert np.mean([one.high - one.low for one in found[measure]]) < (0.2 if measure == "precision" else 0.3)


def test_every_stratum_is_drawn_from_and_none_beyond_its_size():
    assert allocation({"a": 900, "b": 100}, 40) == {"a": 30, "b": 10}
    assert allocation({"a": 10**6, "b": 1}, 10) == {"a": 9, "b": 1}
    assert allocation({"a": 3, "b": 2}, 200) == {"a": 3, "b": 2}
