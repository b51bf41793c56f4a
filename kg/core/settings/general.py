"""Settings that every stage reads."""

import re
from pathlib import Path
from typing import Self

from platformdirs import user_cache_path
from pydantic import BaseModel, Field, field_validator, model_validator

CONTACT = r"(?=[!-~]+$)(?:https?://[^()]+|[^@()]+@[^@()]+\.\w+)"  # it must fit in a header's comment


def _usable_cores() -> int:
    """Within the process's affinity and its container's limit."""
    from loky import cpu_count

    return int(cpu_count())


class GeneralSettings(BaseModel):
    offline: bool = Field(False, description="Make no request beyond loopback.")
    cache_dir: Path = Field(
        default_factory=lambda: user_cache_path("enseigne"),
        description="Downloads and imported vocabularies; default: the user's cache.",
    )
    contact: str | None = Field(
        None, description="Your e-mail address or web page, added to the User-Agent so that webmasters can reach you."
    )
    user_agent: str = Field("Enseigne/0.2 (open business graph)", description="Sent with every request.")
    service_timeout: float = Field(60, gt=0, description="Seconds to wait for an outside service.")
    service_retries: int = Field(4, ge=0, description="Further tries after a 429, a 5xx or a lost connection.")
    service_backoff: float = Field(0.5, ge=0, description="Seconds before the first retry; it doubles each time.")
    jobs: int = Field(default_factory=_usable_cores, ge=1, description="Processes; default: one a usable core.")
    storage: str | None = Field(None, description="fsspec URL for archives and readings; default: the workspace.")
    scheduler: str | None = Field(None, description="Address of a Dask scheduler that spreads the work.")
    keep_snapshots: int = Field(3, ge=2, description="Snapshots kept, besides pinned ones.")
    publish_personal: bool = Field(
        False, description="Keep people's names, mailboxes, numbers and profiles in dumps and beyond loopback."
    )
    removal_contact: str | None = Field(None, description="Whom people write to, to be removed.")

    @field_validator("contact")
    @classmethod
    def _check_contact(cls, contact: str | None) -> str | None:
        if contact and not re.fullmatch(CONTACT, contact):
            raise ValueError("give an e-mail address or a web address, in ASCII and with no space or bracket")
        return contact or None

    @model_validator(mode="after")
    def _name_contact(self) -> Self:
        if self.contact and self.contact not in self.user_agent:
            self.user_agent = f"{self.user_agent} ({self.contact})"
        return self
