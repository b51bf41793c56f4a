"""The one way to open a workspace: in today's format, and with no removal left half done.

Every command comes through here, so what is slow to load is imported only when it is needed.
"""

import logging
from pathlib import Path
from typing import TYPE_CHECKING

from kg.core.workspace import DEFAULT_WORKSPACE, FORMAT, Workspace
from ontologies.errors import EnseigneError, InputError

if TYPE_CHECKING:
    from kg.core.settings import Settings

log = logging.getLogger("enseigne")


def open_workspace(
    root: Path | str = DEFAULT_WORKSPACE, *, create: bool = False, settings: "Settings | None" = None
) -> Workspace:
    """The workspace at `root`, migrated first if an earlier release wrote it."""
    workspace = Workspace(Path(root).resolve())
    if not workspace.marker.exists():
        if not create:
            raise InputError(f"{root} is not a workspace. Run `enseigne build` first, or pick one with -w.")
        workspace.set_format(1 if workspace.snapshots.exists() else FORMAT)  # a lost marker may have been an old one
    found = workspace.format()
    if found > FORMAT:
        raise InputError(f"{root} has the newer format {found}; this release reads {FORMAT}. Upgrade Enseigne.")
    if found < FORMAT:
        from kg.pipeline.migrations import migrate

        migrate(workspace, settings)
    finish_interrupted_removal(workspace)
    return workspace


def finish_interrupted_removal(workspace: Workspace) -> None:
    """Finishes one that was killed. Failing that, readers are refused the snapshots that it has yet to clean."""
    if workspace.leftovers.exists():
        workspace.delete()
    if not workspace.pending_removal.exists() or workspace.is_busy():
        return
    from kg.core.settings import load_settings
    from kg.pipeline.removal import finish

    try:
        with workspace.building():
            if workspace.pending_removal.exists():
                log.warning("A removal is pending. Finishing it first.")
                finish(workspace, load_settings(workspace.root))
                log.warning("The removal is finished.")
    except (EnseigneError, OSError) as error:
        log.warning("A removal is unfinished, and the next command tries again: %s", error)
