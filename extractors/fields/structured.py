"""Facts from JSON-LD and microdata."""

import html
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from extractors.fields.addresses import parse_address
from extractors.fields.addresses.grammar import word_set
from extractors.fields.emails import clean_email, email_fault
from extractors.fields.hours import day_index, format_hours, read_hours
from extractors.fields.identifiers import read_identifier
from extractors.fields.phones import e164, phone_fault
from extractors.fields.profiles import profile_url
from extractors.html.document import Item
from extractors.html.pagetext import FieldMatch, HitKind, PageText, flatten

# What hangs from these properties, or has one of these types, is not the site's owner.
_THIRD_PARTY_PROPERTIES = word_set(
    "creator sponsor funder memberOf manufacturer brand performer review itemListElement alumniOf recognizedBy"
    " containedInPlace copyrightHolder contributor hiringOrganization"
)
_THIRD_PARTY_TYPES = re.compile(r"Event$|^(?:Review|Comment|RealEstateListing|Apartment|House|TouristAttraction)$")
_IGNORED_PROPERTIES = word_set(
    "areaServed serviceArea address geo image logo potentialAction openingHoursSpecification acceptedAnswer"
    " hasOfferCatalog aggregateRating breadcrumb"
)
_DETAILS = word_set(
    "telephone faxNumber email sameAs vatID taxID siret siren identifier address openingHours openingHoursSpecification"
)
_MAX_DEPTH = 6
_MAX_ENTITIES = 300


class StructuredItem(NamedTuple):
    item: Item
    types: list[str]
    third_party: bool


def texts(value: Any) -> list[str]:
    """A property's plain values, however it is written."""
    values = value[:50] if isinstance(value, list) else [value]
    plain = [item.get("@value") or item.get("name") if isinstance(item, dict) else item for item in values]
    written = (" ".join(html.unescape(str(item)[:500]).split()) for item in plain if isinstance(item, str | int))
    return [text.encode(errors="ignore").decode() for text in written if text]


def entities(items: list[Item]) -> list[StructuredItem]:
    found: list[StructuredItem] = []

    def visit(value: Any, third_party: bool, depth: int) -> None:
        if depth > _MAX_DEPTH or len(found) >= _MAX_ENTITIES:
            return
        if isinstance(value, list):
            for item in value:
                visit(item, third_party, depth + 1)
        elif isinstance(value, dict):
            types = [name.rpartition("/")[2] for name in texts(value.get("@type"))]
            if types in (["BreadcrumbList"], ["FAQPage"]):
                return
            third_party = third_party or any(map(_THIRD_PARTY_TYPES.search, types))
            found.append(StructuredItem(value, types, third_party))
            for name, inner in value.items():
                if isinstance(inner, dict | list) and name not in _IGNORED_PROPERTIES:
                    visit(inner, third_party or name in _THIRD_PARTY_PROPERTIES, depth + 1)

    visit(items, False, 0)
    return found


def find_structured(page: PageText, found: list[StructuredItem]) -> Iterator[FieldMatch]:
    for index, entity in enumerate(found):
        if _DETAILS.isdisjoint(entity.item) and "PostalAddress" not in entity.types:
            continue
        for hit in _facts(page, entity):
            hit.role, hit.card = "other" if entity.third_party else "own", -2 - index
            if "Person" in entity.types:
                hit.holder = " ".join(texts(entity.item.get("name"))[:1])
            yield hit


def _facts(page: PageText, entity: StructuredItem) -> Iterator[FieldMatch]:
    item = entity.item

    def hit(kind: HitKind, value: str, name: str, written: str, **details: Any) -> FieldMatch:
        return FieldMatch(kind, value, page, source="schema.org", quote=f"{name}: {written}", **details)

    phone_properties: tuple[tuple[str, HitKind], ...] = (("telephone", "phone"), ("faxNumber", "fax"))
    for name, kind in phone_properties:
        for written in _values(item, name):
            if number := e164(written):
                yield hit(kind, number, name, written, fault=phone_fault(number))
    for written in _values(item, "email"):
        if email := clean_email(written):
            yield hit("email", email, "email", written, fault=email_fault(email))
    for written in _values(item, "sameAs"):
        if url := profile_url(written):
            yield hit("profile", url, "sameAs", written)
    for name, written in _identifiers(item):
        if reading := read_identifier(written):
            yield hit("siren", reading[0], name, written, siret=reading[1], fault=reading[2])
    for written in _addresses(item if "PostalAddress" in entity.types else item.get("address")):
        if address := parse_address(written):
            yield hit("address", address.text, "address", written, address=address)
    for written in _values(item, "openingHours"):
        for value, _, _ in read_hours(flatten(written)):
            yield hit("hours", value, "openingHours", written)
    for value in _specified_hours(item.get("openingHoursSpecification")):
        yield hit("hours", value, "openingHoursSpecification", value)


def _values(item: Item, name: str) -> list[str]:
    return texts(item[name]) if name in item else []


def _objects(value: Any) -> list[Item]:
    return [item for item in (value[:50] if isinstance(value, list) else [value]) if isinstance(item, dict)]


def _identifiers(item: Item) -> Iterator[tuple[str, str]]:
    for name in ("vatID", "taxID", "siret", "siren", "identifier"):
        for written in _values(item, name):
            if re.fullmatch(r"(?:(?:sire[nt]|fr)[ :]*)?[\d .]{9,20}", written, re.I):
                yield name, written
    for entry in _objects(item.get("identifier")):
        label = " ".join(texts(entry.get("propertyID")) + texts(entry.get("name")))
        if re.search("sire[nt]|rcs|tva|vat", label, re.I):
            yield from ((label, written) for written in _values(entry, "value"))


def _addresses(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield from texts(value)
    for address in _objects(value):
        street, box, postcode, town, country = (
            " ".join(_values(address, name))
            for name in ("streetAddress", "postOfficeBoxNumber", "postalCode", "addressLocality", "addressCountry")
        )
        if len(country) == 2 and country.upper() not in "FR RE GP MQ GF YT PM BL MF NC PF WF":
            continue
        place = "" if postcode and postcode in street else f"{postcode.zfill(5) if postcode else ''} {town}".strip()
        yield ", ".join(filter(None, (street, f"BP {box}" if box.isdigit() else box, place)))


def _specified_hours(value: Any) -> Iterator[str]:
    spans_by_day: dict[int, list[str]] = {}
    for rule in _objects(value):
        times = ["".join(_values(rule, name))[:5].zfill(5) for name in ("opens", "closes")]
        if times[0] != times[1] and all(re.fullmatch(r"\d\d:\d\d", time) for time in times):
            for name in _values(rule, "dayOfWeek"):
                if (day := day_index(name.rpartition("/")[2])) is not None:
                    spans_by_day.setdefault(day, []).append("-".join(times))
    days_by_spans: dict[str, list[int]] = {}
    for day, spans in sorted(spans_by_day.items()):
        days_by_spans.setdefault(",".join(sorted(set(spans))), []).append(day)
    return (format_hours(days, spans) for spans, days in days_by_spans.items())
