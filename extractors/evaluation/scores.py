"""Precision, recall and F, pooled and as the mean over pages or sites."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import fmean

from extractors.evaluation.comparisons import Outcome, outcomes
from extractors.evaluation.labels import Label
from extractors.model import SiteReading
from extractors.summary import asserted_codes


@dataclass(frozen=True, slots=True)
class Figures:
    precision: float
    recall: float
    f: float

    @classmethod
    def of(cls, precision: float, recall: float) -> "Figures":
        return cls(precision, recall, 2 * precision * recall / (precision + recall or 1))


@dataclass(frozen=True, slots=True)
class Measure:
    pooled: Figures
    mean: Figures  # F is the harmonic mean of the two means, as in Fotsoh et al.
    labelled: int
    found: int


@dataclass(frozen=True, slots=True)
class Rate:
    share: float
    count: int


@dataclass(frozen=True, slots=True)
class Mistake:
    where: str
    measure: str
    wrong: list[str]
    missed: list[str]


@dataclass(slots=True)
class Evaluation:
    measures: dict[str, Measure] = field(default_factory=dict)
    rates: dict[str, Rate] = field(default_factory=dict)
    mistakes: list[Mistake] = field(default_factory=list)


def score(cases: Iterable[tuple[Label, SiteReading, str]]) -> Evaluation:
    """Each case is a label, the reading of its site or page, and the name of its first page."""
    results: dict[str, list[Outcome]] = defaultdict(list)
    checks: dict[str, list[bool]] = defaultdict(list)
    mistakes = []
    for label, reading, home in cases:
        for name, outcome in outcomes(label, reading, home):
            results[name].append(outcome)
            if outcome.wrong or outcome.missed:
                mistakes.append(Mistake(label.name, name, outcome.wrong, outcome.missed))
        for name, passed, found, wanted in _checks(label, reading):
            checks[name].append(passed)
            if not passed:
                mistakes.append(Mistake(label.name, name, found, wanted))
    measures = {name: _measure(found) for name, found in results.items()}
    return Evaluation(
        {name: measure for name, measure in measures.items() if measure.labelled or measure.found},
        {name: Rate(fmean(passed), len(passed)) for name, passed in checks.items()},
        mistakes,
    )


def _checks(label: Label, reading: SiteReading) -> Iterable[tuple[str, bool, list[str], list[str]]]:
    if label.kind is not None:
        name = "company_kept" if label.kind == "company" else "non_company_told"
        yield name, (reading.kind == "company") == (label.kind == "company"), [reading.kind], [label.kind]
    if label.kind in (None, "company") and (main := label.naf_main or (label.naf or [])[:1]):
        ranked = list(asserted_codes(reading, "naf"))
        for depth in (1, 3):
            yield f"naf_top{depth}", not set(main).isdisjoint(ranked[:depth]), ranked[:depth], main


def _measure(results: list[Outcome]) -> Measure:
    """A page with no finding has no precision, and one with no label no recall: each mean leaves those out."""
    found = [(outcome.right, outcome.right + len(outcome.wrong)) for outcome in results]
    wanted = [(outcome.right, outcome.right + len(outcome.missed)) for outcome in results]
    right, all_found, all_wanted = sum(r for r, _ in found), sum(n for _, n in found), sum(n for _, n in wanted)
    means = (fmean([hits / count for hits, count in side if count] or [0.0]) for side in (found, wanted))
    return Measure(
        Figures.of(right / (all_found or 1), right / (all_wanted or 1)), Figures.of(*means), all_wanted, all_found
    )
