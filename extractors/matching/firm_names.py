"""Firms' names, without what varies from one list to the next."""

import re

from ontologies.legal_forms import LEGAL_FORMS
from ontologies.text import fold, words

_LINKS = frozenset(["et", "de", "du", "des", "d", "la", "le", "les", "l"])
_SPELT_OUT = re.compile(
    r"\b(?:societe|ste|entreprise) (?:(?:unipersonnelle )?a responsabilite limitee|par actions? simplifiee?s?"
    r"|anonyme|civile (?:immobiliere|professionnelle|de moyens)|en nom collectif|individuelle)(?: unipersonnelle)?\b"
)
_DOTTED = re.compile(r"\b(?:[a-z]\. ?)+[a-z]\b")
_SHORT = {"st": "saint", "cie": "compagnie", "asso": "association", "assoc": "association"}


def typed_words(text: str) -> list[str]:
    """Folded words, with "S.A.R.L." as one."""
    text = fold(text)
    return words(_DOTTED.sub(lambda letters: re.sub(r"[. ]", "", letters[0]), text) if "." in text else text)


def name_words(name: str) -> list[str]:
    """The telling words: "S.A.R.L. Dupont & Fils" gives dupont, fils. A name with no other words keeps them all."""
    found = typed_words(name)
    kept = _SPELT_OUT.sub("", " ".join(found)).split()
    return [_SHORT.get(word, word) for word in kept if word not in LEGAL_FORMS and word not in _LINKS] or found


def name_key(name: str) -> str:
    """One spelling, whatever the case, accents, spacing and legal form."""
    return "".join(name_words(name))
