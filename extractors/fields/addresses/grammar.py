"""The words and patterns of French addresses. All match flattened text (`ontologies.text.flatten`)."""

import re
from collections.abc import Iterator

from extractors.text.patterns import PatternFile
from extractors.text.wordlists import data_table, word_group

WORDS = PatternFile("addresses")
one_of = WORDS.source
SURE_TYPES, OTHER_TYPES, PLACE_TYPES, ZONE_TYPES, BUILDING_TYPES = (
    data_table("streets")["in_text"][kind] for kind in ("sure", "street", "place", "zone", "building")
)
TYPE_WORDS = frozenset(re.split(r"[\s-]", f"{SURE_TYPES} {OTHER_TYPES} lieu-dit lieudit ld"))
NAME_OPENERS = word_group("addresses", "name_openers")


def _dotted(words: str) -> str:
    """Z.A.C. and ZAC alike."""
    return "|".join(r"\. ?".join(word) for word in sorted(words.split(), key=len, reverse=True))


HEAD = re.compile(
    r"(?<![a-z'@/])(?=[a-z])(?<![a-z][-.])(?:"
    rf"(?P<whole>(?:(?:gr )?grande?|gde?|petite|haute|basse)[-' ]{{1,2}}(?:rue|place|route)|grandrue|(?:le|au"
    rf"|centre)[- ]bourg"
    r"|[a-z]{6,24}+(?:(?<=strasse|straete)|(?<=gasse|bidea)|(?<=weg)|(?<=straat)))"
    r"|(?P<road>(?:r\.? ?[nd]\.?|cd|nationale|departementale) ?\d{1,4}[a-z]?|[dn] ?\d{1,4}(?= ?[-,\n]| *$))"
    rf"|(?P<sure>{one_of(SURE_TYPES)})|(?P<zone>{_dotted('zac zae za zi pa cc')}|{one_of(ZONE_TYPES)})"
    rf"|(?P<street>(?:ancien(?:ne)?|vieux|vieille|nouvelle|petit|grand) (?:route|chemin|rue)|{one_of(OTHER_TYPES)})"
    rf"|(?P<place>{one_of(PLACE_TYPES)})|(?P<building>{one_of(BUILDING_TYPES)})"
    r")(?![a-z0-9'@])(?!-[a-z])\.?"
)
_STREET_WORD = (
    r"(?=[abchilpqrsvz][adhilmoqrtuv.])"  # a quick first test
    r"(?:r(?:ue|oute|te|uelle|ond[- ]point)|a(?:venue|v|llees?)|b(?:oulevard|l?v?d)"
    r"|c(?:hemin|ours?|ite)|p(?:lace|assage|romenade)|impasse|quai|square|voie|lieu[- ]?dit|hameau"
    r"|z\.?[ai]\.?[ce]?)[ .,\n]"
)
STREET_WORD = re.compile(rf"[ \n,(]{_STREET_WORD}")
_SPACED_STREET_WORD = re.compile(f" {_STREET_WORD}")
BOX = re.compile(
    r"(?=[bctl])\b(?:b\.? ?p\.?|c\.? ?s\.?|tsa|cidex|boite postale|case postale|case|libre reponse) ?:? ?(?:n[°o] ?)?"
    r"\d{1,3}(?: ?\d{3}(?!\d)|\d{0,3})(?!\d)"
)
UNIT = WORDS.compile(
    r"\b(?=[abcehlpru0-9])(?:<UNITS>\.? ?(?:n[°o] ?)?(?:\d{1,4}(?:,\d)?[a-z]?|(?<=[ .])[a-z]\d{0,3})(?![\w'])"
    r"|\d{1,2} ?(?:er|e|eme) etage(?: gauche| droite)?|rdc|rez[- ]de[- ]chaussee)"
)
PHONE = re.compile(r"[0+](?<!\d.)(?:(?<=0)|(?<=\+)33 ?)\d(?:[ .-]?\d\d){4}(?!\d)")
_REPEAT = r"(?:,? ?(?:bis|ter|quater)\b| ?[a-gt](?![\w']))"
NUMBER = (
    rf"(?:n[°o] ?|#)?(?P<number>\d{{1,4}}(?:{_REPEAT}? ?(?:-|/|a|au|et|&) ?\d{{1,4}}){{0,2}}"
    r"(?:,? ?(?:bis|ter|quater)| ?[a-gt])?)"
)
_NO_NUMBER_AFTER = r"(?<![\w/©])(?<!\d[ .,:h])(?<!depuis )(?<!\ben )(?<!© )"
NUMBER_BEFORE = re.compile(rf"{_NO_NUMBER_AFTER}{NUMBER}(?:(?P<below>,?\n)|[ ,.]{{0,3}}| - )\Z")
NUMBERED_NAME = re.compile(rf"{_NO_NUMBER_AFTER}{NUMBER}(?:, ?| )(?P<name>[a-z][a-z' .-]{{2,45}})\Z")
SEPARATOR = re.compile(
    r"[\n,;:|?()\[\]!*_>]| [-/] ?|[-/] |\.(?<=[a-z]{4}.)(?<!prof.)(?<!pres.)(?<!gene.)(?= |$)|\.(?<=\d.)(?= )"
)
PROSE = WORDS.compile(r"(?<![\w'-])<PROSE>(?![\w-])")
# What may stand between two components, or between the street and its town.
FILLER = re.compile(
    r"(?:[\s,;:|?/()\[\].*_>\"-]|\b(?:a|au|in|f|fr|cp|code postal|ville|commune|localite|complement(?: d'adresse)?"
    r"|situee?s?|(?:sur|dans) la commune de|dans (?:la|le))\b)*+"
)
ADDRESS_LABEL = re.compile(
    r"(?:adresse(?: postale)?|address|siege(?: social)?(?: est)?|situee?|sise?|domiciliee?)(?: au| a)?[\s:?]*\Z"
)
POSTCODE = re.compile(r"[0-9](?<![\d+]\d)\d[ .]?\d{3}(?!\d)")
CEDEX = re.compile(r"[ ,\n-]{0,3}c(?:edex|dx)\b(?: ?(\d{1,2})(?![\dh]|[ .]\d\d))?|[ ,]{0,2}cedex(\d{1,2})\b")


def street_words(flat: str) -> Iterator[re.Match[str]]:
    """`STREET_WORD` across a whole page, where a pattern with one first character is much quicker."""
    return _SPACED_STREET_WORD.finditer(flat.replace("\n", " ").replace(",", " ").replace("(", " "))
