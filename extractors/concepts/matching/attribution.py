"""What the word just before a phrase says of whose trade it is."""

import re

from extractors.concepts.matching.candidates import Phrase
from extractors.text.morphology import WORD, is_who, keys_of
from extractors.text.tokeniser import Scan

# Heads that turn a trade into a market: "produits de coiffure", "logiciel pour boulangeries".
SUPPLIES = keys_of(
    """produits matériel matériaux fournitures équipement outillage outils accessoires mobilier logiciel assurance
    décennale fournisseur formation école cap bts diplôme"""
)
_SUPPLIED = ("10.71", "10.13B", "41", "43", "47.22", "47.73", "55", "56", "49.32", "81", "86", "96")
_SUPPLY_LINK = re.compile(r" +(?:(?:de|d['’]|en|pour) *(?:la |les |l['’])?)?", re.IGNORECASE)

SELF_NAMED, THIRD_PARTY, PROPER_NAME = 1.8, 0.4, 0.08
_SURNAMES = {
    " " + name for name in WORD.findall("barbier berger boucher boulanger charpentier meunier potier vigneron")
}
_STREET = re.compile(r"\b(?:rue|avenue|place|impasse|chemin|allée|quai|route) d(?:es|u|e la|e l['’]) ?$")
_OWN = (
    "je suis ", "nous sommes ", "sommes un ", "sommes une ", "est un ", "est une ", "spécialisé en ", "spécialisée en ",
    "spécialiste de la ", "spécialiste du ", "spécialiste en ", "entreprise de ", "société de ", "artisan ",
)  # fmt: skip
_OWN_PERSON = ("votre ", "notre ", "nos ", "en tant que ")
_SOMEONE = ("des ", "les ", "aux ", "chez ", "du ", "par ", "par un ", "d'un ", "d’un ", "avec un ", "au ")
_ENDINGS = {words[-3:] for words in (*_OWN, *_OWN_PERSON, *_SOMEONE, "la ", " l'", " l’")}  # a quick first test
_SURNAME_KEYS = keys_of(" ".join(_SURNAMES))


def voice(scan: Scan, first: int, end: int) -> float:
    """Above 1 where the owner says "I am this"; below 1 for tradesmen in the plural, who are mostly other people."""
    text, start = scan.text, scan.starts[first]
    if text[start - 3 : start].lower() not in _ENDINGS and scan.keys[first] not in _SURNAME_KEYS:
        return 1.0
    before = text[start - 24 if start > 24 else 0 : start].lower()
    if before.endswith(_OWN):
        return SELF_NAMED
    if text[start].isupper() and _is_proper_name(before, text[start - 1 : end]):
        return PROPER_NAME
    force = SELF_NAMED if before.endswith(_OWN_PERSON) else THIRD_PARTY if before.endswith(_SOMEONE) else 1.0
    return force if force != 1 and is_who(scan.word(first)) else 1.0


def _is_proper_name(before: str, written: str) -> bool:
    """ "Rue des Tanneurs", "Mme Boucher", "Garage Charpentier"."""
    if written.lower() in _SURNAMES:
        return (before[-2:-1].isalpha() and not before.endswith((*_OWN_PERSON, "maître "))) or before.endswith("m. ")
    return bool(_STREET.search(before))


def supplied_to(scan: Scan, first: int, phrase: Phrase) -> str:
    """Why a trade named right after one of `SUPPLIES` does not count, or ""."""
    service = all(sense.scheme == "naf" and sense.code.startswith(_SUPPLIED) for sense in phrase.senses[:1])
    if service and phrase.senses[0].origin != "user" and _SUPPLY_LINK.fullmatch(scan.between(first - 1, first)):
        return "names the trade that something is supplied to or taught for"
    return ""
