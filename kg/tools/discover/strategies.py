"""The three strategies. Each gives every node a priority; the highest is fetched first."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array, hstack
from scipy.sparse.linalg import lsqr

from kg.core.settings.discover import Strategy
from kg.tools.discover.link_graph import LinkGraph, Vector

# Fitted by benchmarks/discovery_harvest.py --fit, on topics that the reported figures do not use.
WEIGHTS = {
    "parents": 2.1,
    "best parent": 1.7,
    "siblings": 4.9,
    "co-citation": 4.5,
    "hubs": 1.2,
    "popularity": -1.2,  # a page that everyone links to says nothing of the topic
    "anchor": 1.2,
    "mention": 0.6,
    "like anchors": 3.6,
    "like shapes": 5.6,
}
# Set by judgement: the closed web has one host, and no text around its links.
CONTEXT, HINT, EXCLUDED = 1.0, 4.0, 5.0
PROFILE_SHARE = 0.3  # of a page's relevance; the rest is its likeness to the examples as wholes
LINK_LIKENESS = 0.39
TOP_PAGES = 10


@dataclass
class Judgements:
    """What is known of each page, and of each term."""

    scores: Vector  # similarity to the profile
    labels: Vector  # 1 for an example or a page marked relevant, -1 if marked irrelevant or excluded, else 0
    terms: Vector  # the profile's weights; -1 for an excluded word


def breadth(web: LinkGraph, known: Judgements) -> Vector:
    """Ties go to the link met first."""
    return np.zeros(len(web.urls))


def dowser(web: LinkGraph, known: Judgements) -> Vector:
    """A link inherits its parent's relevance; the highest, if it has several."""
    return _best_parent(web.links.matrix(len(web.pages), len(web.urls)), np.where(known.labels < 0, 0, known.scores))


def best(web: LinkGraph, known: Judgements) -> Vector:
    signs = link_features(web, known)
    shape = len(web.urls), len(web.terms)
    anchors, contexts = _present(web.anchors.matrix(*shape)), _present(web.contexts.matrix(*shape))
    wanted = np.maximum(known.terms, 0) / max(known.terms.max(initial=0), 1e-9)
    priority = (
        sum(weight * signs[name] for name, weight in WEIGHTS.items())
        + CONTEXT * np.sqrt(np.minimum(contexts @ wanted, 2))
        + HINT * np.array(web.hints)
        - EXCLUDED * (anchors @ (known.terms < 0) > 0)
    )
    return np.asarray(priority)


def link_features(web: LinkGraph, known: Judgements) -> dict[str, Vector]:
    """What speaks for each link. All of it is learnt afresh from the pages read so far."""
    pages, count, size = np.array(web.pages), len(web.pages), len(web.urls)
    words, links = web.keywords.matrix(count, len(web.terms)), web.links.matrix(count, size)
    words.data = np.sqrt(words.data) * (np.bincount(words.indices)[words.indices] > 1)
    words = _unit_rows(words)
    relevance = _relevance(words, links, known)
    surprise = relevance - relevance.mean()
    parents, followed = links.sum(axis=0), links[:, pages]

    topic = words.T @ (relevance / max(relevance.sum(), 1) - (1 - relevance) / ((1 - relevance).sum() + 5))
    topic = _peak(np.maximum(topic, 0)) + PROFILE_SHARE * _peak(np.maximum(known.terms, 0))
    anchors, traits = (
        _present(web.anchors.matrix(size, len(web.terms))),
        _present(web.traits.matrix(size, len(web.kinds))),
    )
    success = (followed @ relevance + 1) / (followed.sum(axis=1) + 3)
    return {
        "parents": (links.T @ relevance) / (parents + 2),
        "best parent": _best_parent(links, relevance),
        "siblings": links.T @ (followed @ surprise / (followed.sum(axis=1) + 3)) / np.sqrt(parents + 1),
        "co-citation": _co_citation(links, pages, surprise),
        "hubs": np.sqrt(links.T @ (relevance * success)),
        "popularity": np.log1p(parents),
        "anchor": np.sqrt(anchors @ topic),
        "mention": np.log1p(20 * (web.mentions.matrix(count, size).T @ relevance)),
        "like anchors": _outcome(anchors, pages, surprise, 1.5) / np.sqrt(np.maximum(anchors.sum(axis=1), 1)),
        "like shapes": _outcome(traits, pages, surprise * (1 + 1.5 * (known.labels > 0)), 5),
    }


def _relevance(words: csr_array, links: csr_array, known: Judgements) -> Vector:
    """From 0 to 1: likeness, in words and in links, to the examples and then to the pages most like them."""
    count = len(known.labels)
    rare_links = links @ diags_array(np.log((count + 20) / (links.sum(axis=0) + 0.5)))
    features = hstack([words, LINK_LIKENESS * _unit_rows(rare_links)], format="csr")
    own = (features * features).sum(axis=1)
    good, bad = known.labels > 0, known.labels < 0
    relevance = good.astype(float)
    for _ in range(2):
        guessed = np.where(good, 0, relevance)
        votes = good / max(good.sum(), 1) + guessed / (guessed.sum() + 3)
        votes = votes / max(votes.sum(), 1e-9) - 0.9 / (count + 20) - bad / (bad.sum() + 2)
        likeness = _against_the_best(features @ (features.T @ votes) - own * votes)
        blend = (1 - PROFILE_SHARE) * likeness + PROFILE_SHARE * _against_the_best(known.scores)
        relevance = np.where(good, 1, np.where(bad, 0, blend))
    return relevance


def _against_the_best(values: Vector) -> Vector:
    return np.clip(values / max(np.sort(values)[-TOP_PAGES:].mean(), 1e-9), 0, 1)


def _co_citation(links: csr_array, pages: np.ndarray, surprise: Vector) -> Vector:
    """A ridge regression of a page's relevance on the set of its parents."""
    cited = diags_array(np.maximum(links.sum(axis=1), 1) ** -0.25) @ links
    cited = csr_array(cited.T)
    cited = diags_array(((cited * cited).sum(axis=1) + 0.1) ** -0.5) @ cited
    return np.asarray(cited @ lsqr(cited[pages], surprise, damp=2**0.5, iter_lim=8)[0])


def _outcome(features: csr_array, pages: np.ndarray, surprise: Vector, caution: float) -> Vector:
    """How much better than usual the links that shared a link's features turned out."""
    followed = features[pages]
    return np.asarray(features @ (followed.T @ surprise / (followed.sum(axis=0) + caution)))


def _best_parent(links: csr_array, values: Vector) -> Vector:
    highest = np.zeros(links.shape[1])
    np.maximum.at(highest, links.indices, np.repeat(values, np.diff(links.indptr)))
    return highest


def _unit_rows(matrix: csr_array) -> csr_array:
    return csr_array(diags_array(1 / np.maximum(np.sqrt((matrix * matrix).sum(axis=1)), 1e-9)) @ matrix)


def _present(matrix: csr_array) -> csr_array:
    matrix.data[:] = 1
    return matrix


def _peak(values: Vector) -> Vector:
    return values / max(float(values.max(initial=0)), 1e-9)


STRATEGIES: dict[Strategy, Callable[[LinkGraph, Judgements], Vector]] = {
    "best": best,
    "dowser": dowser,
    "breadth": breadth,
}
