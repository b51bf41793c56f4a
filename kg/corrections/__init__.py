"""Facts that people confirmed, rejected or added. They outrank extraction and survive rebuilds."""

from kg.corrections.store import Correction, corrections, record, record_file

__all__ = ["Correction", "corrections", "record", "record_file"]
