"""Settings that every stage reads."""

import os
from pathlib import Path

from platformdirs import user_cache_path
from pydantic import BaseModel, Field


class GeneralSettings(BaseModel):
    offline: bool = Field(False, description="Make no request beyond loopback.")
    cache_dir: Path = Field(
        default_factory=lambda: user_cache_path("enseigne"),
        description="Downloads and imported vocabularies; default: the user's cache.",
    )
    user_agent: str = Field(
        "Enseigne/0.1 (open business graph; https://w3id.org/enseigne)", description="Sent with every request."
    )
    service_timeout: float = Field(60, gt=0, description="Seconds to wait for an outside service.")
    service_retries: int = Field(4, ge=0, description="Further tries after a 429, a 5xx or a lost connection.")
    service_backoff: float = Field(0.5, ge=0, description="Seconds before the first retry; it doubles each time.")
    jobs: int = Field(default_factory=lambda: os.cpu_count() or 1, ge=1, description="Processes; default: one a core.")
    storage: str | None = Field(None, description="fsspec URL for archives and readings; default: the workspace.")
    scheduler: str | None = Field(None, description="Address of a Dask scheduler that spreads the work.")
    keep_snapshots: int = Field(3, ge=2, description="Snapshots kept, besides pinned ones.")
    publish_personal: bool = Field(
        False, description="Keep managers' names and personal mailboxes in dumps and beyond loopback."
    )
    removal_contact: str | None = Field(None, description="Whom people write to, to be removed.")
