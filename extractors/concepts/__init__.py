"""Activities, products and jobs: what a site says its owner does."""

from extractors.concepts.reader import ConceptReader

__all__ = ["ConceptReader"]
