"""A build in progress. It outlives a kill, so that the next one resumes instead of fetching everything again."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from kg.core.files import write_text
from kg.core.progress import log
from kg.core.workspace import Workspace
from kg.pipeline.outcome import ShrinkError
from kg.pipeline.recipe import AREA, FILES, Recipe
from ontologies.errors import InputError, OfflineError

RESUMABLE_FOR = timedelta(days=7)
WORTH_RESUMING = timedelta(minutes=1)


@dataclass(frozen=True)
class Attempt:
    recipe: Recipe
    since: datetime  # what was fetched from then on is not fetched again
    resumed: bool
    only_adds: bool  # it selects all that the last published build did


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
        yield Attempt(recipe, since, resumed is not None, _only_adds(workspace, recipe))
    except ShrinkError:
        pending.unlink()
        started.unlink()  # what it fetched is in doubt, so the next build asks again
        raise
    except (InputError, OfflineError):
        pending.unlink()
        if not resumed and datetime.now(UTC) - since < WORTH_RESUMING:
            started.unlink()  # or the next build would take itself for this one, and skip the sites seen since
        raise
    recipe.save(workspace.root / "recipe.json")
    pending.unlink()
    started.unlink()


def _only_adds(workspace: Workspace, after: Recipe) -> bool:
    try:
        before = saved_recipe(workspace)
    except InputError:
        return False  # damaged, and being replaced
    lists = (*AREA, "naf", "sirens", *FILES)
    if not all(set(getattr(before, name)) <= set(getattr(after, name)) for name in lists):
        return False
    narrows_files = before.registry and after.has_area and not before.has_area
    return not (narrows_files or ((before.registry or before.has_area) and after.naf and not before.naf))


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
