"""Facts that people confirmed, rejected or added. They outrank extraction, survive rebuilds and can be undone."""

from kg.corrections.correction import Correction
from kg.corrections.recording import known_vocabulary, record, record_file
from kg.corrections.store import corrections

__all__ = ["Correction", "corrections", "known_vocabulary", "record", "record_file"]
