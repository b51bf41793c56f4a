"""The people whom a site names as its managers or publishers, or as the authors of its reviews."""

import re
from collections.abc import Iterator, Sequence

from extractors.fields.structured import StructuredItem, texts
from extractors.html.pagetext import PageText
from extractors.roles.owner import Owner
from extractors.text.patterns import PatternFile
from extractors.text.wordlists import FIRST_NAMES, split_words
from ontologies.text import flatten

_FILE = PatternFile("roles/people")
_OFFICE = _FILE.compile(
    r"<OFFICES>( du site)?( ?[:,-]\s| est |\n)|(representee?|edite|dirigee?|fondee?|geree?) par ?:?\s"
)
_OFFICE_STARTS = split_words(_FILE.table["office_starts"])
_LEGAL_OFFICE_STARTS = _OFFICE_STARTS + split_words(_FILE.table["legal_office_starts"])
_NOT_A_PERSON = _FILE.compile(r"\b<NOT_A_PERSON>\b")
_CIVILITY = r"(?:M\.|Mr\.?|Mme\.?|Mlle|Monsieur|Madame|Dr\.?|Docteur|Me|Maître)"
_WORD = r"[A-ZÀ-Ý][^\W\d_]*+(?:['’-][^\W\d_]++)*+"
_PERSON = re.compile(rf"(?P<civility>{_CIVILITY} )?(?P<name>{_WORD}(?: (?:(?:de|du|le|da|van) )?{_WORD}){{0,3}})")
_SIGNATURE = re.compile(rf"[-–— ]*({_WORD}(?: {_WORD}){{0,2}})\.?(?:$|,| [-–—(|·])")
_MOST_SIGNATURES = 300
_LONGEST_NAME, _NAME_REACH = 60, 80  # characters


def named_people(pages: Sequence[PageText], found: Sequence[StructuredItem], owner: Owner) -> list[str]:
    """The site's own people in its structured data, and the holders of offices such as manager or publisher."""
    own = (entity for entity in found if "Person" in entity.types and not entity.third_party)
    names = [name for entity in own for name in texts(entity.item.get("name"))]
    names += [name for page in pages for name in _office_holders(page)]
    names = [name for name in names if len(name) < _LONGEST_NAME]
    # A firm is sometimes given as its own publication director.
    names = [name for name in names if _looks_like_a_person(name) or not owner.is_called(name)]
    return list({flatten(name): name for name in names}.values())


def signatures(pages: Sequence[PageText], found: Sequence[StructuredItem]) -> list[str]:
    """Structured data's people and authors, and the short lines among reviews. Not all of those are names."""
    names = [name for entity in found if "Person" in entity.types for name in texts(entity.item.get("name"))]
    names += [name for entity in found if "Review" in entity.types for name in texts(entity.item.get("author"))]
    lines = [block.text for page in pages for block in page.blocks if block.zone == "review"]
    names += [signed[1] for line in lines if (signed := _SIGNATURE.match(line))]
    return list(dict.fromkeys(names))[:_MOST_SIGNATURES]


def _looks_like_a_person(name: str) -> bool:
    parts = re.split("[ -]", flatten(name))
    return not FIRST_NAMES.isdisjoint(parts) and "saint" not in parts


def _office_holders(page: PageText) -> Iterator[str]:
    starts = _LEGAL_OFFICE_STARTS if page.document.role == "legal" else _OFFICE_STARTS
    for offset in page.find_all(*starts):
        office = _OFFICE.match(page.flat, offset)
        person = _PERSON.match(page.text, office.end(), office.end() + _NAME_REACH) if office else None
        if person is None:
            continue
        name = person["name"]
        if stop := _NOT_A_PERSON.search(flatten(name).replace(" le ", " __ ")):
            name = name[: stop.start()].strip()
        always_a_person = page.flat.startswith(("publication", "geran", "represent", "redaction"), offset)
        if name and (person["civility"] or (" " in name and (_looks_like_a_person(name) or always_a_person))):
            yield page.folded.restored(name, *person.span("name"))
