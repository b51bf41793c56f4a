"""The vocabularies of a workspace: importing them, enriching them, checking and exporting them."""

from kg.core.settings import Settings
from kg.core.workspace import Workspace
from kg.vocabularies.current import vocabulary_for

__all__ = ["ensure_imported", "vocabulary_for"]


def ensure_imported(settings: Settings, workspace: Workspace | None = None) -> None:
    """For a build: fetches what was never imported, and only warns if a publisher is down."""
    from kg.vocabularies.official.importing import import_missing  # its readers and clients are slow to load

    import_missing(settings, workspace)
