"""What the user is looking for: a TOML file that they may edit, and the terms that examples and feedback suggest."""

import json
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Self, TypedDict

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from extractors.html.document import decode
from kg.core.files import write_text
from kg.core.settings import LinkerName, Strategy
from kg.sources.discovery.reading import PageReading
from ontologies.errors import InputError, Message, joined

OFFERED = 10  # keywords and concepts put forward for validation
MAX_BYTES = 1_000_000
Weight = Annotated[float, Field(ge=0, le=1000)]
_IN_MEMORY = Message("The profile")
_HEADER = """\
# Edit freely, even during a crawl: delete a term, change its weight, or add a line.
# What you change here is kept when feedback updates the rest.
"""
REJECTION = 0.75  # Rocchio's weight for pages marked irrelevant
LIGHTEST = 0.001  # a weight of 0 would drop the term
ExamplePages = Sequence[PageReading]  # an example may be a folder of pages


class Profile(BaseModel):
    model_config = ConfigDict(extra="forbid")

    title: str = Field("", description="A name to show.")
    examples: list[str] = Field(description="The pages and files that the profile started from.")
    strategy: Strategy = Field("best", description="best, dowser or breadth.")
    linker: LinkerName = Field("embedded", description="What finds concepts: embedded, spotlight or none.")
    skos: str = Field("", description="A SKOS file for the embedded linker, in place of the shipped vocabularies.")
    delta: float = Field(0.6, ge=0, le=1, description="The concepts' share of the score; keywords have the rest.")
    keyword_count: int = Field(60, ge=1, le=1000, description="The heaviest keywords that are used.")
    concept_count: int = Field(5, ge=1, le=30, description="The heaviest concepts that are used.")
    threshold: float = Field(0.4, ge=0, description="A page is relevant from this share of the examples' own score.")
    query: str = Field("", description="What you would ask a search engine; by default, the first keywords.")
    publish: bool = Field(False, description="Put this profile and its sources in the graph at the next build.")
    exclude: list[str] = Field([], description="Words, phrases or concept IRIs that rule a page out.")
    dropped: list[str] = Field([], description="Terms never to suggest again.")
    keywords: dict[str, Weight] = {}
    concepts: dict[str, Weight] = {}

    @classmethod
    def checked(cls, values: Mapping[str, Any], source: str = _IN_MEMORY) -> Self:
        try:
            return cls(**values)
        except ValidationError as error:
            causes = joined("; ", map(_fault, error.errors()))
            raise InputError(Message("%(name)s cannot be used. %(causes)s.", name=source, causes=causes)) from None

    @classmethod
    def load(cls, path: Path) -> Self:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(
                Message("%(path)s is larger than %(most)s bytes, the limit for a profile.", path=path, most=MAX_BYTES)
            )
        try:
            values = tomllib.loads("\n".join(decode(path.read_bytes()).splitlines()))
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise InputError(
                Message(
                    '%(path)s is not valid TOML: %(cause)s. A term is written "pose de zinc" = 0.5, with quotes '
                    "and a decimal point.",
                    path=path,
                    cause=error,
                )
            ) from None
        return cls.checked(values, str(path))

    def changed(self, **changes: Any) -> Self:
        """A checked copy with those values. None leaves a value as it is."""
        return self.checked(self.model_dump() | {name: value for name, value in changes.items() if value is not None})

    @staticmethod
    def heaviest(weights: Mapping[str, float]) -> list[tuple[str, float]]:
        return sorted((item for item in weights.items() if item[1] > 0), key=lambda item: -item[1])

    def save(self, path: Path, concept_labels: Mapping[str, str]) -> None:
        lines = [_HEADER]
        for name, field in type(self).model_fields.items():
            if field.description:
                lines.append(f"# {field.description}\n{name} = {_toml(getattr(self, name))}")
        lines.append("\n[keywords]")
        lines += [f"{_toml(text)} = {weight}" for text, weight in self.heaviest(self.keywords)]
        lines.append("\n[concepts]  # add one by its IRI, its code or its label")
        for iri, weight in self.heaviest(self.concepts):
            label = "".join(filter(str.isprintable, concept_labels.get(iri, "unknown to the linker")))
            lines.append(f"{_toml(iri)} = {weight}  # {label}")
        write_text(path, "\n".join(lines) + "\n")


def _fault(fault: Mapping[str, Any]) -> Message:
    """One of pydantic's faults, in our own words if a form can cause it."""
    name, bounds = ".".join(map(str, fault["loc"])), fault.get("ctx", {})
    if "ge" in bounds:
        return Message("%(name)s should be at least %(least)s", name=name, least=bounds["ge"])
    if "le" in bounds:
        return Message("%(name)s should be at most %(most)s", name=name, most=bounds["le"])
    if fault["type"] == "int_from_float":
        return Message("%(name)s should be a whole number", name=name)
    return Message("%(name)s: %(cause)s", name=name, cause=fault["msg"])


def _toml(value: object) -> str:
    """JSON's strings, numbers, booleans and lists are TOML's too, but for characters that end a line."""
    escapes = {code: f"\\u{code:04x}" for code in (0x7F, 0x85, 0x2028, 0x2029)}
    return json.dumps(value, ensure_ascii=False).translate(escapes)


class SuggestedTerms(TypedDict):
    keywords: dict[str, float]
    concepts: dict[str, float]


NOTHING: SuggestedTerms = {"keywords": {}, "concepts": {}}


def suggest(profile: Profile, wanted: Sequence[ExamplePages], unwanted: Sequence[ExamplePages] = ()) -> SuggestedTerms:
    """The heaviest keywords and concepts of the wanted pages, less those of the unwanted (Rocchio's method)."""
    labels = {key: label for source in reversed(wanted) for page in source for key, label in page.labels.items()}
    banned = {*profile.dropped, *profile.exclude}
    keywords = _rocchio(wanted, unwanted, "keywords")
    named = ((labels[key], weight) for key, weight in keywords if key in labels)
    return {
        "keywords": _scaled(named, banned, profile.keyword_count),
        "concepts": _scaled(_rocchio(wanted, unwanted, "concepts"), banned, max(profile.concept_count, OFFERED)),
    }


def merged(profile: Profile, before: SuggestedTerms, after: SuggestedTerms) -> Profile:
    """The profile with the new suggestion, but for what the user added, reweighted or dropped since the last."""
    terms = profile.keywords | profile.concepts
    known = dict.fromkeys([*profile.dropped, *before["keywords"], *before["concepts"], *terms])
    dropped = dict.fromkeys(term for term in known if not terms.get(term))

    def merge(current: Mapping[str, float], old: Mapping[str, float], new: Mapping[str, float]) -> dict[str, float]:
        edited = {term: weight for term, weight in current.items() if old.get(term) != weight}
        return {term: weight for term, weight in {**new, **edited}.items() if term not in dropped}

    return profile.changed(
        dropped=list(dropped),
        keywords=merge(profile.keywords, before["keywords"], after["keywords"]),
        concepts=merge(profile.concepts, before["concepts"], after["concepts"]),
    )


def _rocchio(wanted: Sequence[ExamplePages], unwanted: Sequence[ExamplePages], part: str) -> list[tuple[str, float]]:
    liked, disliked = _centre(wanted, part), _centre(unwanted, part)
    return Profile.heaviest({key: weight - REJECTION * disliked.get(key, 0) for key, weight in liked.items()})


def _centre(sources: Sequence[ExamplePages], part: str) -> dict[str, float]:
    centre: defaultdict[str, float] = defaultdict(float)
    for source in sources:
        for page in source:
            for key, weight in getattr(page, part).items():
                centre[key] += weight / len(source) / len(sources)
    return centre


def _scaled(ranked: Iterable[tuple[str, float]], banned: set[str], count: int) -> dict[str, float]:
    kept: dict[str, float] = {}
    for term, weight in ranked:
        if len(kept) < count and term not in banned:
            kept.setdefault(term, weight)
    top = max(kept.values(), default=1)
    return {term: max(round(weight / top, 3), LIGHTEST) for term, weight in kept.items()}
