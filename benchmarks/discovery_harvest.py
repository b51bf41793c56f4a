"""Harvest of the three strategies on the Wikispeedia closed web, with the product's frontier and no HTTP.

usage: discovery_harvest.py DATA [--topics listed|tuning|held-out] [--draws N...] [--fit]

DATA holds wikispeedia/ and topics.json. The labels only count the harvest and, with --fit, fit `strategies.toml`.
"""

import argparse
import gzip
import json
import lzma
import random
import statistics
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from kg.core.settings import Settings
from kg.sources.discovery.crawl_log import LogEntry
from kg.sources.discovery.keywords import chunker
from kg.sources.discovery.profile import Profile, suggest
from kg.sources.discovery.reading import Outlink, Reader, shape_of
from kg.sources.discovery.scoring import Scorer
from kg.tools.discover import strategies
from kg.tools.discover.frontier import Frontier

BUDGET, SEEDS, BASE = 200, 5, "http://closed.example/"
TUNING_SIZE, HELD_OUT_SIZE = 45, 30  # pages in a topic


def pairs(lines):
    table = defaultdict(list)
    for line in lines:
        key, value = line.rstrip("\n").split("\t")
        table[key].append(value)
    return table


class ClosedWeb:
    def __init__(self, folder):
        with lzma.open(folder / "pages.jsonl.xz", "rt", encoding="utf-8") as lines:
            self.pages = {page["id"]: page for page in map(json.loads, lines)}
        with gzip.open(folder / "links.tsv.gz", "rt", encoding="utf-8") as lines:
            self.links = pairs(lines)
        self.settings = Settings()
        self.read, self.link = cache(self._read), cache(self._link)

    def _read(self, name):
        page = self.pages[name]
        reading = Reader(self.settings, lambda text, language: {}).read_text(page["text"], page["title"], "en")
        reading.links = [self.link(target) for target in self.links[name] if target in self.pages]
        return reading

    def _link(self, name):
        title = self.pages[name]["title"]
        return Outlink(BASE + name, list(dict.fromkeys(chunker("en", None).stems(title))), [], [shape_of(title)], 0)

    def crawl(self, seeds, strategy):
        """Yields each page's name, with the frontier as it stands once the page is read."""
        examples = [self.read(seed) for seed in seeds]
        profile = Profile(examples=[], strategy=strategy)
        scorer = Scorer(profile.changed(**suggest(profile, [[reading] for reading in examples])), {})
        frontier = Frontier(scorer, scorer.threshold(examples), self.settings)
        frontier.replay(LogEntry(BASE + seed, "read", example=seed, reading=self.read(seed)) for seed in seeds)
        for _ in range(BUDGET):
            if not (taken := frontier.take()):
                return
            name = taken[0].removeprefix(BASE)
            frontier.add(LogEntry(taken[0], "read", taken[1], reading=self.read(name)))
            yield name, frontier


def topics(data, web, which, draws):
    """Each topic's pages and seeds."""
    members = defaultdict(set)
    for name, categories in pairs((data / "wikispeedia/categories.tsv").read_text("utf-8").splitlines()).items():
        for category in categories if name in web.pages else ():
            members[category].add(name)
    listed = {topic["category"]: topic["seeds"] for topic in json.loads((data / "topics.json").read_bytes())["topics"]}
    sizes = range(TUNING_SIZE, 10_000) if which == "tuning" else range(HELD_OUT_SIZE, TUNING_SIZE)
    others = [name for name in sorted(members) if len(members[name]) in sizes and name not in listed]
    for draw in draws:
        for category in listed if which == "listed" else others:
            candidates = sorted(name for name in members[category] if len(web.links[name]) >= 5)
            drawn = random.Random(f"{draw}{category}").sample(candidates, SEEDS)
            yield members[category], listed[category] if which == "listed" and not draw else drawn


def fit(web, cases):
    """The weights that best put on-topic links first, on frontiers that the present weights lead to."""
    samples = []
    for wanted, seeds in cases:
        for step, (_, frontier) in enumerate(web.crawl(seeds, "best")):
            waiting = np.flatnonzero(np.array(frontier.graph.tried) == 0)
            if step % 20 == 0:
                features = strategies.link_features(frontier.graph, frontier.judgements())
                good = np.array([frontier.graph.urls[node].removeprefix(BASE) in wanted for node in waiting])
                samples += [(np.stack(list(features.values()), axis=1)[waiting], good)] if good.any() else []

    def loss(weights):
        value, slope = 0.002 * weights @ weights, 0.004 * weights
        for features, good in samples:
            scores, share = features @ weights, good.sum() ** 0.5 / len(samples)
            value -= share * (scores[good].mean() - logsumexp(scores))
            slope -= share * (features[good].mean(axis=0) - softmax(scores) @ features)
        return value, slope

    fitted = minimize(loss, np.zeros(len(features)), jac=True, method="L-BFGS-B").x
    return dict(zip(features, fitted.round(1).tolist(), strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--topics", choices=["listed", "tuning", "held-out"], default="listed")
    parser.add_argument("--draws", type=int, nargs="+", default=[0], help="draw 0 of `listed` is the listed seeds")
    parser.add_argument("--fit", action="store_true")
    options = parser.parse_args()
    web = ClosedWeb(options.data / "wikispeedia")
    cases = list(topics(options.data, web, "tuning" if options.fit else options.topics, options.draws))
    if options.fit:
        print(fit(web, cases))
        return
    means = {}
    for strategy in ("breadth", "dowser", "best"):
        found = [sum(name in wanted for name, _ in web.crawl(seeds, strategy)) for wanted, seeds in cases]
        means[strategy] = mean = statistics.mean(found) / BUDGET
        print(f"{strategy:8} {mean:.3f}  {mean / means['breadth']:.2f}x breadth-first, over {len(cases)} crawls")


if __name__ == "__main__":
    main()
