"""Attribution: what the words just before a phrase say of whose trade it is."""

import re

from extractors.concepts.matching.candidates import Phrase
from extractors.text.morphology import is_who, keys_of
from extractors.text.tokeniser import Scan
from extractors.text.wordlists import data_table
from ontologies.relations import Relations

_WORDS = data_table("concepts/words")
SUPPLIES = keys_of(_WORDS["supplies"])
_SUPPLY_LINK = re.compile(r" +(?:(?:de|d['’]|en|pour) *(?:la |les |l['’])?)?", re.IGNORECASE)

SELF_NAMED, THIRD_PARTY, PROPER_NAME = 1.8, 0.4, 0.08
_LOOK_BACK, _ENDING = 24, 3  # characters
_SURNAMES = {" " + name for name in _WORDS["trade_surnames"].split()}
_STREET = re.compile(r"\b(?:rue|avenue|place|impasse|chemin|allée|quai|route) d(?:es|u|e la|e l['’]) ?$")
_OWN, _OWN_PERSON, _SOMEONE = (
    tuple(f"{words} " for words in _WORDS[key]) for key in ("own_trade", "own_tradesman", "other_tradesman")
)
_ENDINGS = {words[-_ENDING:] for words in (*_OWN, *_OWN_PERSON, *_SOMEONE, "la ", " l'", " l’")}  # a quick first test
_SURNAME_KEYS = keys_of(" ".join(_SURNAMES))


def attribution_weight(scan: Scan, first: int, end: int) -> float:
    """A factor for the phrase's weight: above 1 where the owner says "I am this", below 1 for other people."""
    text, start = scan.text, scan.starts[first]
    if text[start - _ENDING : start].lower() not in _ENDINGS and scan.keys[first] not in _SURNAME_KEYS:
        return 1.0
    before = text[max(0, start - _LOOK_BACK) : start].lower()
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


def supplied_to(scan: Scan, first: int, phrase: Phrase, relations: Relations) -> str:
    """Why a trade named right after one of `SUPPLIES` does not count, or ""."""
    trade = phrase.candidates[0]
    is_market = trade.scheme == "naf" and trade.origin != "user" and relations.has_trait(trade.code, "NamedAsMarket")
    if is_market and _SUPPLY_LINK.fullmatch(scan.between(first - 1, first)):
        return "names the trade that something is supplied to or taught for"
    return ""
