"""What people decided about firms' sites: the pins and rejections of `decisions/websites.csv`, and corrections."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Literal, NamedTuple

from kg.core.identifiers import siren_of
from kg.core.progress import log
from kg.core.tabular import find_columns, read_table
from kg.core.tabular.writing import amend
from kg.core.urls import covers, is_local, site_key, site_name
from kg.core.workspace import Workspace
from kg.curation.corrections.store import website_corrections
from kg.curation.site_lists import is_nameless, listed_site
from ontologies.errors import InputError

COPIED = "from_correction"  # marks a pin that lasts as long as the correction that made it
HEADERS: dict[str, list[str]] = {"siren": [], "site": [], "decision": [], "date": [], COPIED: []}
Decision = Literal["pin", "reject"]


class Ruling(NamedTuple):
    """A row of `decisions/websites.csv`."""

    row: int
    siren: str
    site: str
    decision: str
    date: str
    copied: bool

    def concerns(self, siren: str, site: str) -> bool:
        return self.siren == siren and site_key(self.site) == site_key(site)


@dataclass(frozen=True)
class Decisions:
    """What `decisions/websites.csv` and the corrections say of each firm's sites, by SIREN."""

    pins: dict[str, str]  # takes the place of any other site
    rejections: dict[str, list[str]]
    added: dict[str, list[str]] = field(default_factory=dict)  # added or confirmed: read beside the firm's own

    @classmethod
    def of(cls, workspace: Workspace) -> "Decisions":
        decisions, corrections = cls({}, {}), website_corrections(workspace)
        rulings = _rulings(workspace)
        if rulings and (corrections or any(ruling.copied for ruling in rulings)):
            with workspace.deciding():
                rulings = settled_rulings(workspace)
        for ruling in rulings:
            if ruling.decision == "reject":
                decisions.rejections.setdefault(ruling.siren, []).append(ruling.site)
            elif _is_readable(ruling, workspace):
                decisions.pins[ruling.siren] = ruling.site
        refused = {(siren, site_key(site)) for siren, sites in decisions.rejections.items() for site in sites}
        for each in corrections:
            if each.action == "reject":
                decisions._reject(each.siren, each.value)
            elif (each.siren, site_key(each.value)) not in refused:
                decisions.added.setdefault(each.siren, []).append(each.value)
        return decisions

    def _reject(self, siren: str, site: str) -> None:
        self.rejections.setdefault(siren, []).append(site)
        if siren in self.added:
            self.added[siren] = [other for other in self.added[siren] if not covers(site, other)]
        if siren in self.pins and covers(site, self.pins[siren]):
            del self.pins[siren]

    def rejects(self, siren: str, site: str) -> bool:
        """A page that was pinned or added on a rejected host stands."""
        if not any(covers(rejected, site) for rejected in self.rejections.get(siren, ())):
            return False
        if any(site_key(rejected) == site_key(site) for rejected in self.rejections[siren]):
            return True
        return site_key(site) not in map(site_key, [self.pins.get(siren, ""), *self.added.get(siren, ())])


def decide(workspace: Workspace, siren: str, site: str, decision: Decision) -> str:
    """Pins or rejects a site from the next build on, and returns its name. The latest word on a pair stands."""
    siren, site = siren_of(siren), listed_site(site, None, workspace) if decision == "pin" else site_name(site)

    def is_replaced(other: Ruling) -> bool:
        rival = other.siren == siren and other.decision == "pin" and (decision == "pin" or covers(site, other.site))
        return rival or other.concerns(siren, site)

    with workspace.deciding():
        replaced = {other.row for other in settled_rulings(workspace) if is_replaced(other)}
        row = {"siren": siren, "site": site, "decision": decision, "date": date.today().isoformat()}
        amend(_file(workspace), HEADERS, dropped=replaced, added=[row])
    if decision == "pin" and siren not in Decisions.of(workspace).pins:
        log.warning("A correction rejects it. The pin waits for: enseigne correct %s restore website %s", siren, site)
    return site


def settled_rulings(workspace: Workspace) -> list[Ruling]:
    """The file's rows, once those that merely copy a correction are tied to it. The caller holds the lock.

    A file with no column `from_correction` dates from when each correction of a website was also written here.
    """
    if not (path := _file(workspace)).exists():
        return []
    corrections = website_corrections(workspace)
    latest = {(each.siren, site_key(each.value)): each.action for each in corrections}
    accepted = {(each.siren, site_key(each.value)) for each in corrections if each.action != "reject"}
    untied = COPIED not in find_columns(path, HEADERS)
    rulings, dropped, tied = _rulings(workspace), set(), {}
    for ruling in rulings:
        pair = ruling.siren, site_key(ruling.site)
        if (ruling.copied and pair not in accepted) or (untied and ruling.decision == latest.get(pair) == "reject"):
            dropped.add(ruling.row)
        elif untied and ruling.decision == "pin" and latest.get(pair) in ("add", "confirm"):
            tied[ruling.row] = {COPIED: "yes"}
    if not (untied or dropped):
        return rulings
    amend(path, HEADERS, dropped=dropped, changed=tied)
    return _rulings(workspace)


def withdraw(workspace: Workspace, rulings: Sequence[Ruling]) -> None:
    if rulings:
        amend(_file(workspace), HEADERS, dropped={ruling.row for ruling in rulings})


def _file(workspace: Workspace) -> Path:
    return workspace.decisions / "websites.csv"


def _rulings(workspace: Workspace) -> list[Ruling]:
    if not (path := _file(workspace)).exists():
        return []
    rulings = []
    table = read_table(path, HEADERS, required=["siren", "site", "decision"])
    for row, siren, site, decision, day, copied in table.iter_rows():
        try:
            if not siren or not site or (decision or "").lower() not in ("pin", "reject"):
                raise InputError("it needs a SIREN, a site, and `pin` or `reject`.")
            # Neither a folder that has gone nor a cell that names nothing may stop every build.
            name = site if Path(site).is_absolute() or is_nameless(site) else site_name(site, path.parent)
            rulings.append(Ruling(row, siren_of(siren), name, decision.lower(), day or "", bool(copied)))
        except InputError as error:
            raise InputError(f"{path}, row {row}: {error}") from None
    return rulings


def _is_readable(pin: Ruling, workspace: Workspace) -> bool:
    try:
        if is_local(pin.site) and (is_nameless(pin.site) or Path(pin.site).exists()):
            listed_site(pin.site, _file(workspace), workspace)
    except InputError as error:
        log.warning("%s, row %d is set aside: %s", _file(workspace).name, pin.row, error)
        return False
    return True
