"""SIREN and SIRET numbers as people type them."""

import re

from ontologies.errors import InputError, Message


def siren_of(text: str) -> str:
    """From a SIREN or a SIRET, with the spaces that people add and without the zeros that spreadsheets drop."""
    digits = re.sub(r"""[\s.'"=-]""", "", re.sub(r"[.,]00?$", "", text.strip()))
    if re.fullmatch(r"\d[.,]?\d*E\+?\d+", text.strip(), re.IGNORECASE):
        raise InputError(Message("%(text)s was damaged by a spreadsheet: its last digits are lost.", text=text))
    if not re.fullmatch(r"[0-9]{6,9}|[0-9]{11,14}", digits):
        raise InputError(Message("%(text)r is neither a SIREN nor a SIRET.", text=text))
    return digits.zfill(9) if len(digits) <= 9 else digits.zfill(14)[:9]
