"""The linear models that score concepts. A model's weights have the type of its features: one for each."""

import math
from operator import mul
from typing import NamedTuple

from extractors.text.wordlists import data_table

WEIGHTS_FILE = "concepts/weights"  # under `data/fr`; `benchmarks/fit_concepts.py` writes it
HIGHEST_PROBABILITY = 0.99


class RankerFeatures(NamedTuple):
    """For which subclass is the main activity: a softmax over those that compete."""

    tfidf: float  # log of the site's TF-IDF similarity with it
    cosine: float  # that similarity, over the length of the site's vector
    lone_word: float  # the share of it that a single word gives
    phrases: float  # log of the strength of its phrases
    prominence: float  # log of the weight of the best place in which it is named
    in_title: float
    unnamed: float  # only TF-IDF points to it
    business_type: float  # how far the site speaks as firms of this subclass do
    commonness: float


class MainFeatures(NamedTuple):
    """For whether the firm does what ranks first: a logistic model."""

    bias: float
    probability: float  # log of the ranker's
    tfidf: float
    cosine: float
    named: float  # by phrases that are not ambiguous, up to 1
    prominence: float
    unnamed: float


class SecondaryFeatures(NamedTuple):
    """For whether it also does another: a logistic model."""

    bias: float
    probability: float  # square root of the ranker's
    tfidf: float  # beside the main activity's
    own_phrases: float  # those that do not name the main activity too
    same_class: float
    named: float
    prominence: float
    unnamed: float
    stated: float  # named in so many words in the site's own text
    offered: float  # stated as work of its own
    thin: float  # one ambiguous phrase in passing
    cooccurrence: float  # how natural it is beside the main activity
    goes_with: float  # it is of the same class, or yields a product typical of the main activity
    upstream: float  # it is the trade of the firm's suppliers or customers


class OfferFeatures(NamedTuple):
    """For whether it has a product, or a job: a logistic model for each. `offers.Offer` explains the features."""

    bias: float
    main: float
    special: float
    linked: float
    vote: float
    side_vote: float
    phrases: float
    named: float


class ModelWeights(NamedTuple):
    """The weights of all five models, named as in their file."""

    ranker: RankerFeatures
    main: MainFeatures
    secondary: SecondaryFeatures
    product: OfferFeatures
    job: OfferFeatures


def shipped_weights() -> ModelWeights:
    table = data_table(WEIGHTS_FILE)
    return ModelWeights(*(features(**table[model]) for model, features in ModelWeights.__annotations__.items()))


def linear_score(features: tuple[float, ...], weights: tuple[float, ...]) -> float:
    return float(sum(map(mul, features, weights)))


def probability(features: tuple[float, ...], weights: tuple[float, ...]) -> float:
    """What a logistic model gives, short of certainty."""
    return min(HIGHEST_PROBABILITY, 1 / (1 + math.exp(-linear_score(features, weights))))
