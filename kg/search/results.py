"""What a search answers. Every text here is plain, and may come from the web: escape it where it is shown."""

import json
from dataclasses import dataclass, field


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

    kind: str  # street, commune, postcode, epci, department, region, point or box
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
    corrections: dict[str, str]  # each word or place that was read as another
    notes: list[str]
    ignored: list[str] = field(default_factory=list)  # words that a result need not have


@dataclass
class Reason:
    """Why it matched: declared, certified, observed, corrected, related, stated, name, contact or text.

    `marks` are the start and end, in characters of `quote`, of the words that were looked for.
    """

    basis: str
    label: str
    quote: str | None
    marks: list[tuple[int, int]]
    page: str | None


@dataclass
class Branch:
    """Another establishment of a hit's firm."""

    siret: str | None
    establishment_iri: str | None
    title: str | None
    activity: ConceptRef | None
    address: str | None
    postcode: str | None
    town: str | None
    distance_km: float | None


@dataclass
class Hit:
    """An establishment, with its own activity, address and contacts.

    `siren`, `name`, `iri`, `active` and `staff_band` are its firm's. With no `siret`, the firm stands for itself.
    """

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
    distance_km: float | None  # None unless the address has a point of its own
    why: list[Reason]
    sign: str | None = None
    title: str | None = None  # what to call it: its sign, or else its firm's name
    establishment_iri: str | None = None
    head_office: bool = False
    open: bool = True
    branches: list[Branch] = field(default_factory=list)  # the first few, when the search names the firm
    branch_count: int = 0  # all of them, this establishment apart


@dataclass
class Alternative:
    """What does not answer the search but might do: `related` trades, those `nearby` a street, or a `name`."""

    kind: str
    label: str
    total: int
    hits: list[Hit]  # the first few
    parameters: dict[str, list[str]]  # of the search that gives them all, with any hits that it shares


@dataclass
class FacetValue:
    value: str
    label: str
    count: int
    selected: bool


@dataclass
class Results:
    """`total` counts the hits of all pages. It is below `establishments` where branches are grouped."""

    total: int
    offset: int
    reading: Reading
    hits: list[Hit]
    facets: dict[str, list[FacetValue]]  # they count establishments
    establishments: int = 0
    firms: int = 0
    filtered_out: int = 0  # establishments that only the filters exclude
    alternatives: list[Alternative] = field(default_factory=list)  # with the last page of hits


@dataclass
class Point:
    siren: str
    siret: str | None
    title: str | None
    lon: float
    lat: float
    approximate: bool  # at the centre of its commune or its hamlet
    address: str | None


@dataclass
class Points:
    """A search's establishments on a map. With `points`, the two counts add up to all of them."""

    points: list[Point]
    unlocated: int
    over_limit: int


@dataclass
class Suggestion:
    """`kind` is concept, place or firm; `text` is the whole search to put in the box. A sign's `id` is a SIRET."""

    kind: str
    text: str
    label: str
    detail: str | None
    id: str


as_json = json.JSONEncoder(default=vars, ensure_ascii=False, check_circular=False, separators=(",", ":")).encode
