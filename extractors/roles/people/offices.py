"""The people whom a site names as its managers or publishers, or as the authors of its reviews."""

import re
from collections.abc import Iterator, Sequence

from extractors.fields.structured import StructuredItem, texts
from extractors.html.pagetext import PageText, flatten
from extractors.roles import Owner
from extractors.text.wordlists import FIRST_NAMES

_OFFICE = re.compile(
    r"(?:(?:publication|redaction|editorial|traitement|legale?|gerante?s?|dirigeante?|presidente?|fondat(?:eur|rice)"
    r"|proprietaire|editeur|webmaster|director|createur)(?: du site)?(?: ?[:,-]\s| est |\n)"
    r"|(?:representee?|edite|dirigee?|fondee?|geree?) par ?:?\s)"
)
_OFFICE_WORDS = ("publication", "gerant", "dirige", "president", "fond", "represent")
_CIVILITY = r"(?:M\.|Mr\.?|Mme\.?|Mlle|Monsieur|Madame|Dr\.?|Docteur|Me|Maître)"
_WORD = r"[A-ZÀ-Ý][^\W\d_]*+(?:['’-][^\W\d_]++)*+"
_PERSON = re.compile(rf"(?P<civility>{_CIVILITY} )?(?P<name>{_WORD}(?: (?:(?:de|du|le|da|van) )?{_WORD}){{0,3}})")
_SIGNATURE = re.compile(rf"[-–— ]*({_WORD}(?: {_WORD}){{0,2}})\.?(?:$|,| [-–—(|·])")
_MOST_SIGNATURES = 300
_NOT_A_PERSON = re.compile(
    r"\b(?:sarl|sasu?|eurl|sa|societe|entreprise|agence|ets|association|mairie|cabinet|garage|site|les?|la|ce"
    r"|nom|contact|adresse|e?-?mail|tel|telephone|siret|hebergeur|hebergement|completer|prenom|directeur"
    r"|responsable|gerante?|ei)\b"
)


def named_people(pages: Sequence[PageText], found: Sequence[StructuredItem], owner: Owner) -> list[str]:
    names = [
        name
        for entity in found
        if "Person" in entity.types and not entity.third_party
        for name in texts(entity.item.get("name"))
    ]
    for page in pages:
        names += _office_holders(page)
    # A firm is sometimes given as its own publication director.
    names = [name for name in names if len(name) < 60 and (_looks_like_a_person(name) or not owner.is_called(name))]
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
    legal = page.document.role == "legal"
    words = (
        (*_OFFICE_WORDS, "redaction", "proprietaire", "edite", "webmaster", "traitement", "legal")
        if legal
        else _OFFICE_WORDS
    )
    for offset in page.find_all(*words):
        office = _OFFICE.match(page.flat, offset)
        person = _PERSON.match(page.text, office.end(), office.end() + 80) if office else None
        if person is None:
            continue
        name = person["name"]
        if stop := _NOT_A_PERSON.search(flatten(name).replace(" le ", " __ ")):
            name = name[: stop.start()].strip()
        always_a_person = page.flat.startswith(("publication", "geran", "represent", "redaction"), offset)
        if name and (person["civility"] or (" " in name and (_looks_like_a_person(name) or always_a_person))):
            yield name
