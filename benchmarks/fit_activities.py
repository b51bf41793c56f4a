"""Fits the weights of `extractors/concepts/signs.py` on labelled sites, and prints them.

usage: python -m benchmarks.fit_activities LABELS.jsonl[:WEIGHT]...

Labels are those of `enseigne evaluate`, by site. Each firm is also read from its title alone and from a few lines of
its home page, at a lower weight, so that the models learn when a site says too little.
"""

import argparse
import random
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from extractors.concepts import signs
from extractors.concepts.reader import ConceptReader
from extractors.document import Document
from extractors.evaluation import Label, read_labels
from extractors.site import parse_pages
from kg.crawl import load_site
from ontologies.vocabulary import load_vocabulary

SCRAP = 0.25  # the weight of a title or a few lines, beside a whole site
SECOND_MAIN = 0.3  # a main activity that is defensible, beside the one that is labelled first
PENALTY = 0.5  # on the squares of the weights


class Example(NamedTuple):
    documents: list[Document]
    label: Label
    weight: float


def examples(path: Path, weight: float) -> Iterator[Example]:
    chance = random.Random(0)
    for label in read_labels(path):
        if label.naf and label.kind in (None, "company"):
            documents = parse_pages(load_site(path.parent / label.site))[0]
            yield Example(documents, label, weight)
            home = replace(documents[0], meta={}, items=[])
            yield Example([replace(home, blocks=[])], label, SCRAP)
            count = chance.choice([1, 2, 4, 8])
            start = chance.randrange(max(1, len(home.blocks) - count))
            yield Example([replace(home, title="Accueil", blocks=home.blocks[start : start + count])], label, SCRAP)


def fit_contest(reader: ConceptReader, data: list[Example]) -> list[float]:
    rows, merits, sites = [], [], []
    for site, (documents, label, _) in enumerate(data):
        for candidate in reader.candidates(documents):
            code = candidate.support.sense.code
            rows.append(candidate.contest)
            merits.append(1.0 if code == (label.naf or [])[0] else SECOND_MAIN * (code in label.naf_main))
            sites.append(site)
    values, merit, site = np.array(rows, float), np.array(merits), np.array(sites)
    counts = np.array([example.weight for example in data]) * (np.bincount(site, merit, len(data)) > 0)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(values @ weights)
        total, right = (np.bincount(site, part, len(data)) + 1e-300 for part in (odds, odds * merit))
        slope = values.T @ (counts[site] * odds * (1 / total[site] - merit / right[site]))
        return counts @ (np.log(total) - np.log(right)) + PENALTY * weights @ weights, slope + 2 * PENALTY * weights

    return list(minimize(loss, np.zeros(values.shape[1]), jac=True, method="L-BFGS-B").x)


def outcomes(reader: ConceptReader, example: Example) -> Iterator[tuple[tuple[float, ...], bool, float]]:
    """As in scoring, a code that is merely tolerated is neither right nor wrong."""
    label, candidates = example.label, reader.candidates(example.documents)
    led = any(c.support.sense.code in label.naf_main for c in candidates if isinstance(c.judged, signs.Lead))
    for candidate in candidates:
        code, leads = candidate.support.sense.code, isinstance(candidate.judged, signs.Lead)
        right = code in (label.naf or []) or (code in label.naf_main and (leads or not led))
        if right or code not in (*label.naf_main, *label.naf_ok):
            yield candidate.judged, right, example.weight


def fit_logistic(rows: list[tuple[tuple[float, ...], bool, float]]) -> list[float]:
    values, right, counts = (np.array(column, float) for column in zip(*rows, strict=True))

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = values @ weights
        error = counts @ (np.logaddexp(0, odds) - right * odds) + PENALTY * weights @ weights
        return error, values.T @ (counts * (expit(odds) - right)) + 2 * PENALTY * weights

    return list(minimize(loss, np.zeros(values.shape[1]), jac=True, method="L-BFGS-B").x)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("labels", nargs="+")
    files = (argument.partition(".jsonl") for argument in parser.parse_args().labels)
    data = [item for stem, end, weight in files for item in examples(Path(stem + end), float(weight[1:] or 1))]
    reader = ConceptReader(load_vocabulary())
    signs.CONTEST = signs.Contest(*fit_contest(reader, data))  # the other two models judge its outcome
    judged = [row for example in data for row in outcomes(reader, example)]
    models = [
        kind(*fit_logistic([row for row in judged if type(row[0]) is kind])) for kind in (signs.Lead, signs.Sideline)
    ]
    for model in (signs.CONTEST, *models):
        weights = ", ".join(f"{name}={weight:.2f}" for name, weight in model._asdict().items())
        print(f"{type(model).__name__.upper()} = {type(model).__name__}({weights})")


if __name__ == "__main__":
    main()
