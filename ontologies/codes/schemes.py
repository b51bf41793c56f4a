"""The four official schemes: the shapes of their codes, their IRIs, and the hierarchy that a code implies."""

import re
from dataclasses import dataclass
from functools import lru_cache

from ontologies.errors import InputError, Message
from ontologies.namespaces import W3ID

_INSEE = "http://id.insee.fr/codes/"
_NAF_SECTIONS = "A1-3 B5-9 C10-33 D35-35 E36-39 F41-43 G45-47 H49-53 I55-56 J58-63 K64-66 L68-68 M69-75 N77-82 O84-84 \
P85-85 Q86-88 R90-93 S94-96 T97-98 U99-99"
_NAF2025_SECTIONS = "A1-3 B5-9 C10-33 D35-35 E36-39 F41-43 G46-47 H49-53 I55-56 J58-60 K61-63 L64-66 M68-68 N69-75 \
O77-82 P84-84 Q85-85 R86-88 S90-93 T94-96 U97-98 V99-99"


@dataclass(frozen=True)
class Level:
    name: str
    shape: re.Pattern[str]
    path: str  # between the scheme's namespace and the code
    width: int


@dataclass(frozen=True, eq=False)
class Scheme:
    """An official classification, known by the shape of its codes."""

    key: str
    title: str
    publisher: str
    iri: str
    namespace: str
    levels: tuple[Level, ...]
    sections: dict[str, str]  # division -> section
    european: str | None = None  # namespace of the EU classification that it follows

    def level(self, code: str) -> Level | None:
        return next((level for level in self.levels if level.shape.fullmatch(code)), None)

    def normalise(self, text: str) -> str | None:
        """The official spelling of a code of any level, or None if no code of this scheme looks so."""
        code = "".join(text.upper().split()).removeprefix("SECTION").replace(".", "")
        if code[:1].isdigit():
            if code[:2] not in self.sections or text.strip()[1:2] == ".":  # a spreadsheet made "1.1" of 01.1
                return None
            code = ".".join(filter(None, (code[:2], code[2:4], code[4:]) if code.isdigit() else (code[:2], code[2:])))
        return code if self.level(code) else None

    def parent(self, code: str) -> str | None:
        if code in self.sections:
            return self.sections[code]
        return next((code[: level.width] for level in reversed(self.levels) if level.width < len(code)), None)

    @lru_cache(maxsize=50_000)  # noqa: B019  (the four schemes live as long as the process)
    def concept_iri(self, code: str) -> str:
        spelling = self.normalise(code)
        if not spelling or not (level := self.level(spelling)):
            raise InputError(Message("%(text)r is not a %(scheme)s code.", text=code, scheme=self.title))
        return self.namespace + level.path + spelling


def _sections(ranges: str) -> dict[str, str]:
    found = re.findall(r"([A-Z])(\d+)-(\d+)", ranges)
    return {f"{number:02}": letter for letter, first, last in found for number in range(int(first), int(last) + 1)}


def _insee(key: str, title: str, name: str, levels: tuple[Level, ...], sections: str, european: str) -> Scheme:
    divisions = _sections(sections)
    upper = (
        Level("section", re.compile(f"[A-{divisions['99']}]"), "section/", 1),
        Level("division", re.compile(r"\d\d"), "division/", 2),
        Level("group", re.compile(r"\d\d\.\d"), "groupe/", 4),
        Level("class", re.compile(r"\d\d\.\d\d"), "classe/", 5),
    )
    namespace, european = f"{_INSEE}{name}/", f"http://data.europa.eu/{european}/"
    return Scheme(key, title, "INSEE", namespace + key[:3], namespace, upper + levels, divisions, european)


_NAF_LEVELS = (Level("subclass", re.compile(r"\d\d\.\d\d[A-Z]"), "sousClasse/", 6),)
_CPF_LEVELS = (
    Level("category", re.compile(r"\d\d\.\d\d\.\d"), "categorie/", 7),
    Level("subcategory", re.compile(r"\d\d\.\d\d\.\d\d"), "sousCategorie/", 8),
)
_ROME_LEVELS = (
    Level("field", re.compile("[A-Z]"), "", 1),
    Level("domain", re.compile(r"[A-Z]\d\d"), "", 3),
    Level("job", re.compile(r"[A-Z]\d{4}"), "", 5),
)

SCHEMES = {
    "naf": _insee("naf", "NAF rév. 2", "nafr2", _NAF_LEVELS, _NAF_SECTIONS, "ux2/nace2"),
    "naf2025": _insee("naf2025", "NAF 2025", "naf2025", _NAF_LEVELS, _NAF2025_SECTIONS, "ux2/nace2.1"),
    "cpf": _insee("cpf", "CPF rév. 2.1", "cpfr21", _CPF_LEVELS, _NAF_SECTIONS, "ehl/cpa21"),
    "rome": Scheme("rome", "ROME 4.0", "France Travail", W3ID + "rome/scheme", W3ID + "rome/", _ROME_LEVELS, {}),
}
EDITIONS = ("naf", "naf2025")  # of NAF, in the order in which a bare code is looked for


def concept_iri(scheme: str, code: str) -> str:
    return SCHEMES[scheme].concept_iri(code)


def normalise_naf(code: str) -> str | None:
    """`4391b` gives `43.91B`. Any level of either edition; None for what is no NAF code, such as `0000Z`."""
    return SCHEMES["naf"].normalise(code) or SCHEMES["naf2025"].normalise(code)


def official_code(iri: str) -> tuple[Scheme, str] | None:
    """The scheme and code that an IRI stands for, whether or not that code exists."""
    for scheme in SCHEMES.values():
        if iri.startswith(scheme.namespace):
            code = iri.rpartition("/")[2]
            return (scheme, code) if scheme.normalise(code) and scheme.concept_iri(code) == iri else None
    return None
