"""A build in progress. It outlives a kill, so that the next one resumes instead of fetching everything again."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from kg.build.recipe import Recipe
from kg.files import write_text
from kg.progress import log
from kg.workspace import Workspace
from ontologies.errors import InputError, OfflineError

RESUMABLE_FOR = timedelta(days=7)
WORTH_RESUMING = timedelta(minutes=1)


@dataclass(frozen=True)
class Attempt:
    recipe: Recipe
    since: datetime  # what was fetched from then on is not fetched again


def saved_recipe(workspace: Workspace) -> Recipe:
    return Recipe.load(workspace.root / "recipe.json")


@contextmanager
def attempting(workspace: Workspace, more: Recipe, replace: bool) -> Iterator[Attempt]:
    """The recipe is remembered only once it has given a graph, so a mistyped input spoils no later build."""
    pending, started = workspace.root / "recipe.pending.json", workspace.root / "build.started"
    if replace:
        recipe = Recipe().extended(more)
    elif more == Recipe() and pending.exists():
        recipe = Recipe.load(pending)
    else:
        recipe = saved_recipe(workspace).extended(more)
    recipe.check()
    resumed = _resumed(started)
    since = resumed or _start(started)
    recipe.save(pending)
    try:
        yield Attempt(recipe, since)
    except (InputError, OfflineError):
        pending.unlink()
        if not resumed and datetime.now(UTC) - since < WORTH_RESUMING:
            started.unlink()  # or the next build would take itself for this one, and skip the sites seen since
        raise
    recipe.save(workspace.root / "recipe.json")
    pending.unlink()
    started.unlink()


def started_at(marker: Path) -> datetime:
    """When the interrupted work that left this marker began; else now."""
    return _resumed(marker) or _start(marker)


def _resumed(started: Path) -> datetime | None:
    try:
        since = datetime.fromisoformat(started.read_text(encoding="utf-8"))
    except (FileNotFoundError, ValueError):
        return None
    if datetime.now(UTC) - since > RESUMABLE_FOR:
        return None
    log.info("Resuming the build started on %s UTC.", f"{since:%Y-%m-%d at %H:%M}")
    return since


def _start(started: Path) -> datetime:
    since = datetime.now(UTC)
    write_text(started, since.isoformat())
    return since
