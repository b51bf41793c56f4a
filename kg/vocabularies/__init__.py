"""The vocabularies of a workspace: importing them, enriching them, checking and exporting them."""

from kg.vocabularies.current import vocabulary_for

__all__ = ["vocabulary_for"]
