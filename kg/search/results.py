"""What a search answers. Every text here is plain, and may come from the web: escape it where it is shown."""

import json
from dataclasses import dataclass


@dataclass
class ConceptRef:
    iri: str
    scheme: str
    code: str
    label: str


@dataclass
class Theme:
    """Words of the search that were read as concepts."""

    text: str
    concepts: list[ConceptRef]


@dataclass
class PlaceRef:
    """Where the search looked: around the point if there is a radius, otherwise inside the place."""

    kind: str
    code: str
    name: str
    lon: float | None
    lat: float | None
    radius_km: float | None


@dataclass
class Reading:
    """How the search was understood."""

    themes: list[Theme]
    words: list[str]
    place: PlaceRef | None
    corrections: dict[str, str]
    notes: list[str]


@dataclass
class Reason:
    """Why a firm matched: declared, certified, observed, corrected, related, name or text.

    `marks` are the start and end, in characters of `quote`, of the words that were looked for.
    """

    basis: str
    label: str
    quote: str | None
    marks: list[tuple[int, int]]
    page: str | None


@dataclass
class Hit:
    """A firm, with its establishment nearest to the place, or else its head office."""

    siren: str
    name: str | None
    score: float
    iri: str
    active: bool
    activity: ConceptRef | None
    staff_band: str | None
    website: str | None
    phone: str | None
    email: str | None
    siret: str | None
    address: str | None
    postcode: str | None
    town: str | None
    commune: str | None
    country: str | None  # None in France
    lon: float | None
    lat: float | None
    precision: str | None
    distance_km: float | None
    why: list[Reason]


@dataclass
class FacetValue:
    value: str
    label: str
    count: int
    selected: bool


@dataclass
class Results:
    total: int
    offset: int
    reading: Reading
    hits: list[Hit]
    facets: dict[str, list[FacetValue]]


@dataclass
class Suggestion:
    """`kind` is concept, place or firm; `text` is the whole search to put in the box."""

    kind: str
    text: str
    label: str
    detail: str | None
    id: str


as_json = json.JSONEncoder(default=vars, ensure_ascii=False, check_circular=False, separators=(",", ":")).encode
