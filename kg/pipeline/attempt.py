"""A build in progress, which the next one resumes after a kill; and how the last one ended, for `status`."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, Literal, get_args

from kg.core.clock import timestamp
from kg.core.files import write_text
from kg.core.progress import log
from kg.core.workspace import DISK_FULL, Workspace
from kg.graph.snapshots import Snapshot
from kg.pipeline.recipe import AREA, FILES, Recipe
from ontologies.errors import InputError, OfflineError, ServiceError

RESUMABLE_FOR = timedelta(days=7)
WORTH_RESUMING = timedelta(minutes=1)
RECIPE, PENDING_RECIPE, BUILD_STARTED = "recipe.json", "recipe.pending.json", "build.started"
Outcome = Literal["published", "refused", "failed", "interrupted", "running"]
OUTCOMES = get_args(Outcome)
LAST_ATTEMPT = "last-attempt.json"


@dataclass(frozen=True)
class Attempt:
    recipe: Recipe
    since: datetime  # what was fetched from then on is not fetched again
    resumed: bool
    only_adds: bool  # it selects all that the last published build did


def saved_recipe(workspace: Workspace) -> Recipe:
    return Recipe.load(workspace.root / RECIPE)


def remember_firms(workspace: Workspace, numbers: Sequence[str]) -> None:
    """Adds these SIRENs and SIRETs to the recipe, and to that of an interrupted build, which will take its place."""
    for path in (workspace.root / RECIPE, *workspace.root.glob(PENDING_RECIPE)):
        recipe = Recipe.load(path)
        recipe.model_copy(update={"sirens": tuple(dict.fromkeys([*recipe.sirens, *numbers]))}).save(path)


@contextmanager
def attempting(workspace: Workspace, more: Recipe, replace: bool) -> Iterator[Attempt]:
    """The recipe is remembered only once it has given a graph, so a mistyped input spoils no later build."""
    pending, started = workspace.root / PENDING_RECIPE, workspace.root / BUILD_STARTED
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
    recipe.save(workspace.root / RECIPE)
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


class ShrinkError(InputError):
    """The build lost too much to be published."""

    def __init__(self, loss: str, advice: str) -> None:
        super().__init__(f"{loss} {advice}")
        self.loss = loss  # counts only, so that anyone may read it


@dataclass(frozen=True)
class LastAttempt:
    outcome: Outcome
    time: str  # when it ended; failing that, when it began
    reason: str | None = None
    public_reason: str | None = None  # in our own words: a message may quote a path, an address or a key

    def shown(self, *, public: bool) -> dict[str, Any]:
        return {"outcome": self.outcome, "time": self.time, "reason": self.public_reason if public else self.reason}


def last_attempt(workspace: Workspace) -> LastAttempt | None:
    try:
        attempt = LastAttempt(**json.loads((workspace.root / LAST_ATTEMPT).read_text(encoding="utf-8")))
    except (OSError, ValueError, TypeError):
        return None
    if attempt.outcome == "running" and not workspace.is_busy():
        return replace(attempt, outcome="interrupted")
    return attempt


@contextmanager
def recording_outcome(workspace: Workspace) -> Iterator[None]:
    """The caller holds the build lock."""
    _record(workspace, "running")
    try:
        yield
    except Exception as error:
        with suppress(OSError):  # on a full disk, the attempt reads as interrupted
            _record(workspace, "refused" if isinstance(error, ShrinkError) else "failed", error)
        raise
    _record(workspace, "published")


def gathered_at(snapshot: Snapshot) -> datetime:
    """When its sources were read. A correction, a removal or a rollback does not make a graph younger."""
    return datetime.fromisoformat(snapshot.manifest.get("gathered", snapshot.manifest["built"]))


def age_in_seconds(snapshot: Snapshot) -> int:
    return max(0, int((datetime.now(UTC) - gathered_at(snapshot)).total_seconds()))


def _record(workspace: Workspace, outcome: Outcome, error: Exception | None = None) -> None:
    reasons = (str(error) or type(error).__name__, _public_reason(error)) if error else ()
    attempt = LastAttempt(outcome, timestamp(), *reasons)
    write_text(workspace.root / LAST_ATTEMPT, json.dumps(asdict(attempt), indent=1) + "\n")


def _public_reason(error: Exception) -> str:
    if isinstance(error, ShrinkError):
        return error.loss
    if DISK_FULL.search(str(error)):
        return "The disk is full."
    if isinstance(error, InputError):
        return "An input is missing or cannot be used."
    return "An outside service failed, or is out of reach." if isinstance(error, ServiceError) else "The build failed."
