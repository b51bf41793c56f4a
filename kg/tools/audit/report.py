"""From a reviewed sheet to its figures, and to corrections."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from kg.core.workspace import Workspace
from kg.curation.corrections import Correction, known_vocabulary, record
from kg.tools.audit.estimates import ERRORS, LEVEL, Estimate, Stratum, estimate
from kg.tools.audit.sheet import Judgement, Review, read_review
from ontologies.errors import InputError

SHOWN_FAULTS = 20


@dataclass(frozen=True)
class FieldScore:
    reviewed: int
    precision: Estimate | None
    recall: Estimate | None


@dataclass(frozen=True)
class Audit:
    population: int
    rows: int
    scores: dict[str, FieldScore]  # by field, for those that have a verdict
    notes: list[str]
    corrections: int = 0

    @property
    def unit(self) -> str:
        return "rows" if "siren" in self.scores else "firms"

    def __str__(self) -> str:
        lines = [
            f"Weighted to {self.population:,} {self.unit} from a sample of {self.rows:,}, with {LEVEL:.0%} intervals.",
            f"{'':<14}{'reviewed':>8}  {'precision':<27}recall",
        ]
        for name, one in self.scores.items():
            lines.append(f"{name:<14}{one.reviewed:>8,}  {_shown(one.precision):<27}{_shown(one.recall)}")
        return "\n".join([*lines, *self.notes])


def _shown(found: Estimate | None) -> str:
    return f"{found.value:.1%} ({found.low:.1%} to {found.high:.1%})" if found else "not estimated"


def score(path: Path, correcting: tuple[Workspace, str] | None = None) -> Audit:
    """Precision and recall by field. `correcting` is the workspace to record the verdicts in, and their author."""
    review = read_review(path)
    if correcting and review.is_of_matches:
        raise InputError(f"{path} reviews matches, which are not kept. To correct one, put its SIREN in your list.")
    faults = review.faults[:SHOWN_FAULTS]
    notes = [f"Verdicts that cannot be read, and are left out: {len(review.faults):,}."] if faults else []
    notes += [f"  {fault}" for fault in faults]
    reviewed = {name: rows for name, rows in review.judgements.items() if any(row.outcome for row in rows)}
    if not reviewed:
        raise InputError("\n".join([f"{path} holds no verdict yet. Write yes or no in its _ok columns.", *notes]))
    if lost := review.population - sum(review.sizes.values()):
        raise InputError(f"{path} has lost every row of a stratum ({lost:,} firms). Put them back, even unreviewed.")
    scores = {name: _score(name, rows, review, notes) for name, rows in reviewed.items()}
    recorded = len(record(correcting[0], _corrections(path, review, *correcting))) if correcting else 0
    return Audit(review.population, len(next(iter(review.judgements.values()))), scores, notes, recorded)


def _score(name: str, rows: list[Judgement], review: Review, notes: list[str]) -> FieldScore:
    strata = {}
    for stratum, firms in review.sizes.items():
        own = [row for row in rows if row.stratum == stratum]
        given = sum(bool(row.value) for row in own)
        strata[stratum] = Stratum(firms, given, len(own) - given, Counter(row.outcome for row in own if row.outcome))
    reviewed = sum(bool(row.outcome) for row in rows)
    if reviewed < len(rows):
        notes.append(f"{name}: {len(rows) - reviewed:,} rows have no verdict, and are taken to be like the others.")
    if invented := sum(row.outcome == "invented" for row in rows):
        notes.append(f"{name}: {invented:,} wrong values have no {name}_true, so those firms are taken to have none.")
    measures = {}
    for measure in ERRORS:
        lacking = [stratum for stratum, counts in strata.items() if counts.lacks_verdicts(measure)]
        measures[measure] = None if lacking else estimate(list(strata.values()), measure)
        if lacking:
            cells = "filled cells" if measure == "precision" else "both filled and empty cells"
            notes.append(f"{name}: {measure} needs verdicts on {cells} in {', '.join(lacking)}.")
    return FieldScore(reviewed, **measures)


def _corrections(path: Path, review: Review, workspace: Workspace, author: str) -> Iterator[Correction]:
    """Each is checked here, where its row is known."""
    if review.faults:
        raise InputError(f"{path}, {review.faults[0]}. No correction was recorded.")
    vocabulary = known_vocabulary(workspace)
    for name, rows in review.judgements.items():
        kind = "activity" if name == "observed_naf" else name
        for row in (row for row in rows if row.outcome):
            for action, value in (("confirm" if row.outcome == "right" else "reject", row.value), ("add", row.truth)):
                try:
                    if value:
                        yield Correction(row.siren, action, kind, value, author, note="audit").checked(vocabulary)
                except InputError as error:
                    raise InputError(f"{path}, row {row.row}: {error} No correction was recorded.") from None
