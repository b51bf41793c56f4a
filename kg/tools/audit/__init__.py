"""Known error rates: a sample to review, then precision and recall from the verdicts."""

from kg.tools.audit.report import Audit, score
from kg.tools.audit.sampling import AuditSample, draw
from kg.tools.audit.sheet import is_review_sheet

__all__ = ["Audit", "AuditSample", "draw", "is_review_sheet", "score"]
