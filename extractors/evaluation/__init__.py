"""Scores the extractors against labelled sites or pages."""

from extractors.evaluation.labels import Label, read_labels
from extractors.evaluation.scores import Evaluation, score

__all__ = ["Evaluation", "Label", "read_labels", "score"]
