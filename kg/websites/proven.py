"""The sites that the last build proved, which the next one tries first."""

import json
from collections.abc import Iterable

from kg.files import write_text
from kg.settings import Settings
from kg.websites.leads import Lead, osm
from kg.websites.verdicts import ON_TRUST, Verdict
from kg.workspace import Workspace


def proven_before(workspace: Workspace, settings: Settings) -> dict[str, Lead]:
    try:
        saved = json.loads((workspace.websites / "proven.json").read_text(encoding="utf-8"))
        leads = {siren: Lead(site, source) for siren, (site, source) in saved.items()}
    except (FileNotFoundError, ValueError, TypeError, AttributeError):
        return {}  # it only saves crawls
    return {siren: lead for siren, lead in leads.items() if settings.share_alike or lead.source != osm.SOURCE.key}


def remember_proven(workspace: Workspace, verdicts: dict[str, Verdict], before: dict[str, Lead]) -> None:
    """A site that is only out of reach is remembered too, and tried first next time."""
    proven = {}
    for siren, verdict in verdicts.items():
        if verdict.site and verdict.source and verdict.source not in ON_TRUST:
            proven[siren] = [verdict.site, verdict.source]
        elif siren in before and verdict.status in ("unreachable", "robots", "not-searched"):
            proven[siren] = [before[siren].site, before[siren].source]
    _save(workspace, proven)


def add_proven(workspace: Workspace, settings: Settings, found: Iterable[tuple[str, str, str]]) -> None:
    """Each is a SIREN, its site and the lead's source, proven between two builds."""
    proven = {siren: [lead.site, lead.source] for siren, lead in proven_before(workspace, settings).items()}
    _save(workspace, proven | {siren: [site, source] for siren, site, source in found if source not in ON_TRUST})


def _save(workspace: Workspace, proven: dict[str, list[str]]) -> None:
    write_text(workspace.websites / "proven.json", json.dumps(proven, indent=0, sort_keys=True))
