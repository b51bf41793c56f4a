"""The items of a page's JSON-LD and microdata, and the values of their properties."""

import html
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from extractors.html.document import Item
from extractors.html.pagetext import FieldMatch, PageText
from extractors.text.wordlists import word_group

_THIRD_PARTY_PROPERTIES = word_group("schema_org", "third_party_properties")
_THIRD_PARTY_TYPES = re.compile(r"Event$|^(?:Review|Comment|RealEstateListing|Apartment|House|TouristAttraction)$")
_IGNORED_PROPERTIES = word_group("schema_org", "ignored_properties")
_MAX_VALUES = 50  # of one property
_MAX_LENGTH = 500  # of one value
_FIRST_CARD = -2  # items count down from it, apart from the cards of the text
_MAX_DEPTH = 6
_MAX_ENTITIES = 300


class StructuredItem(NamedTuple):
    item: Item
    types: list[str]
    third_party: bool  # it describes someone else than the site's owner


class ItemProperty(NamedTuple):
    """One property of an item, as it is given to the reader that a kind of fact has for it."""

    kind: str
    name: str
    content: Any  # a text, an item or a list of those
    page: PageText

    def match(self, value: str, written: str, **details: Any) -> FieldMatch:
        """An occurrence of `value`, whose quotation is the property's name and what was `written` there."""
        return FieldMatch(self.kind, value, self.page, source="schema.org", quote=f"{self.name}: {written}", **details)


PropertyReader = Callable[[ItemProperty], Iterable[FieldMatch]]


def texts(value: Any) -> list[str]:
    """A property's plain values, however it is written."""
    plain = [item.get("@value") or item.get("name") if isinstance(item, dict) else item for item in _listed(value)]
    written = (
        " ".join(html.unescape(str(item)[:_MAX_LENGTH]).split()) for item in plain if isinstance(item, str | int)
    )
    return [text.encode(errors="ignore").decode() for text in written if text]


def objects(value: Any) -> list[Item]:
    """A property's values that are items themselves."""
    return [item for item in _listed(value) if isinstance(item, dict)]


def _listed(value: Any) -> list[Any]:
    return value[:_MAX_VALUES] if isinstance(value, list) else [value]


def entities(items: list[Item]) -> list[StructuredItem]:
    """The items, and those nested in them."""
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


def find_structured(
    page: PageText, found: list[StructuredItem], readers: Sequence[tuple[str, str, PropertyReader]]
) -> Iterator[FieldMatch]:
    """The occurrences in a page's items. Each of `readers` comes after its kind of fact and its property."""
    for index, (item, types, third_party) in enumerate(found):
        properties = item | {"address": item} if "PostalAddress" in types else item
        for kind, name, read in readers:
            if name not in properties:
                continue
            for hit in read(ItemProperty(kind, name, properties[name], page)):
                hit.role, hit.card = "other" if third_party else "own", _FIRST_CARD - index
                if "Person" in types:
                    hit.holder = " ".join(texts(item.get("name"))[:1])
                yield hit
