"""How the last build ended, for `status`, `/healthz` and `/metrics`."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from typing import Any, Literal, get_args

from kg.core.files import write_text
from kg.core.workspace import DISK_FULL, Workspace
from kg.graph.snapshots import Snapshot
from ontologies.errors import InputError, ServiceError

Outcome = Literal["published", "refused", "failed", "interrupted", "running"]
OUTCOMES = get_args(Outcome)
FILE_NAME = "last-attempt.json"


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
        attempt = LastAttempt(**json.loads((workspace.root / FILE_NAME).read_text(encoding="utf-8")))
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
    attempt = LastAttempt(outcome, f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}", *reasons)
    write_text(workspace.root / FILE_NAME, json.dumps(asdict(attempt), indent=1) + "\n")


def _public_reason(error: Exception) -> str:
    if isinstance(error, ShrinkError):
        return error.loss
    if DISK_FULL.search(str(error)):
        return "The disk is full."
    if isinstance(error, InputError):
        return "An input is missing or cannot be used."
    return "An outside service failed, or is out of reach." if isinstance(error, ServiceError) else "The build failed."
