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
from kg.core.tabular.writing import csv_bytes, parquet_bytes, write_file, write_table
from kg.core.workspace import Workspace
from kg.graph.concepts import has_other_edition
from kg.graph.snapshots import Snapshot, current_snapshot, find_snapshot, pin, snapshot_before
from kg.pipeline.summary import tally
from kg.search.formats import counted
from kg.search.territory.comparison import compare
from kg.search.territory.criteria import Circle, Criterion
from kg.search.territory.filters import Does, Filter, Joined, criterion, parse_filter, sought, terms
from kg.search.territory.listing import Territory
from kg.sources.registry import Selection
from kg.vocabularies.descriptions import crossing_notes, homonym_note, title
from ontologies.codes.schemes import normalise_naf
from ontologies.errors import InputError
from ontologies.vocabulary import Vocabulary

DISTANCE_DIGITS = 2  # 10 m


class Search(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    where: str = ""
    communes: tuple[str, ...] = ()
    epcis: tuple[str, ...] = ()
    departments: tuple[str, ...] = ()
    near: str = ""
    radius: float | str | None = None
    staff: str = ""
    created: str = ""
    legal_forms: tuple[str, ...] = ()
    keep_unknown: bool = False

    def commune_codes(self) -> list[str]:
        return Selection(communes=self.communes, epcis=self.epcis, departments=self.departments).commune_codes

    def circle(self) -> Circle | None:
        return Circle.parse(self.near, self.radius) if self.near or self.radius is not None else None

    def condition(self, vocabulary: Vocabulary) -> Filter | None:
        """The filter, and all the options that narrow it."""
        parts = [parse_filter(self.where, vocabulary)] if self.where.strip() else []
        parts += [criterion(name, text) for name, text in (("staff", self.staff), ("created", self.created)) if text]
        if self.legal_forms:
            parts.append(Joined("OR", tuple(criterion("legal_form", form) for form in self.legal_forms)))
        if circle := self.circle():
            parts.append(circle.criterion())
        return Joined("AND", tuple(parts)) if parts else None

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

    def write(self, path: str | Path, *, plain: bool = False) -> None:
        """XLSX, CSV, Parquet or GeoJSON, by the file's suffix. CSV is for French Excel, or if `plain` for programs."""
        path = Path(path)
        if path.suffix.lower() in (".geojson", ".json"):
            write_text(path, json.dumps(self.geojson(), ensure_ascii=False) + "\n")
        elif path.suffix.lower() == ".parquet":
            write_file(path, parquet_bytes(self.rows, self.notes))
        elif path.suffix.lower() == ".csv" and plain:
            write_file(path, self.plain_csv())
        elif path.suffix.lower() in (".xlsx", ".csv"):
            write_table(path, self.rows, notes=self.notes)
        else:
            raise InputError(f"{path} should end in .xlsx, .csv, .parquet or .geojson.")

    def plain_csv(self) -> bytes:
        """A phone starts with a plus sign, and was checked to be no formula."""
        return csv_bytes(self.rows, excel=False, untouched=("phone", "firm_phone"))

    def geojson(self) -> dict[str, object]:
        flat = self.rows.with_columns(pl.col(pl.List(pl.String)).list.join(" | "), pl.col(pl.Date).cast(pl.String))
        features = []
        for row in flat.iter_rows(named=True):
            lon, lat = row.pop("lon", None), row.pop("lat", None)
            point = None if lon is None else {"type": "Point", "coordinates": [lon, lat]}
            features.append({"type": "Feature", "geometry": point, "properties": row})
        return {"type": "FeatureCollection", "description": "\n".join(self.notes), "features": features}


def run_search(snapshot: Snapshot, search: Search, personal: bool) -> Listing:
    condition, communes = search.condition(snapshot.vocabulary()), search.commune_codes()
    area = Territory.of(snapshot, communes, personal)
    rows, circle = area.rows(condition, sought(condition), search.keep_unknown), search.circle()
    size = f"{counted(len(rows), 'establishment')} of {counted(rows['siren'].n_unique(), 'firm')}"
    notes = [f"{size}, as of {snapshot.built_on}."]
    for term, _ in terms(condition):
        if isinstance(term, Does):
            notes += _activity_notes(term, area, circle)
        elif isinstance(term, Criterion):
            if not search.keep_unknown:
                _require_values(term, area)
            notes.append(f"“{term.text}” is read as {term.reading}.")
    notes += _unknown_notes(area, condition, search.keep_unknown)
    inside = area.establishments
    if circle:
        rows = rows.with_columns(distance_km=circle.distance().round(DISTANCE_DIGITS))
        rows = rows.sort("distance_km", nulls_last=True, maintain_order=True)
        inside = inside.filter(circle.criterion().test.fill_null(True))
        if inside.is_empty():
            circle.require_france()
        communes = [code for code in circle.communes() if not communes or code in communes]
    absent = set(communes) - set(area.establishments["commune"])
    return Listing(rows, [*notes, *_coverage(snapshot, inside, len(absent), len(communes))])


def _require_values(term: Criterion, area: Territory) -> None:
    """An empty list would pass for an answer."""
    rows = area.establishments
    if term.column and len(rows) and not rows[term.column].count():
        raise InputError(
            f"The graph has no {term.subject} for any of the area's {len(rows):,} establishments. "
            "Build it from a source that gives one, such as SIRENE's own files, or leave that filter out."
        )


def _unknown_notes(area: Territory, condition: Filter | None, kept: bool) -> Iterator[str]:
    undecided = area.undecided(condition)
    criteria = [term for term, _ in terms(condition) if isinstance(term, Criterion)]
    lacking = {term.subject: len(undecided.filter(term.test.is_null())) for term in criteria}
    if len(undecided):
        causes = ", ".join(f"{number:,} with no {subject}" for subject, number in lacking.items() if number)
        outcome = "They are in the list." if kept else "They are left out; --keep-unknown lists them too."
        yield f"Unknown: {counted(len(undecided), 'establishment')} may or may not pass: {causes}. {outcome}"


def _activity_notes(term: Does, area: Territory, circle: Circle | None) -> Iterator[str]:
    concepts = [area.vocabulary.concepts[iri] for iri in term.concepts]
    yield f"“{term.text}” is read as {' or '.join(map(title, concepts))}; {', '.join(term.bases)}."
    if term.filed_under:
        yield f"SIRENE has no code for “{term.text}”: it needs a site that shows it. Search also reads signs."
    for subclass in (area.vocabulary.concepts[iri] for iri in term.filed_under):
        declaring = Does(subclass.code, (subclass.iri,), ("declared",))
        size = area.establishments.filter(area.passing(declaring), circle.criterion().test if circle else True).height
        yield f"It is filed, among others, under {title(subclass)}: `list {subclass.code}` has {size:,} in the area."
    for concept in concepts:
        if normalise_naf(term.text.rpartition(":")[2]):  # a code, not a phrase
            yield from homonym_note(area.vocabulary, concept)
        if "declared" in term.bases and has_other_edition(area.grounds.filter(basis="declared"), concept.scheme):
            yield from crossing_notes(area.vocabulary, concept)


def _coverage(snapshot: Snapshot, establishments: pl.DataFrame, absent: int, communes: int) -> list[str]:
    firms = establishments.unique("siren")
    unread = firms.filter(pl.col("digest").is_null())["website_status"].value_counts(sort=True)
    read = firms["digest"].count()
    notes = [
        f"Coverage: {read:,} of the area's {len(firms):,} firms ({read / max(1, len(firms)):.0%}) had a site "
        "that could be read. The others can match only on what is declared or certified"
        + (f": {', '.join(f'{number:,} {status}' for status, number in unread.iter_rows())}." if len(unread) else ".")
    ]
    if absent:
        notes.append(f"The graph has no establishment in {absent:,} of the area's {communes:,} communes.")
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
    condition = search.condition(new.vocabulary())
    rows = compare(workspace, settings, old, new, condition, search.commune_codes(), keep_unknown=search.keep_unknown)
    notes = [f"From {old.manifest['built']} to {new.manifest['built']}."]
    unreal = rows.filter(real=False)
    heading = "From the vocabulary or corrections"
    if not set(unreal["cause"].str.split(", ").explode().drop_nulls()) <= {"vocabulary", "correction"}:
        heading = "Not real"
    notes += [
        f"Real: {tally(Counter(rows.filter('real')['change']))}.",
        f"{heading}: {tally(Counter(unreal['change']))}.",
    ]
    if any(isinstance(term, Criterion) for term, _ in terms(condition)):
        area = Territory.of(new, search.commune_codes(), settings.publish_personal)
        notes += _unknown_notes(area, condition, search.keep_unknown)
    return Listing(rows, notes)
