"""Facts that people confirmed, rejected or added. They outrank extraction, survive rebuilds and can be undone."""

from kg.curation.corrections.correction import Correction
from kg.curation.corrections.recording import known_vocabulary, record, record_file
from kg.curation.corrections.store import corrections

__all__ = ["Correction", "corrections", "known_vocabulary", "record", "record_file"]
