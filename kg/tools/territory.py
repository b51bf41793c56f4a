"""A search over a territory: running it, writing its result, saving it, and what changed in it since."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import polars as pl
from pydantic import BaseModel, ConfigDict, ValidationError

from kg.core.files import write_text
from kg.core.settings import Settings
from kg.core.tabular.writing import write_table
from kg.core.workspace import Workspace
from kg.graph.concepts import has_other_edition
from kg.graph.snapshots import Snapshot, current_snapshot, find_snapshot, pin, snapshot_before
from kg.pipeline.summary import tally
from kg.search.territory.comparison import compare
from kg.search.territory.listing import Does, Filter, Territory, parse_filter, terms
from kg.sources.registry import Selection
from kg.vocabularies.descriptions import crossing_notes, homonym_note, title
from ontologies.codes.schemes import normalise_naf
from ontologies.errors import InputError
from ontologies.vocabulary import Concept, Vocabulary


class Search(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    where: str = ""
    communes: tuple[str, ...] = ()
    epcis: tuple[str, ...] = ()
    departments: tuple[str, ...] = ()

    def commune_codes(self) -> list[str]:
        return Selection(communes=self.communes, epcis=self.epcis, departments=self.departments).commune_codes

    def condition(self, vocabulary: Vocabulary) -> Filter | None:
        return parse_filter(self.where, vocabulary) if self.where.strip() else None

    def save(self, workspace: Workspace, name: str, snapshot: Snapshot) -> None:
        """Also pins the snapshot under that name, as what the next `diff` starts from."""
        write_text(_file(workspace, name), self.model_dump_json(indent=1, exclude_defaults=True) + "\n")
        pin(workspace, name, snapshot)

    @classmethod
    def saved(cls, workspace: Workspace, name: str) -> "Search":
        path = _file(workspace, name)
        if not path.exists():
            others = sorted(other.stem for other in path.parent.glob("[!.]*.json"))
            raise InputError(f"No search is saved as {name}. Saved: {', '.join(others) or 'none'}.")
        try:
            return cls.model_validate_json(path.read_text(encoding="utf-8-sig"))
        except ValidationError as error:
            raise InputError(f"{path} is damaged: {error.errors()[0]['msg']}.") from None


def _file(workspace: Workspace, name: str) -> Path:
    if not re.fullmatch(r"\w[\w -]{0,60}", name):
        raise InputError(f"A search's name is made of letters, digits, spaces and hyphens; {name!r} is not.")
    return workspace.decisions / "searches" / f"{name}.json"


@dataclass(frozen=True)
class Listing:
    rows: pl.DataFrame
    notes: list[str]  # how the filter was read, and how much of the area could be seen

    def write(self, path: str | Path) -> None:
        """XLSX, CSV or GeoJSON, by the file's suffix."""
        path = Path(path)
        if path.suffix.lower() in (".geojson", ".json"):
            write_text(path, json.dumps(self.geojson(), ensure_ascii=False) + "\n")
        elif path.suffix.lower() in (".xlsx", ".csv"):
            write_table(path, self.rows, notes=self.notes)
        else:
            raise InputError(f"{path} should end in .xlsx, .csv or .geojson.")

    def geojson(self) -> dict[str, object]:
        flat = self.rows.with_columns(pl.col(pl.List(pl.String)).list.join(" | "))
        features = []
        for row in flat.iter_rows(named=True):
            lon, lat = row.pop("lon", None), row.pop("lat", None)
            point = None if lon is None else {"type": "Point", "coordinates": [lon, lat]}
            features.append({"type": "Feature", "geometry": point, "properties": row})
        return {"type": "FeatureCollection", "description": "\n".join(self.notes), "features": features}


def run_search(snapshot: Snapshot, search: Search, personal: bool) -> Listing:
    condition, communes = search.condition(snapshot.vocabulary()), search.commune_codes()
    area = Territory.of(snapshot, communes, personal)
    rows = area.rows(condition)
    notes = [f"{len(rows):,} establishments of {rows['siren'].n_unique():,} firms, as of {snapshot.built_on}."]
    for term, _ in terms(condition):
        if isinstance(term, Does):
            concepts = [area.vocabulary.concepts[iri] for iri in term.concepts]
            notes.append(f"“{term.text}” is read as {' or '.join(map(title, concepts))}; {', '.join(term.bases)}.")
            notes += _edition_notes(term, concepts, area)
    return Listing(rows, [*notes, *_coverage(snapshot, area, communes)])


def _edition_notes(term: Does, concepts: list[Concept], area: Territory) -> Iterator[str]:
    for concept in concepts:
        if normalise_naf(term.text.rpartition(":")[2]):  # a code, not a phrase
            yield from homonym_note(area.vocabulary, concept)
        if "declared" in term.bases and has_other_edition(area.grounds.filter(basis="declared"), concept.scheme):
            yield from crossing_notes(area.vocabulary, concept)


def _coverage(snapshot: Snapshot, area: Territory, communes: list[str]) -> list[str]:
    firms = area.establishments.unique("siren")
    unread = firms.filter(pl.col("digest").is_null())["website_status"].value_counts(sort=True)
    read = firms["digest"].count()
    notes = [
        f"Coverage: {read:,} of the area's {len(firms):,} firms ({read / max(1, len(firms)):.0%}) had a site "
        "that could be read. The others can match only on what is declared or certified"
        + (f": {', '.join(f'{number:,} {status}' for status, number in unread.iter_rows())}." if len(unread) else ".")
    ]
    if empty := len(set(communes) - set(area.establishments["commune"])):
        notes.append(f"The graph has no establishment in {empty:,} of the area's {len(communes):,} communes.")
    if naf := snapshot.manifest["recipe"].get("naf"):
        notes.append(
            f"The graph was built with --naf {', '.join(naf)}: firms that declare another activity are absent."
        )
    return notes


def differences(workspace: Workspace, settings: Settings, name: str | None, since: str | None) -> Listing:
    """From the snapshot named `since`, else the one pinned with the search `name`, else the previous one."""
    search, new = Search.saved(workspace, name) if name else Search(), current_snapshot(workspace)
    before = snapshot_before(workspace, new)
    if not (start := since or name or (before and before.id)):
        raise InputError("There is no earlier snapshot to compare with. Pin this one, and come back after a build.")
    old = find_snapshot(workspace, start)
    rows = compare(workspace, settings, old, new, search.condition(new.vocabulary()), search.commune_codes())
    notes = [f"From {old.manifest['built']} to {new.manifest['built']}."]
    unreal = rows.filter(real=False)
    heading = "From the vocabulary or corrections"
    if not set(unreal["cause"].str.split(", ").explode().drop_nulls()) <= {"vocabulary", "correction"}:
        heading = "Not real"
    notes += [
        f"Real: {tally(Counter(rows.filter('real')['change']))}.",
        f"{heading}: {tally(Counter(unreal['change']))}.",
    ]
    return Listing(rows, notes)
