"""Build, query and publish the knowledge graph. What is exported here is the API; the rest is private."""

from kg.api import Enseigne
from kg.graph.snapshots import Snapshot
from ontologies.errors import EnseigneError, InputError, ServiceError

__all__ = ["Enseigne", "EnseigneError", "InputError", "ServiceError", "Snapshot"]
