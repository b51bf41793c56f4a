"""The links that wait, in the order that the strategy gives them, and the traps that are left out."""

import re
from collections import Counter, deque
from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import islice
from urllib.parse import urlsplit

import numpy as np

from kg.core.settings import Settings
from kg.core.urls import bare_host, is_under
from kg.sources.discovery.crawl_log import LogEntry
from kg.sources.discovery.duplicates import Duplicates
from kg.sources.discovery.scoring import Scorer
from kg.tools.discover.strategies import PAGE_TERMS, STRATEGIES, Judgements, LinkGraph

MAX_SEGMENTS, MAX_REPEATS, MAX_PARAMETERS = 12, 2, 6
MAX_CHAIN = 10  # pages of one pattern, each found on the one before: a calendar's "next month"
MAX_WASTED = 3
_VARIABLE = re.compile(r"[0-9a-f]{16,}|\d+|(?<==)[^&]*")
CELLS_PER_VISIT = 20_000  # the frontier is ranked less often as it grows, so that a page's cost stays flat
LOOKAHEAD = 8  # how far down `best` goes for a link whose host is free
CROWDING = 2.5  # priority that `best` takes off for each page already taken from a host: new sites come first
MAX_TRIES = 3


def pattern_of(url: str) -> str:
    """The address without its numbers and parameter values."""
    parts = urlsplit(url)
    return parts.netloc + _VARIABLE.sub("#", f"{parts.path}?{parts.query}")


class Traps:
    """Addresses that a site can make up without end."""

    def __init__(self) -> None:
        self._balance: Counter[str] = Counter()  # by pattern: duplicates less new pages
        self._chains: dict[str, int] = {}

    def record(self, url: str, parent: str | None, *, duplicate: bool, relevant: bool) -> None:
        """A relevant page starts its chain afresh, so that a good list is followed to its end."""
        self._balance[pattern_of(url)] += 1 if duplicate else -1
        self._chains[url] = 0 if relevant else self._chain(url, parent)

    def holds(self, url: str, parent: str | None) -> bool:
        parts = urlsplit(url)
        segments = [segment for segment in parts.path.split("/") if segment]
        repeats = max(Counter(segment for segment in segments if not segment.isdigit()).values(), default=0)
        if len(segments) > MAX_SEGMENTS or repeats > MAX_REPEATS or parts.query.count("&") >= MAX_PARAMETERS:
            return True
        return self._balance[pattern_of(url)] >= MAX_WASTED or self._chain(url, parent) >= MAX_CHAIN

    def _chain(self, url: str, parent: str | None) -> int:
        return self._chains.get(parent, 0) + 1 if parent and pattern_of(parent) == pattern_of(url) else 0


class Frontier:
    def __init__(self, scorer: Scorer, threshold: float, settings: Settings, forbidden: Collection[str] = ()) -> None:
        self.scorer, self.threshold, self.settings, self.forbidden = scorer, threshold, settings, forbidden
        self.strategy = scorer.profile.strategy
        self.graph, self.duplicates, self._traps = LinkGraph(settings.discovery_max_links), Duplicates(), Traps()
        self._scores: list[float] = []
        self._labels: list[int] = []
        self._order: deque[int] = deque()
        self._visits_since_ranking = 0

    def replay(self, entries: Iterable[LogEntry], retry_before: float = 0) -> None:
        """Adds past visits, but for those that were down or refused before that time, which wait again."""
        for entry in entries:
            passing = entry.status == "refused" or (entry.status == "down" and entry.tries < MAX_TRIES)
            if not (passing and entry.checked < retry_before):
                self.add(entry)

    def add(self, entry: LogEntry) -> None:
        graph, reading = self.graph, entry.reading
        node = graph.node(entry.url, graph.find(entry.parent) if entry.parent else None)
        graph.tried[node] = True
        self._visits_since_ranking += 1
        if not reading:
            return
        score, duplicate = self.scorer.score(reading), entry.status == "duplicate"
        relevant = not duplicate and score.value >= self.threshold
        self._traps.record(graph.urls[node], self.parent_of(node), duplicate=duplicate, relevant=relevant)
        if duplicate:  # its own site's links are the original's again, or a trap's
            outward = [link for link in reading.links if bare_host(link.url) != bare_host(entry.url)]
            reading = replace(reading, links=outward)
        else:
            self.duplicates.add(entry.url, reading.fingerprint)
        if reading.links or not duplicate:
            graph.add_page(node, reading)
            self._scores.append(score.value)
            liked = entry.mark or entry.example
            self._labels.append(-1 if entry.mark is False else 1 if liked else -1 if score.excluded else 0)

    @property
    def waiting(self) -> int:
        return self.graph.tried.count(0)

    def parent_of(self, node: int) -> str | None:
        parent = self.graph.parents[node]
        return None if parent is None else self.graph.urls[parent]

    def take(self, busy: Collection[str] = ()) -> tuple[str, str | None] | None:
        """The next URL and its parent; None if nothing waits, or if the best links are on `busy` hosts."""
        graph = self.graph
        due = max((len(graph.urls) + PAGE_TERMS * len(graph.pages)) // CELLS_PER_VISIT, 1)
        if self._visits_since_ranking >= due:
            self._rank()
        while self._order or self._visits_since_ranking:
            if not self._order:
                self._rank()
            for node in list(islice(self._order, LOOKAHEAD if self.strategy == "best" else 1)):
                url, parent = graph.urls[node], self.parent_of(node)
                dropped = graph.tried[node] or is_under(url, self.forbidden) or self._traps.holds(url, parent)
                if dropped or bare_host(url) not in busy:
                    self._order.remove(node)
                    graph.tried[node] = True
                    if not dropped:
                        return url, parent
                    break
            else:
                return None
        return None

    def judgements(self) -> Judgements:
        weights = {key: weight for vector in self.scorer.keywords.values() for key, weight in vector.items()}
        excluded = {key: -1 for phrases in self.scorer.excluded.values() for keys in phrases for key in keys}
        return Judgements(np.array(self._scores), np.array(self._labels), self.graph.vector(weights | excluded))

    def _rank(self) -> None:
        self._visits_since_ranking = 0
        tried, hosts = np.array(self.graph.tried, dtype=bool), np.array(self.graph.host_of)
        order = np.flatnonzero(~tried)
        if len(order):
            priority = STRATEGIES[self.strategy](self.graph, self.judgements())
            order = order[np.argsort(-priority[order], kind="stable")]
            if self.strategy == "best":
                turns = np.bincount(hosts, tried)[hosts[order]] + _places_within(hosts[order])
                rounds = turns // self.settings.discovery_host_cap
                order = order[np.lexsort((CROWDING * turns - priority[order], rounds))]
        self._order = deque(order.tolist())


def _places_within(groups: np.ndarray) -> np.ndarray:
    """For each item, how many of its group come before it."""
    by_group = np.argsort(groups, kind="stable")
    places = np.empty(len(groups), dtype=int)
    places[by_group] = np.arange(len(groups)) - np.searchsorted(groups[by_group], groups[by_group])
    return places
