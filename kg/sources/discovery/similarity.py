"""The similarity of Noel et al. (2015): δ·Sim_C + (1−δ)·Sim_K."""

import math
from collections.abc import Mapping, Sequence, Set

Weights = Mapping[str, float]
Categories = Mapping[str, Set[str]]


def concept_shares(profile: Weights, page: Sequence[str], categories: Categories) -> dict[str, float]:
    """What each concept of the profile adds to equation 1. Weights are made to sum to 1, so Sim_C is at most 1."""
    total, shares = sum(profile.values()), {}
    for wanted, weight in profile.items():
        own = categories.get(wanted, frozenset())
        others = (categories.get(found, frozenset()) for found in page)
        if overlap := weight and sum(len(own & other) / max(len(own), len(other), 1) for other in others):
            shares[wanted] = weight / total * overlap / len(page)
    return shares


def keyword_shares(profile: Weights, page: Weights) -> dict[str, float]:
    """What each keyword adds to the cosine."""
    lengths = math.hypot(*profile.values()) * math.hypot(*page.values())
    return {key: weight * page[key] / lengths for key, weight in profile.items() if weight and page.get(key)}


def similarity(concepts: Weights, keywords: Weights, delta: float) -> float:
    """From the shares above. δ weighs the concepts, as in the paper's formula; its prose says the opposite."""
    return delta * sum(concepts.values()) + (1 - delta) * sum(keywords.values())
