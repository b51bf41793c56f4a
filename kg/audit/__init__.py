"""Known error rates: a sample to review, then precision and recall from the verdicts."""

from kg.audit.report import Audit, score
from kg.audit.sampling import Sample, draw
from kg.audit.sheet import is_review_sheet

__all__ = ["Audit", "Sample", "draw", "is_review_sheet", "score"]
