"""Brings a workspace that an earlier release wrote to today's format, one format at a time.

A migration needs no network and no input file, leaves `decisions/` as it is, and can be repeated after a kill.
"""

from collections.abc import Callable

from kg.core.progress import log
from kg.core.settings import Settings, load_settings
from kg.core.workspace import FORMAT, Workspace, WorkspaceBusyError
from kg.pipeline.migrations import format_2
from ontologies.errors import EnseigneError

# By the format that each one leads to.
MIGRATIONS: dict[int, Callable[[Workspace, Settings], None]] = {2: format_2.migrate}


def migrate(workspace: Workspace, settings: Settings | None) -> None:
    """Runs the migrations that the workspace has yet to go through."""
    settings = settings or load_settings(workspace.root)
    try:
        with workspace.building():
            for target in range(workspace.format() + 1, FORMAT + 1):
                log.info("Upgrading %s to format %d. This happens once, and visits no site.", workspace.root, target)
                MIGRATIONS[target](workspace, settings)
                workspace.set_format(target)
    except WorkspaceBusyError:
        raise WorkspaceBusyError(
            f"{workspace.root} must be upgraded, and another command is working in it. Try again when it ends."
        ) from None
    except OSError as error:
        raise EnseigneError(
            f"{workspace.root} was made by an earlier release, and could not be upgraded: {error}. Nothing is lost. "
            "Stop any server that uses it, and run `enseigne status` where it can be written."
        ) from error
