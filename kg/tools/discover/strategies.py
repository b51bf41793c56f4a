"""The three strategies. Each gives every node a priority; the highest is fetched first."""

import tomllib
from array import array
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array, hstack
from scipy.sparse.linalg import lsqr

from kg.core.settings import Strategy
from kg.core.urls import bare_host, site_key
from kg.sources.discovery.keywords import keys_of
from kg.sources.discovery.reading import Outlink, PageReading, shape_of

Vector = NDArray[np.float64]
PAGE_TERMS = 250
ANCHOR_TERMS, CONTEXT_TERMS, ANCHORS = 10, 24, 3  # kept for one link, from its first few parents


class Numbering(dict[str, int]):
    def __missing__(self, key: str) -> int:
        self[key] = len(self)
        return len(self) - 1


class GrowingMatrix:
    """A sparse matrix that grows."""

    def __init__(self) -> None:
        self._rows, self._columns, self._values = array("i"), array("i"), array("f")

    def add(self, row: int, columns: Iterable[int], values: Iterable[float] | None = None) -> None:
        self._columns.extend(columns)
        added = len(self._columns) - len(self._rows)
        self._rows.extend([row] * added)
        self._values.extend([1.0] * added if values is None else values)

    def matrix(self, rows: int, columns: int) -> csr_array:
        cells = np.array(self._values), (np.array(self._rows), np.array(self._columns))
        return csr_array(cells, shape=(rows, columns))


class LinkGraph:
    """A node is a URL, numbered as it is met. A page is a node that was read."""

    def __init__(self, max_nodes: int) -> None:
        self.max_nodes = max_nodes
        self.nodes: dict[str, int] = {}
        self.urls: list[str] = []
        self.parents: list[int | None] = []  # the node that first linked to each
        self.hosts, self.terms, self.kinds = Numbering(), Numbering(), Numbering()
        self.host_of, self.tried, self.hints = array("i"), array("b"), array("b")
        self.pages = array("i")  # the node of each page
        self.keywords = GrowingMatrix()  # page x term
        self.links = GrowingMatrix()  # page x node
        self.mentions = GrowingMatrix()  # page x node: how much the page's text says the link's words
        self.anchors, self.contexts = GrowingMatrix(), GrowingMatrix()  # node x term
        self.traits = GrowingMatrix()  # node x kind of link
        self._anchor_counts = array("b")

    def node(self, url: str, parent: int | None = None) -> int:
        if (key := site_key(url)) not in self.nodes:
            self.nodes[key] = len(self.urls)
            self.urls.append(url)
            self.parents.append(parent)
            self.host_of.append(self.hosts[bare_host(url)])
            self.tried.append(False)
            self.hints.append(0)
            self._anchor_counts.append(0)
        return self.nodes[key]

    def find(self, url: str) -> int | None:
        return self.nodes.get(site_key(url))

    def add_page(self, node: int, reading: PageReading) -> None:
        page = len(self.pages)
        self.pages.append(node)
        self.tried[node] = True
        terms = dict(islice(((key, weight) for key, weight in reading.keywords.items() if " " not in key), PAGE_TERMS))
        self.keywords.add(page, map(self.terms.__getitem__, terms), terms.values())
        if not self._anchor_counts[node]:  # an example: its title stands for the anchor it lacks
            words = [key for word in reading.title.split() for key in keys_of(word, reading.language)]
            self._describe(node, Outlink("", words, [], [shape_of(reading.title)], 0))
        targets = {}
        for link in reading.links:
            if len(self.urls) < self.max_nodes or self.find(link.url) is not None:
                targets[self.node(link.url, node)] = link
        targets.pop(node, None)
        self.links.add(page, targets)
        weights = (min((reading.keywords.get(word, 0) for word in link.anchor), default=0) for link in targets.values())
        said = {target: weight for target, weight in zip(targets, weights, strict=True) if weight}
        self.mentions.add(page, said, said.values())
        for target, link in targets.items():
            self._describe(target, link)

    def vector(self, weights: Mapping[str, float]) -> Vector:
        vector = np.zeros(len(self.terms))
        for key, weight in weights.items():
            if key in self.terms:
                vector[self.terms[key]] = weight
        return vector

    def _describe(self, node: int, link: Outlink) -> None:
        if self._anchor_counts[node] < ANCHORS:
            self._anchor_counts[node] += 1
            words = link.anchor[:ANCHOR_TERMS]
            self.anchors.add(node, map(self.terms.__getitem__, words))
            self.contexts.add(node, map(self.terms.__getitem__, link.context[:CONTEXT_TERMS]))
            self.traits.add(node, map(self.kinds.__getitem__, link.traits))
            self.hints[node] = self.hints[node] or link.hint


_NUMBERS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
WEIGHTS, _UNFITTED, _SMOOTHING = _NUMBERS["weights"], _NUMBERS["unfitted"], _NUMBERS["smoothing"]
_RELEVANCE, _FEATURES = _NUMBERS["relevance"], _NUMBERS["features"]
PROFILE_SHARE: float = _RELEVANCE["profile_share"]
TINY = 1e-9  # in place of a divisor of 0


@dataclass
class Judgements:
    """What is known of each page, and of each term."""

    scores: Vector  # similarity to the profile
    labels: Vector  # 1 for an example or a page marked relevant, -1 if marked irrelevant or excluded, else 0
    terms: Vector  # the profile's weights; -1 for an excluded word


def breadth(graph: LinkGraph, known: Judgements) -> Vector:
    """The same priority for all, so that the link met first goes first."""
    return np.zeros(len(graph.urls))


def dowser(graph: LinkGraph, known: Judgements) -> Vector:
    """A link inherits its parent's relevance; the highest, if it has several."""
    links = graph.links.matrix(len(graph.pages), len(graph.urls))
    return _best_parent(links, np.where(known.labels < 0, 0, known.scores))


def best(graph: LinkGraph, known: Judgements) -> Vector:
    """A weighted sum of `link_features`, and of the words around each link."""
    features = link_features(graph, known)
    shape = len(graph.urls), len(graph.terms)
    anchors, contexts = _present(graph.anchors.matrix(*shape)), _present(graph.contexts.matrix(*shape))
    wanted = np.maximum(known.terms, 0) / max(known.terms.max(initial=0), TINY)
    priority = (
        sum(weight * features[name] for name, weight in WEIGHTS.items())
        + _UNFITTED["context"] * np.sqrt(np.minimum(contexts @ wanted, 2))
        + _UNFITTED["hint"] * np.array(graph.hints)
        - _UNFITTED["excluded"] * (anchors @ (known.terms < 0) > 0)
    )
    return np.asarray(priority)


def link_features(graph: LinkGraph, known: Judgements) -> dict[str, Vector]:
    """The value of each feature for every node, learnt afresh from the pages read so far."""
    pages, count, size = np.array(graph.pages), len(graph.pages), len(graph.urls)
    words, links = graph.keywords.matrix(count, len(graph.terms)), graph.links.matrix(count, size)
    words.data = np.sqrt(words.data) * (np.bincount(words.indices)[words.indices] > 1)
    words = _unit_rows(words)
    relevance = _relevance(words, links, known)
    surprise = relevance - relevance.mean()
    parents, followed = links.sum(axis=0), links[:, pages]

    off_topic = (1 - relevance) / ((1 - relevance).sum() + _SMOOTHING["off_topic"])
    topic = words.T @ (relevance / max(relevance.sum(), 1) - off_topic)
    topic = _peak(np.maximum(topic, 0)) + PROFILE_SHARE * _peak(np.maximum(known.terms, 0))
    anchors = _present(graph.anchors.matrix(size, len(graph.terms)))
    traits = _present(graph.traits.matrix(size, len(graph.kinds)))
    tries = followed.sum(axis=1) + _SMOOTHING["followed"]
    success = (followed @ relevance + 1) / tries
    like_anchors = _outcome(anchors, pages, surprise, _SMOOTHING["anchors"])
    examples_first = surprise * (1 + _FEATURES["example_bonus"] * (known.labels > 0))
    return {
        "parents": (links.T @ relevance) / (parents + _SMOOTHING["parents"]),
        "best parent": _best_parent(links, relevance),
        "siblings": links.T @ (followed @ surprise / tries) / np.sqrt(parents + 1),
        "co-citation": _co_citation(links, pages, surprise),
        "hubs": np.sqrt(links.T @ (relevance * success)),
        "popularity": np.log1p(parents),
        "anchor": np.sqrt(anchors @ topic),
        "mention": np.log1p(_FEATURES["mention_scale"] * (graph.mentions.matrix(count, size).T @ relevance)),
        "like anchors": like_anchors / np.sqrt(np.maximum(anchors.sum(axis=1), 1)),
        "like shapes": _outcome(traits, pages, examples_first, _SMOOTHING["shapes"]),
    }


def _relevance(words: csr_array, links: csr_array, known: Judgements) -> Vector:
    """From 0 to 1: likeness, in words and in links, to the examples and then to the pages most like them."""
    count = len(known.labels) + _SMOOTHING["pages"]
    rare_links = links @ diags_array(np.log(count / (links.sum(axis=0) + _SMOOTHING["citations"])))
    features = hstack([words, _RELEVANCE["link_likeness"] * _unit_rows(rare_links)], format="csr")
    own = (features * features).sum(axis=1)
    good, bad = known.labels > 0, known.labels < 0
    relevance = good.astype(float)
    for _ in range(2):
        guessed = np.where(good, 0, relevance)
        votes = good / max(good.sum(), 1) + guessed / (guessed.sum() + _SMOOTHING["guessed"])
        against = _RELEVANCE["usual_page"] / count + bad / (bad.sum() + _SMOOTHING["rejected"])
        votes = votes / max(votes.sum(), TINY) - against
        likeness = _against_the_best(features @ (features.T @ votes) - own * votes)
        blend = (1 - PROFILE_SHARE) * likeness + PROFILE_SHARE * _against_the_best(known.scores)
        relevance = np.where(good, 1, np.where(bad, 0, blend))
    return relevance


def _against_the_best(values: Vector) -> Vector:
    return np.clip(values / max(np.sort(values)[-_RELEVANCE["top_pages"] :].mean(), TINY), 0, 1)


def _co_citation(links: csr_array, pages: np.ndarray, surprise: Vector) -> Vector:
    """A ridge regression of a page's relevance on the set of its parents."""
    cited = diags_array(np.maximum(links.sum(axis=1), 1) ** _FEATURES["hub_exponent"]) @ links
    cited = csr_array(cited.T)
    cited = diags_array(((cited * cited).sum(axis=1) + _SMOOTHING["cited"]) ** -0.5) @ cited
    return np.asarray(cited @ lsqr(cited[pages], surprise, damp=2**0.5, iter_lim=_FEATURES["regression_steps"])[0])


def _outcome(features: csr_array, pages: np.ndarray, surprise: Vector, smoothing: float) -> Vector:
    """How much better than usual the links that shared a link's features turned out."""
    followed = features[pages]
    return np.asarray(features @ (followed.T @ surprise / (followed.sum(axis=0) + smoothing)))


def _best_parent(links: csr_array, values: Vector) -> Vector:
    highest = np.zeros(links.shape[1])
    np.maximum.at(highest, links.indices, np.repeat(values, np.diff(links.indptr)))
    return highest


def _unit_rows(matrix: csr_array) -> csr_array:
    return csr_array(diags_array(1 / np.maximum(np.sqrt((matrix * matrix).sum(axis=1)), TINY)) @ matrix)


def _present(matrix: csr_array) -> csr_array:
    matrix.data[:] = 1
    return matrix


def _peak(values: Vector) -> Vector:
    return values / max(float(values.max(initial=0)), TINY)


STRATEGIES: dict[Strategy, Callable[[LinkGraph, Judgements], Vector]] = {
    "best": best,
    "dowser": dowser,
    "breadth": breadth,
}
