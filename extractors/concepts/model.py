"""The linear models that judge concepts: their signs, and the weights that `benchmarks/fit_concepts.py` prints."""

import math
from operator import mul
from typing import NamedTuple


class ActivityRanker(NamedTuple):
    """Which subclass is the main activity: a softmax over those that compete."""

    wording: float
    cosine: float
    lone_word: float
    phrases: float
    prominence: float
    in_title: float
    unnamed: float
    stance: float
    commonness: float


class MainActivityModel(NamedTuple):
    """Whether the firm does what wins the contest: a logistic model."""

    bias: float
    chance: float
    wording: float
    cosine: float
    named: float
    prominence: float
    unnamed: float


class SecondaryActivityModel(NamedTuple):
    """Whether it also does another: a logistic model."""

    bias: float
    chance: float
    wording: float
    own_phrases: float
    same_class: float
    named: float
    prominence: float
    unnamed: float
    stated: float
    offered: float
    thin: float
    kinship: float
    goes_with: float
    upstream: float


class OfferModel(NamedTuple):
    """Whether it has a product, or a job: a logistic model for each."""

    bias: float
    main: float
    special: float
    linked: float
    vote: float
    side_vote: float
    phrases: float
    named: float


CONTEST = ActivityRanker(
    wording=2.01,
    cosine=3.12,
    lone_word=-2.54,
    phrases=1.19,
    prominence=1.12,
    in_title=1.36,
    unnamed=0.88,
    stance=1.37,
    commonness=1.00,
)
LEAD = MainActivityModel(bias=-0.68, chance=1.58, wording=1.43, cosine=0.58, named=0.28, prominence=0.28, unnamed=-0.39)
SIDELINE = SecondaryActivityModel(
    bias=-6.74,
    chance=1.94,
    wording=3.48,
    own_phrases=0.71,
    same_class=-0.76,
    named=2.08,
    prominence=0.79,
    unnamed=0.62,
    stated=-0.87,
    offered=0.77,
    thin=-0.21,
    kinship=1.92,
    goes_with=1.34,
    upstream=-1.92,
)
PRODUCT = OfferModel(
    bias=-4.78, main=1.54, special=1.22, linked=2.36, vote=3.79, side_vote=2.20, phrases=2.40, named=-1.36
)
JOB = OfferModel(bias=-5.85, main=2.06, special=2.91, linked=2.77, vote=4.74, side_vote=2.82, phrases=1.09, named=0.52)
DECLARED = 2.0  # not fitted, as few sites declare a code


def weigh(signs: tuple[float, ...], weights: tuple[float, ...]) -> float:
    return float(sum(map(mul, signs, weights)))


def chance(signs: tuple[float, ...], weights: tuple[float, ...]) -> float:
    return min(0.99, 1 / (1 + math.exp(-weigh(signs, weights))))
