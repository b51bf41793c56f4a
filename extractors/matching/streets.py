"""French street names: INSEE's abbreviations, and when two spellings are one street."""

import re
from collections.abc import Sequence

from rapidfuzz import fuzz, process

from extractors.text.numerals import in_digits, spelled_out
from ontologies.text import words

STREET_TYPES = {
    "all": "allee", "av": "avenue", "ave": "avenue", "bd": "boulevard", "bld": "boulevard", "bvd": "boulevard",
    "car": "carrefour", "ch": "chemin", "che": "chemin", "chem": "chemin", "chs": "chaussee", "cor": "corniche",
    "crs": "cours", "dom": "domaine", "dsc": "descente", "eca": "ecart", "esp": "esplanade", "fg": "faubourg",
    "gr": "grande rue", "ham": "hameau", "hle": "halle", "imp": "impasse", "ld": "lieu-dit", "lot": "lotissement",
    "mar": "marche", "mte": "montee", "pas": "passage", "pl": "place", "pln": "plaine", "plt": "plateau",
    "pro": "promenade", "prv": "parvis", "qu": "quai", "qua": "quartier", "r": "rue", "res": "residence",
    "rle": "ruelle", "roc": "rocade", "rpt": "rond-point", "rte": "route", "sen": "sente", "sq": "square",
    "tpl": "terre-plein", "tra": "traverse", "vla": "villa", "vlge": "village",
}  # fmt: skip
OTHER_WORDS = {
    "st": "saint", "ste": "sainte", "gal": "general", "gen": "general", "mal": "marechal", "dr": "docteur",
    "pdt": "president", "cdt": "commandant", "lt": "lieutenant", "pr": "professeur", "gd": "grand", "gde": "grande",
    "fg": "faubourg", "fbg": "faubourg",
}  # fmt: skip
KINDS = frozenset(STREET_TYPES.values()) | {"allees", "cite", "clos", "cour", "mail", "sentier", "voie"}
LINKS = frozenset(
    ["a", "au", "aux", "d", "de", "des", "du", "en", "et", "l", "la", "le", "les", "lieu", "dit", "lieudit"]
)
LEAST_LIKENESS = 86
OTHER_KIND_PENALTY = 6
PART_OF_NAME_LIKENESS = 92
DIGIT = re.compile(r"\d")
SHORT_DATE_LIKENESS = 99
MONTHS = "janvier|fevrier|mars|avril|mai|juin|juillet|aout|septembre|octobre|novembre|decembre"
DATE = re.compile(rf"(.*\d (?:{MONTHS}))(?: (\d+))?")


def street_key(street: str) -> str:
    """ "AV. DU GAL LECLERC" and "Avenue Général-Leclerc" both give "avenue general leclerc"."""
    first, *rest = words(street) or [""]
    expanded = [*words(STREET_TYPES.get(first, first)), *rest]
    return " ".join(in_digits([OTHER_WORDS.get(word, word) for word in expanded if word not in LINKS]))


def closest_street(key: str, streets: Sequence[str]) -> str | None:
    """The one key of `streets` that `key` most likely means; none if two are as likely."""
    name = parts(key)[1]
    shortlist = {
        street
        for spelling in {name, " ".join(spelled_out(name.split()))}
        for street, _, _ in process.extract(spelling, streets, scorer=fuzz.partial_ratio, score_cutoff=65, limit=40)
    }
    shortlist.update(street for street in streets if DIGIT.search(street))  # few, and "9" is nothing like "nuef"
    ranked = sorted(((likeness(key, street), street) for street in shortlist), reverse=True)
    if not ranked or ranked[0][0] < LEAST_LIKENESS or (len(ranked) > 1 and ranked[1][0] == ranked[0][0]):
        return None
    return str(ranked[0][1])


def parts(key: str) -> tuple[str, str]:
    kind, _, name = key.partition(" ")
    return (kind, name) if name and kind in KINDS else ("", key)


def likeness(typed: str, official: str) -> float:
    if f" {official} " in f" {typed} " and parts(official)[0]:  # after a building's name, before a box number
        return PART_OF_NAME_LIKENESS + min(len(official), 70) / 10
    (kind, name), (official_kind, official_name) = parts(typed), parts(official)
    ours, theirs = name.split(), official_name.split()
    penalty = OTHER_KIND_PENALTY if kind != official_kind else 0
    if same_date(name, official_name):
        return SHORT_DATE_LIKENESS - penalty
    numbers = [[word for word in words if word.isdigit()] for words in (ours, theirs)]
    if numbers[0] != numbers[1]:
        # A number may hide in a word: "Châteauneuf" for "Château Neuf", "Troi Moulins".
        spelled = ["".join(spelled_out(words)) for words in (ours, theirs)]
        return 0 if all(numbers) or abs(len(spelled[0]) - len(spelled[1])) > 1 else fuzz.ratio(*spelled) - penalty
    score = max(fuzz.ratio(name, official_name), fuzz.token_sort_ratio(name, official_name))
    shorter, longer = sorted((ours, theirs), key=len)
    # First names and titles come and go, or shrink to initials; the surname stays.
    if (
        kind == official_kind
        and shorter[-1] == longer[-1]
        and all(word in longer or (len(word) == 1 and any(other[0] == word for other in longer)) for word in shorter)
    ):
        score = max(score, PART_OF_NAME_LIKENESS)
    return score - penalty


def same_date(one: str, other: str) -> bool:
    """ "8 mai 1945" is also written "8 mai 45" and "8 mai"."""
    first, second = DATE.fullmatch(one), DATE.fullmatch(other)
    if not (first and second and first[1] == second[1]):
        return False
    shorter, longer = sorted((first[2] or "", second[2] or ""), key=len)
    return longer.endswith(shorter)
