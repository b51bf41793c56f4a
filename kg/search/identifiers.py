"""Texts that point at one firm."""

import re

_IDENTIFIER = re.compile(r"(?:siren|siret|rcs|fr[0-9]{2})?\W*([0-9]{9}|[0-9]{14})")


def identifier_in(text: str) -> str | None:
    """The SIREN or SIRET that the whole text is, as people write them; a VAT number gives its SIREN."""
    found = _IDENTIFIER.fullmatch(re.sub(r"[\s.-]", "", text.lower()))
    return found[1] if found else None
