"""Precision and recall of one field, from a stratified sample.

The firms that were not reviewed are simulated from each stratum's verdicts. Each bound is taken with one more verdict
against it, in the stratum where that matters most. With one large stratum this is the Clopper-Pearson interval; with
every firm reviewed it has no width. Unlike a normal interval, it allows for errors that a small sample did not meet.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

# A value is right, mistaken for the true one, or invented where there is none. A blank missed one, or there is none.
Outcome = Literal["right", "mistaken", "invented", "missed", "none"]
GIVEN: tuple[Outcome, ...] = ("right", "mistaken", "invented")
BLANK: tuple[Outcome, ...] = ("missed", "none")
# The outcomes that each measure counts against `right`.
ERRORS: dict[str, tuple[Outcome, ...]] = {"precision": ("mistaken", "invented"), "recall": ("mistaken", "missed")}
LEVEL = 0.95
DRAWS = 20_000

Numbers = NDArray[np.float64]


@dataclass(frozen=True)
class Stratum:
    firms: int
    given: int  # of its rows in the sheet, those with a value
    blank: int
    outcomes: Mapping[Outcome, int]  # of those reviewed

    def parts(self, measure: str) -> list[tuple[tuple[Outcome, ...], int]]:
        """Values and blanks are weighted apart, since a reviewer may well check more of one than of the other."""
        blank = self.blank if measure == "recall" else 0
        return [(kinds, rows) for kinds, rows in ((GIVEN, self.given), (BLANK, blank)) if rows]

    def lacks_verdicts(self, measure: str) -> bool:
        return any(not self.reviewed(kinds) for kinds, _ in self.parts(measure))

    def reviewed(self, kinds: Sequence[Outcome]) -> int:
        return sum(self.outcomes.get(kind, 0) for kind in kinds)


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


def estimate(strata: Sequence[Stratum], measure: str, draws: int = DRAWS) -> Estimate | None:
    """None where nothing falls under the measure. No stratum may lack verdicts."""
    weighted = dict.fromkeys((*GIVEN, *BLANK), 0.0)
    for stratum in strata:
        for kinds, rows in stratum.parts(measure):
            weight = stratum.firms * rows / (stratum.given + stratum.blank) / stratum.reviewed(kinds)
            for kind in kinds:
                weighted[kind] += weight * stratum.outcomes.get(kind, 0)
    if not (concerned := weighted["right"] + sum(weighted[kind] for kind in ERRORS[measure])):
        return None
    value, (low, high) = weighted["right"] / concerned, _bounds(strata, measure, draws)
    return Estimate(value, min(low, value), max(high, value))


def _bounds(strata: Sequence[Stratum], measure: str, draws: int) -> tuple[float, float]:
    random = np.random.default_rng(0)
    plain, worse, better = list[Numbers](), list[Numbers](), list[Numbers]()
    for stratum in strata:
        undrawn = stratum.firms - stratum.given - stratum.blank
        share = random.dirichlet([stratum.given, stratum.blank], draws)[:, 0]
        given = stratum.given + random.binomial(undrawn, share.clip(0, 1))
        for kinds, _ in stratum.parts(measure):
            seen = np.array([stratum.outcomes.get(kind, 0) for kind in kinds])
            unseen = (given if kinds is GIVEN else stratum.firms - given) - seen.sum()
            tally = np.array([[kind == "right", kind in ERRORS[measure]] for kind in kinds], dtype=float)
            against, in_favour = ("mistaken", "right") if kinds is GIVEN else BLANK
            for simulated, extra in ((plain, None), (worse, against), (better, in_favour)):
                shares = random.dirichlet(seen + [kind == extra for kind in kinds], draws).clip(0, 1)
                simulated.append((seen + random.multinomial(unseen, shares)) @ tally)
    whole, tail = np.sum(plain, axis=0), (1 - LEVEL) / 2
    lows = (_quantile(whole - usual + changed, tail) for usual, changed in zip(plain, worse, strict=True))
    highs = (_quantile(whole - usual + changed, 1 - tail) for usual, changed in zip(plain, better, strict=True))
    return min(lows), max(highs)


def _quantile(counts: Numbers, share: float) -> float:
    """Of the measure, over simulated counts of right values and of errors."""
    return float(np.quantile(counts[:, 0] / counts.sum(axis=1), share))
