"""Fits the models of `extractors/concepts/model.py` on labelled sites, and writes their weights.

usage: python -m benchmarks.fit_concepts LABELS.jsonl[:WEIGHT]... [-o FILE]

Labels are those of `enseigne evaluate`, by site. Each firm is also read from its title alone, from a few lines of
its home page and from an inner page, at a lower weight, so that the models learn when a site says too little.
Without -o, the shipped file is replaced.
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

from extractors.concepts.model import (
    WEIGHTS_FILE,
    MainFeatures,
    ModelWeights,
    OfferFeatures,
    RankerFeatures,
    SecondaryFeatures,
)
from extractors.concepts.reader import ConceptReader
from extractors.evaluation import Label, read_labels
from extractors.html.document import Document
from extractors.site import parse_pages
from extractors.text.wordlists import DATA_FOLDER
from kg.sources.crawl import load_site
from ontologies.vocabulary import load_vocabulary

SCRAP = 0.25  # the weight of a title or a few lines, beside a whole site
SECOND_MAIN = 0.3  # a main activity that is defensible, beside the one that is labelled first
TOLERATED = 0.1  # a code that is merely defensible, beside one that is required or wrong
PENALTY = 0.5  # on the squares of the weights
SCRAP_LINES = (1, 2, 4, 8)
TINY = 1e-300  # keeps a logarithm finite
HEADER = """\
# The weights of the five models that score a site's activities, products and jobs. A feature with a positive weight
# speaks for the concept, and one with a negative weight against it. extractors/concepts/model.py explains each one.
# `python -m benchmarks.fit_concepts LABELS.jsonl` writes this file.
"""

Outcome = tuple[tuple[float, ...], bool, float]  # features, whether the code is right, weight


class Example(NamedTuple):
    documents: list[Document]
    label: Label
    weight: float


def examples(path: Path, weight: float) -> Iterator[Example]:
    sampler = random.Random(0)
    for label in read_labels(path):
        if label.naf and label.kind in (None, "company"):
            documents = parse_pages(load_site(path.parent / label.site))[0]
            yield Example(documents, label, weight)
            home = replace(documents[0], meta={}, items=[])
            yield Example([replace(home, blocks=[])], label, SCRAP)
            for inner in documents[1:2]:
                yield Example([replace(inner, role="home", title="Accueil", meta={})], label, SCRAP)
            count = sampler.choice(SCRAP_LINES)
            start = sampler.randrange(max(1, len(home.blocks) - count))
            yield Example([replace(home, title="Accueil", blocks=home.blocks[start : start + count])], label, SCRAP)


def fit_ranker(reader: ConceptReader, data: list[Example]) -> list[float]:
    rows, merits, sites = [], [], []
    for site, (documents, label, _) in enumerate(data):
        for activity in reader.score(documents).activities:
            code = activity.support.candidate.code
            rows.append(activity.ranker_features)
            merits.append(1.0 if code == (label.naf or [])[0] else SECOND_MAIN * (code in label.naf_main))
            sites.append(site)
    values, merit, site = np.array(rows, float), np.array(merits), np.array(sites)
    counts = np.array([example.weight for example in data]) * (np.bincount(site, merit, len(data)) > 0)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(values @ weights)
        total, right = (np.bincount(site, part, len(data)) + TINY for part in (odds, odds * merit))
        slope = values.T @ (counts[site] * odds * (1 / total[site] - merit / right[site]))
        return counts @ (np.log(total) - np.log(right)) + PENALTY * weights @ weights, slope + 2 * PENALTY * weights

    return list(minimize(loss, np.zeros(values.shape[1]), jac=True, method="L-BFGS-B").x)


def outcomes(reader: ConceptReader, example: Example) -> Iterator[Outcome]:
    label, activities = example.label, reader.score(example.documents).activities
    main_is_right = any(
        a.support.candidate.code in label.naf_main for a in activities if isinstance(a.features, MainFeatures)
    )
    for activity in activities:
        code, is_main = activity.support.candidate.code, isinstance(activity.features, MainFeatures)
        right = code in (label.naf or []) or (code in label.naf_main and (is_main or not main_is_right))
        yield outcome(activity.features, right, code in (*label.naf_main, *label.naf_ok), example)


def offer_outcomes(reader: ConceptReader, example: Example) -> Iterator[tuple[str, Outcome]]:
    label = example.label
    for iri, offer in reader.score(example.documents).offers.items():
        code = iri.rpartition("/")[2]
        scheme, wanted, tolerated = (
            ("cpf", label.cpf, label.cpf_ok) if "." in code else ("rome", label.rome, label.rome_ok)
        )
        if offer.features and wanted is not None:
            yield scheme, outcome(offer.features, code in wanted, code in tolerated, example)


def outcome(features: tuple[float, ...], required: bool, tolerated: bool, example: Example) -> Outcome:
    return features, required or tolerated, example.weight * (TOLERATED if tolerated and not required else 1)


def fit_logistic(rows: list[Outcome]) -> list[float]:
    values, right, counts = (np.array(column, float) for column in zip(*rows, strict=True))

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = values @ weights
        error = counts @ (np.logaddexp(0, odds) - right * odds) + PENALTY * weights @ weights
        return error, values.T @ (counts * (expit(odds) - right)) + 2 * PENALTY * weights

    return list(minimize(loss, np.zeros(values.shape[1]), jac=True, method="L-BFGS-B").x)


def fit(reader: ConceptReader, data: list[Example]) -> ModelWeights:
    """Each model is fitted on the outcome of those before it, which the reader is given as they come."""
    reader.weights = reader.weights._replace(ranker=RankerFeatures(*fit_ranker(reader, data)))
    rows = [row for example in data for row in outcomes(reader, example)]
    for name, kind in (("main", MainFeatures), ("secondary", SecondaryFeatures)):
        fitted = kind(*fit_logistic([row for row in rows if isinstance(row[0], kind)]))
        reader.weights = reader.weights._replace(**{name: fitted})
    offered = [row for example in data for row in offer_outcomes(reader, example)]
    for name, wanted in (("product", "cpf"), ("job", "rome")):
        if rows := [row for scheme, row in offered if scheme == wanted]:  # labels may give no products or jobs
            reader.weights = reader.weights._replace(**{name: OfferFeatures(*fit_logistic(rows))})
    return reader.weights


def weights_file(weights: ModelWeights) -> str:
    """The text that `shipped_weights` reads."""
    lines = []
    for name, model in weights._asdict().items():
        lines += ["", f"[{name}]", *(f"{feature} = {weight:.2f}" for feature, weight in model._asdict().items())]
    return HEADER + "\n".join(lines) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("labels", nargs="+")
    parser.add_argument("-o", "--output", type=Path, default=DATA_FOLDER / f"{WEIGHTS_FILE}.toml")
    arguments = parser.parse_args()
    files = (argument.partition(".jsonl") for argument in arguments.labels)
    data = [item for stem, end, weight in files for item in examples(Path(stem + end), float(weight[1:] or 1))]
    if not data:
        parser.error("no company's site is labelled with an activity")
    arguments.output.write_text(weights_file(fit(ConceptReader(load_vocabulary()), data)), encoding="utf-8")
    print(f"Wrote {arguments.output}")


if __name__ == "__main__":
    main()
