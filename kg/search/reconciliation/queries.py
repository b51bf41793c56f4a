"""What a client sends, and the row that a query stands for."""

from collections.abc import Iterator

from pydantic import BaseModel, Field

from kg.search.identifiers import SIREN_DIGITS, SIRET_DIGITS
from kg.search.matching import Row
from kg.search.reconciliation.records import identifier_of
from ontologies.codes.schemes import official_code
from ontologies.places import places

DEFAULT_CANDIDATES = 5
MOST_VALUES = 10  # of one property
_CODE_DIGITS = 5
_HALF_TURN = 180


class Entity(BaseModel):
    """A cell that was reconciled itself, perhaps with another service, whose identifiers mean nothing here."""

    id: str
    name: str | None = None


Value = str | int | float | bool | Entity | None


class Given(BaseModel):
    pid: str
    v: Value | list[Value] = None


class ReconciliationQuery(BaseModel):
    query: str | int | None = None
    type: str | list[str] | None = None
    limit: int = Field(DEFAULT_CANDIDATES, ge=0)
    properties: list[Given] = []

    def values(self, *names: str) -> list[Entity]:
        """All those given for these properties. A spreadsheet's number 57000.0 is the code 57000."""
        found = []
        for given in (given for given in self.properties if given.pid in names):
            for value in given.v if isinstance(given.v, list) else [given.v]:
                if isinstance(value, Entity):
                    found.append(value)
                elif text := ("" if value is None else str(value).strip().removesuffix(".0")):
                    found.append(Entity(id=text, name=text))
        return found

    def texts(self, *names: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(value.name or value.id for value in self.values(*names)))

    def identifiers(self) -> list[str]:
        """SIRETs first. A spreadsheet drops leading zeros."""
        typed = [text for value in self.values("siret", "sirets", "siren") for text in (value.id, value.name or "")]
        padded = [text.zfill(SIREN_DIGITS if len(text) <= SIREN_DIGITS else SIRET_DIGITS) for text in typed if text]
        found = filter(None, map(identifier_of, [*padded, str(self.query or "")]))
        return sorted(dict.fromkeys(found), key=len, reverse=True)

    def row(self) -> Row:
        names = self.texts("name", "legal_name", "sign")
        if self.query not in (None, "") and not identifier_of(str(self.query)):
            names = (str(self.query), *names)
        towns = [*map(_place, self.values("commune", "town", "city"))] or [*map(_place, self.values("department"))]
        return Row(
            names=names,
            addresses=self.texts("address", "street"),
            towns=tuple(towns),
            postcodes=tuple(map(_padded, self.texts("postcode"))),
            phones=self.texts("phone"),
            sites=self.texts("website"),
            activities=tuple(code for value in self.values("activity") for code in _activities(value)),
            point=self._point(),
        )

    def _point(self) -> tuple[float, float] | None:
        try:
            lon, lat = (float(self.texts(name)[0].replace(",", ".")) for name in ("longitude", "latitude"))
        except (IndexError, ValueError):
            return None
        return (lon, lat) if abs(lon) <= _HALF_TURN and abs(lat) <= _HALF_TURN / 2 else None


class Extension(BaseModel):
    ids: list[str]
    properties: list[Entity]


def _padded(code: str) -> str:
    return code.zfill(_CODE_DIGITS) if code.isdigit() and len(code) == _CODE_DIGITS - 1 else code


def _place(value: Entity) -> str:
    """Its code, if that is the code of the commune that it names; it tells namesakes apart."""
    code = _padded(value.id.rpartition("/")[2])
    if value.name in (None, value.id):
        return code if code[:1].isdigit() else value.id
    return code if places().commune(code) in places().by_name(value.name or "") else value.name or ""


def _activities(value: Entity) -> Iterator[str]:
    """A code may be the identifier, end it, or start the name."""
    official = official_code(value.id)
    texts = (official[1] if official else value.id, (value.name or "").partition(" ")[0])
    yield from dict.fromkeys(text for text in texts if text)
