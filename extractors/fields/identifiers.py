"""SIREN numbers, alone or within a SIRET, an RCS entry or a VAT number."""

import re
from collections.abc import Iterator

from stdnum.fr import siren, siret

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


def read_identifier(written: str) -> tuple[str, str | None, str] | None:
    """(SIREN, SIRET if there is a valid one, fault) from 9 or 14 digits, or the 11 of a VAT number."""
    digits = _NOT_A_DIGIT.sub("", written)
    number = digits[2:] if len(digits) == 11 else digits[:9]
    if not 9 <= len(digits) <= 15:
        return None
    if _PLACEHOLDER.match(number):
        return number, None, "a placeholder"
    if not siren.is_valid(number):
        return number, None, "its check digit is wrong"
    return number, digits if len(digits) == 14 and siret.is_valid(digits) else None, ""


def find_identifiers(page: PageText) -> Iterator[FieldMatch]:
    flat = page.flat
    for match in find_numbers(_DIGITS, flat, 9):
        start, end = match.span()
        groups = _GAP.split(match[0])
        digits = "".join(groups)
        if (len(digits) == 10 and digits[0] == "0") or flat[start - 1] == "+":
            continue
        vat = _VAT_PREFIX.search(flat, max(0, start - 46), start)
        if vat and (len(digits) in (11, 16, 21) or (len(digits) == 9 and vat["key"])):
            written, labelled = digits[:11], True
        else:
            written = _registration(groups)
            labelled = bool(_LABEL.search(flat, max(0, start - 90), start) or _LABEL_AFTER.match(flat, end))
        reading = read_identifier(written)
        if reading is None or _OTHER_NUMBER.search(flat, max(0, start - 50), start):
            continue
        number, establishment, fault = reading
        # Unlabelled, only the usual groups of digits are safe, and every check digit must hold.
        shape = [len(group) for group in groups]
        prefix = None if fault or len(digits) != 9 else _NUMBERED.search(flat, max(0, start - 10), start)
        numbered = prefix and (shape == [3, 3, 3] or prefix[0].startswith("sap"))
        named = not (labelled or fault) and len(digits) == 9 and _AFTER_FIRM.search(flat, max(0, start - 50), start)
        if (
            labelled
            or numbered
            or (named and shape in ([9], [3, 3, 3]) and not _SUM.match(flat, end))
            or (establishment and shape in _SIRET_GROUPS)
        ):
            yield FieldMatch("siren", number, page, start, end, siret=establishment, fault=fault)


def _registration(groups: list[str]) -> str:
    """The 14 or 9 digits of a run, less a stray number on either side ("RM 33 123 456 782")."""
    digits = "".join(groups)
    if len(digits) in (9, 14):
        return digits
    for first in (0, 1):
        for length in (14, 9):
            for last in range(first + 1, len(groups) + 1):
                run = "".join(groups[first:last])
                if len(run) == length and siren.is_valid(run[:9]):
                    return run
    return digits[:9] if len(digits) in (12, 13, 15) and siren.is_valid(digits[:9]) else ""
