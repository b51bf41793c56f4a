"""The part of the web seen so far, as sparse matrices, so that the whole frontier is ranked in a few products."""

from array import array
from collections.abc import Iterable, Mapping
from itertools import islice

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kg.core.urls import bare_host, site_key
from kg.sources.discovery.reading import Outlink, PageReading, shape_of
from kg.sources.discovery.words import keys_of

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
