"""What each firm's site looked like when it last counted as the firm's, and what was made of it since."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from kg.core.files import write_text
from kg.core.workspace import Workspace
from kg.sources.websites.proven import MARKS, recalled
from kg.sources.websites.tenure import is_telling


@dataclass
class Marks:
    workspace: Workspace
    seen: dict[str, dict[str, dict[str, Any]]]  # by SIREN, then by site

    @classmethod
    def of(cls, workspace: Workspace) -> "Marks":
        return cls(workspace, recalled(workspace.websites / MARKS))

    def former(self, siren: str, site: str) -> list[str]:
        return list(self.seen.get(siren, {}).get(site, {}).get("marks", ()))

    def note(self, siren: str, site: str, marks: list[str]) -> None:
        """A site that has lost all its contacts is still known by those that it had."""
        if is_telling(marks) or not self.former(siren, site):
            self._entry(siren, site)["marks"] = marks

    def is_lost(self, siren: str, site: str) -> bool:
        return bool(self.seen.get(siren, {}).get(site, {}).get("lost"))

    def note_lost(self, siren: str, site: str, lost: bool) -> None:
        self._entry(siren, site)["lost"] = lost

    def outcome(self, siren: str, site: str, key: str) -> Any:
        """What was made of the site when its pages and the firm's record had this same key, if they had."""
        entry = self.seen.get(siren, {}).get(site, {})
        return entry["outcome"] if entry.get("key") == key else None

    def note_outcome(self, siren: str, site: str, key: str, outcome: object) -> None:
        self._entry(siren, site).update(key=key, outcome=outcome)

    def save(self, sirens: Collection[str] | None = None) -> None:
        """Of these firms only, if they are given."""
        kept = {siren: sites for siren, sites in self.seen.items() if sirens is None or siren in sirens}
        write_text(self.workspace.websites / MARKS, json.dumps(kept))

    def _entry(self, siren: str, site: str) -> dict[str, Any]:
        return self.seen.setdefault(siren, {}).setdefault(site, {})
