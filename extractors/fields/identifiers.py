"""SIREN numbers, alone or within a SIRET, an RCS entry or a VAT number."""

import re
from collections.abc import Iterator

from stdnum.fr import siren, siret

from extractors.fields import FieldKind
from extractors.fields.structured import ItemProperty, objects, texts
from extractors.html.pagetext import FieldMatch, PageText, find_numbers

_DIGITS = re.compile(r"[0-9](?<!\d\d)(?:(?:[ .-]| - (?=\d{5}\b))?\d){8,24}+")
_LABEL = re.compile(
    r"\b(?:sire[nt]|r\.? ?c\.? ?s|r\.? ?m\b|rne\b|rsac|r\.?c\b(?! ?pro)|immatricul|registre|repertoire|identifi"
    r"|insee|inscri"
    r"|(?:numero|n°) d'entreprise|(?:company|registration) n|register)"
)
_LABEL_AFTER = re.compile(r"[ ,(-]{0,3}(?:au )?(?:r\.? ?c\.? ?s|r\.? ?m\b|sire[nt]\)|registre d)")
_VAT_PREFIX = re.compile(r"\bfr[ .:-]{0,2}(?P<key>[a-z][a-z0-9] ?|\d[a-z] ?)?\Z|(?:tva|vat)\b[^\d\n]{0,40}\n?\Z")
_OTHER_NUMBER = re.compile(
    r"\b(?:tel|telephone|fax|iban|rpps|adeli|finess|orias|police|contrat|capital|cnil|rna)\b(?:(?!sire"
    r"|rcs)[^\d\n]){0,12}\Z"
    r"|\b(?:adeli|finess|rpps|rna)\b(?:(?!sire|rcs)[^\d]){0,40}\Z"
)
_NUMBERED = re.compile(r"(?:n°|numero|\bsap)[ :/]{0,3}\Z")  # a home-help licence is "SAP" and the SIREN
_AFTER_FIRM = re.compile(r"\b(?:sarl|sasu?|eurl|sa|snc|scop|selarl|earl|gaec|scea|ei)\b[^\d\n]{0,40}[(,-] ?\Z")
_SUM = re.compile(r" ?(?:\$|eur)")
_SIRET_GROUPS = ([14], [3, 3, 3, 5], [9, 5], [3, 3, 3, 3, 2], [3, 3, 3, 2, 3])
_NOT_A_DIGIT = re.compile(r"[^0-9]")
_GAP = re.compile("[ .-]+")
_PLACEHOLDER = re.compile(r"(\d)\1{7}|1234567|9876543|111222333|123123123")
_BARE_NUMBER = re.compile(r"(?:(?:sire[nt]|fr)[ :]*)?[\d .]{9,20}", re.I)
_REGISTRATION_NAME = re.compile("sire[nt]|rcs|tva|vat", re.I)
_SIREN, _SIRET, _VAT, _PHONE = 9, 14, 11, 10  # digits
_VAT_RUNS = (_VAT, 16, 21)  # digits of a VAT number: alone, made from a SIRET, or with a phone number after it
_MISTYPED_SIRETS = (12, 13, 15)  # digits
_SIREN_GROUPS = [3, 3, 3]
# How many characters before a number each pattern looks at.
_REACH = {_VAT_PREFIX: 46, _LABEL: 90, _OTHER_NUMBER: 50, _NUMBERED: 10, _AFTER_FIRM: 50}


def read_identifier(written: str) -> tuple[str, str | None, str] | None:
    """(SIREN, SIRET if there is a valid one, fault) from 9 or 14 digits, or the 11 of a VAT number."""
    digits = _NOT_A_DIGIT.sub("", written)
    number = digits[-_SIREN:] if len(digits) == _VAT else digits[:_SIREN]
    if not _SIREN <= len(digits) <= max(_MISTYPED_SIRETS):
        return None
    if _PLACEHOLDER.match(number):
        return number, None, "a placeholder"
    if not siren.is_valid(number):
        return number, None, "its check digit is wrong"
    return number, digits if len(digits) == _SIRET and siret.is_valid(digits) else None, ""


def find_identifiers(page: PageText) -> Iterator[FieldMatch]:
    flat = page.flat
    for match in find_numbers(_DIGITS, flat, _SIREN):
        start, end = match.span()
        groups = _GAP.split(match[0])
        digits = "".join(groups)
        if (len(digits) == _PHONE and digits[0] == "0") or flat[start - 1] == "+":
            continue
        vat = _before(_VAT_PREFIX, flat, start)
        if vat and (len(digits) in _VAT_RUNS or (len(digits) == _SIREN and vat["key"])):
            written, labelled = digits[:_VAT], True
        else:
            written = _registration(groups)
            labelled = bool(_before(_LABEL, flat, start) or _LABEL_AFTER.match(flat, end))
        reading = read_identifier(written)
        if reading is None or _before(_OTHER_NUMBER, flat, start):
            continue
        number, establishment, fault = reading
        # Unlabelled, only the usual groups of digits are safe, and every check digit must hold.
        shape = [len(group) for group in groups]
        prefix = None if fault or len(digits) != _SIREN else _before(_NUMBERED, flat, start)
        numbered = prefix and (shape == _SIREN_GROUPS or prefix[0].startswith("sap"))
        named = not (labelled or fault) and len(digits) == _SIREN and _before(_AFTER_FIRM, flat, start)
        if (
            labelled
            or numbered
            or (named and shape in ([_SIREN], _SIREN_GROUPS) and not _SUM.match(flat, end))
            or (establishment and shape in _SIRET_GROUPS)
        ):
            yield FieldMatch("siren", number, page, start, end, siret=establishment, fault=fault)


def _before(pattern: re.Pattern[str], flat: str, start: int) -> re.Match[str] | None:
    return pattern.search(flat, max(0, start - _REACH[pattern]), start)


def _registration(groups: list[str]) -> str:
    """The 14 or 9 digits of a run, less a stray number on either side ("RM 33 123 456 782")."""
    digits = "".join(groups)
    if len(digits) in (_SIREN, _SIRET):
        return digits
    for first in (0, 1):
        for length in (_SIRET, _SIREN):
            for last in range(first + 1, len(groups) + 1):
                run = "".join(groups[first:last])
                if len(run) == length and siren.is_valid(run[:_SIREN]):
                    return run
    return digits[:_SIREN] if len(digits) in _MISTYPED_SIRETS and siren.is_valid(digits[:_SIREN]) else ""


def _read_property(found: ItemProperty) -> Iterator[FieldMatch]:
    """A bare number, or a PropertyValue whose name says that it is a registration."""
    given = [(found, written) for written in texts(found.content) if _BARE_NUMBER.fullmatch(written)]
    for entry in objects(found.content) if found.name == "identifier" else ():
        label = " ".join(texts(entry.get("propertyID")) + texts(entry.get("name")))
        if _REGISTRATION_NAME.search(label):
            given += [(found._replace(name=label), written) for written in texts(entry.get("value"))]
    for named, written in given:
        if reading := read_identifier(written):
            number, establishment, fault = reading
            yield named.match(number, written, siret=establishment, fault=fault)


SIREN = FieldKind(
    "siren",
    "ens:siren",
    "SIREN",
    "SIREN",
    correctable=False,
    plural="identifiers",
    find=find_identifiers,
    properties=dict.fromkeys(("vatID", "taxID", "siret", "siren", "identifier"), _read_property),
)
