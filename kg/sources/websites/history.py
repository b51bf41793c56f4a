"""What earlier builds knew of firms' sites: those once proven, which stay leads, and what each looked like."""

import json
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kg.core.files import write_text
from kg.core.settings import Settings
from kg.core.urls import site_key
from kg.core.workspace import Workspace
from kg.curation.site_lists import own_files_in
from kg.sources.open_lists import is_licensed
from kg.sources.websites.leads import Lead
from kg.sources.websites.takeovers import is_telling
from kg.sources.websites.verdicts import ON_TRUST

LEADS, MARKS = "proven.json", "marks.json"
SITES_PER_FIRM = 3
UNQUOTED = {"marks", "lost"}  # the parts of an entry of `Marks` that hold no text of the site

Proven = dict[str, list[Lead]]  # by SIREN, the oldest first, so that a site that is back takes its place again
Found = Iterable[tuple[str, str, str]]  # a SIREN, its site and the lead's source


def proven_before(workspace: Workspace, settings: Settings) -> Proven:
    def may_be_read(lead: Lead) -> bool:
        return is_licensed(lead.source, settings) and not own_files_in(lead.site, None, workspace)

    return {siren: list(filter(may_be_read, leads)) for siren, leads in _load(workspace).items()}


def remember_proven(workspace: Workspace, found: Found, sirens: Collection[str]) -> None:
    """After a build. Only its `sirens` are kept, since a firm that has left may have asked to."""
    _save(workspace, {siren: leads for siren, leads in _with(_load(workspace), found).items() if siren in sirens})


def add_proven(workspace: Workspace, settings: Settings, found: Found) -> None:
    """Sites proven between two builds."""
    _save(workspace, _with(proven_before(workspace, settings), found))


def forget_proven(workspace: Workspace, sirens: Collection[str], covers: Callable[[str], bool]) -> None:
    """Strikes out these firms, the sites that `covers` names, and all reasons, since those quote sites."""
    leads = {siren: leads for siren, leads in _load(workspace).items() if siren not in sirens}
    _save(workspace, {siren: [each for each in leads[siren] if not covers(each.site)] for siren in leads})
    marks = Marks.of(workspace)
    for siren, sites in marks.seen.items():
        kept = {site: seen for site, seen in sites.items() if not covers(site)}
        marks.seen[siren] = {site: {key: seen[key] for key in seen.keys() & UNQUOTED} for site, seen in kept.items()}
    marks.save(marks.seen.keys() - set(sirens))


def _recalled(path: Path) -> dict[str, Any]:
    """A file that is missing or damaged remembers nothing, and the next build writes it again."""
    try:
        return dict(json.loads(path.read_text(encoding="utf-8")))
    except (FileNotFoundError, ValueError, TypeError):
        return {}


def _with(proven: Proven, found: Found) -> Proven:
    for siren, site, source in found:
        if source not in ON_TRUST:
            leads = {site_key(lead.site): lead for lead in [*proven.get(siren, ()), Lead(site, source, proven=True)]}
            proven[siren] = list(leads.values())[-SITES_PER_FIRM:]
    return proven


def _load(workspace: Workspace) -> Proven:
    """The file gives each firm a site, its source, a later site, its source..."""
    return {
        siren: [Lead(site, source, proven=True) for site, source in zip(cells[::2], cells[1::2], strict=False)]
        for siren, cells in _recalled(workspace.websites / LEADS).items()
    }


def _save(workspace: Workspace, proven: Mapping[str, list[Lead]]) -> None:
    cells = {siren: [cell for lead in leads for cell in (lead.site, lead.source)] for siren, leads in proven.items()}
    kept = {siren: row for siren, row in cells.items() if row}
    write_text(workspace.websites / LEADS, json.dumps(kept, indent=0, sort_keys=True))


@dataclass
class Marks:
    """What each firm's site looked like when it last counted as the firm's, and what was made of it since."""

    workspace: Workspace
    seen: dict[str, dict[str, dict[str, Any]]]  # by SIREN, then by site

    @classmethod
    def of(cls, workspace: Workspace) -> "Marks":
        return cls(workspace, _recalled(workspace.websites / MARKS))

    def former(self, siren: str, site: str) -> list[str]:
        """The marks that the site had when it last counted as the firm's."""
        return list(self.seen.get(siren, {}).get(site, {}).get("marks", ()))

    def note(self, siren: str, site: str, marks: list[str]) -> None:
        """A site that has lost all its contacts is still known by those that it had."""
        if is_telling(marks) or not self.former(siren, site):
            self.entry(siren, site)["marks"] = marks

    def save(self, sirens: Collection[str] | None = None) -> None:
        """Of these firms only, if they are given."""
        kept = {siren: sites for siren, sites in self.seen.items() if sirens is None or siren in sirens}
        write_text(self.workspace.websites / MARKS, json.dumps(kept))

    def entry(self, siren: str, site: str) -> dict[str, Any]:
        """Its "marks"; for a trusted site, whether it is "lost", and the "outcome" of its check under a "key"."""
        return self.seen.setdefault(siren, {}).setdefault(site, {})
