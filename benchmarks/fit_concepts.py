"""Fits the weights of `extractors/concepts/weights.py` on labelled sites, and prints them.

usage: python -m benchmarks.fit_concepts LABELS.jsonl[:WEIGHT]...

Labels are those of `enseigne evaluate`, by site. Each firm is also read from its title alone, from a few lines of
its home page and from an inner page, at a lower weight, so that the models learn when a site says too little.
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

from extractors.concepts import model as models
from extractors.concepts.reader import ConceptReader
from extractors.evaluation import Label, read_labels
from extractors.html.document import Document
from extractors.site import parse_pages
from kg.sources.crawl import load_site
from ontologies.vocabulary import load_vocabulary

SCRAP = 0.25  # the weight of a title or a few lines, beside a whole site
SECOND_MAIN = 0.3  # a main activity that is defensible, beside the one that is labelled first
TOLERATED = 0.1  # a code that is merely defensible, beside one that is required or wrong
PENALTY = 0.5  # on the squares of the weights

Outcome = tuple[tuple[float, ...], bool, float]  # signs, whether the code is right, weight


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
            for inner in documents[1:2]:
                yield Example([replace(inner, role="home", title="Accueil", meta={})], label, SCRAP)
            count = chance.choice([1, 2, 4, 8])
            start = chance.randrange(max(1, len(home.blocks) - count))
            yield Example([replace(home, title="Accueil", blocks=home.blocks[start : start + count])], label, SCRAP)


def fit_contest(reader: ConceptReader, data: list[Example]) -> list[float]:
    rows, merits, sites = [], [], []
    for site, (documents, label, _) in enumerate(data):
        for candidate in reader.judge(documents).candidates:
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


def outcomes(reader: ConceptReader, example: Example) -> Iterator[Outcome]:
    label, candidates = example.label, reader.judge(example.documents).candidates
    led = any(c.support.sense.code in label.naf_main for c in candidates if isinstance(c.judged, models.Lead))
    for candidate in candidates:
        code, leads = candidate.support.sense.code, isinstance(candidate.judged, models.Lead)
        right = code in (label.naf or []) or (code in label.naf_main and (leads or not led))
        yield outcome(candidate.judged, right, code in (*label.naf_main, *label.naf_ok), example)


def offer_outcomes(reader: ConceptReader, example: Example) -> Iterator[tuple[str, Outcome]]:
    label = example.label
    for iri, offer in reader.judge(example.documents).offers.items():
        code = iri.rpartition("/")[2]
        scheme, wanted, tolerated = (
            ("cpf", label.cpf, label.cpf_ok) if "." in code else ("rome", label.rome, label.rome_ok)
        )
        if offer.signs and wanted is not None:
            yield scheme, outcome(offer.signs, code in wanted, code in tolerated, example)


def outcome(signs: tuple[float, ...], required: bool, tolerated: bool, example: Example) -> Outcome:
    return signs, required or tolerated, example.weight * (TOLERATED if tolerated and not required else 1)


def fit_logistic(rows: list[Outcome]) -> list[float]:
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
    # Each model judges the outcome of those before it.
    models.CONTEST = models.Contest(*fit_contest(reader, data))
    judged = [row for example in data for row in outcomes(reader, example)]
    models.LEAD = models.Lead(*fit_logistic([row for row in judged if isinstance(row[0], models.Lead)]))
    models.SIDELINE = models.Sideline(*fit_logistic([row for row in judged if isinstance(row[0], models.Sideline)]))
    offered = [row for example in data for row in offer_outcomes(reader, example)]
    models.PRODUCT = models.Fit(*fit_logistic([row for scheme, row in offered if scheme == "cpf"]))
    models.JOB = models.Fit(*fit_logistic([row for scheme, row in offered if scheme == "rome"]))
    for name in ("CONTEST", "LEAD", "SIDELINE", "PRODUCT", "JOB"):
        model = getattr(models, name)
        listed = ", ".join(f"{sign}={weight:.2f}" for sign, weight in model._asdict().items())
        print(f"{name} = {type(model).__name__}({listed})")


if __name__ == "__main__":
    main()
