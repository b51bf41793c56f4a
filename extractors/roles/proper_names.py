"""The names of people and organisations in a sentence, told by their capitals."""

import re
from typing import NamedTuple

from extractors.fields.addresses.grammar import word_set
from extractors.fields.addresses.towns import is_area
from extractors.text.wordlists import FIRST_NAMES
from ontologies.places import places

_WORD = r"[A-ZÀ-ÖØ-ÞŒ][\w'’&-]*+"
_NAME = re.compile(rf"(?<![\w@.-])(?:M\. )?{_WORD}(?: (?:(?:de la|de|du|des|&|et) |d['’]|de l['’])?{_WORD})*+")
_OPENS = re.compile(r"(?:^|[\n:(|?] ?|[.!-] )[^a-z]*\Z")
_BEFORE_A_PERSON = re.compile(r"(?:^|[^a-z' ]|[a-z]{3}e[rz]|\b(?:a|ou|et)) *\Z")
_CIVILITIES = word_set("m mr mme mlle monsieur madame dr docteur me maitre pr")
_ARTICLES = word_set("le la les")
# Words that take a capital and name no one.
_COMMON = word_set(
    "tel telephone fax telecopie mail e-mail email courriel mobile portable gsm sms whatsapp sav pdf rdv cv kbis rib"
    " gps"
    " siret siren rcs rm rne tva ape naf fr n ht ttc cedex bp cs za zi zac france internet web rgpd dpo rh pmr cb cgv"
    " adresse siege capital societe entreprise editeur contact"
    " sarl sas sasu eurl sa ei earl gaec scea scop snc selarl scp sci nord sud est ouest centre noel paques pro pros"
    " lundi mardi mercredi jeudi vendredi samedi dimanche facebook instagram english europe rn rd"
)
_NOT_NAMES = word_set(
    "pour par en a au aux de du des chez avec sur dans depuis si un une notre nos votre vos mon ma nous je vous ce"
    " cette"
    " appelez contactez voyez voir demandez"
)
_FIRM_WORD = re.compile(
    r"\b(?:ets|sarl|sasu?|eurl|societe|services?|fils|freres|cie|associes|distribution|conseil|immobilier"
    r"|transports?)\b"
)


class ProperName(NamedTuple):
    start: int
    end: int
    person: bool
    opens: bool  # it starts the text


def proper_names(text: str, flat: str, legal: bool) -> list[ProperName]:
    """Places are left out, and so is a lone word that may owe its capital to the start of a sentence."""
    if text.isupper() and text.count(" ") > 4:
        return []
    names = []
    for match in _NAME.finditer(text):
        start, end = match.span()
        opens = bool(_OPENS.search(flat, 0, start))
        parts = flat[start:end].replace(".", "").split()
        while parts and (
            parts[0] in _NOT_NAMES or (opens and parts[0].endswith("ez")) or (parts[0] in _ARTICLES and len(parts) == 1)
        ):
            start += len(parts.pop(0)) + 1
            opens = False
        telling = [part for part in parts if part not in _COMMON and len(part) > 1]
        if not telling or _is_place(" ".join(parts)) or _is_place(" ".join(telling)):
            continue
        person = parts[0] in _CIVILITIES or parts[0].partition("-")[0] in FIRST_NAMES
        first = not any(map(str.isalpha, flat[:start]))
        if opens and len(parts) == 1 and not (person or _stands_as_name(text, start, end, legal or not first)):
            continue
        names.append(ProperName(start, end, person and not _FIRM_WORD.search(flat, start, end), first))
    return names


def could_be_person(flat: str, name: ProperName) -> bool:
    """No list holds every first name: one or two words with no article before them may be a person."""
    bare = bool(_BEFORE_A_PERSON.search(flat, 0, name.start))
    return (
        bare
        and flat[name.start : name.end].replace(" le ", " ").count(" ") < 2
        and not _FIRM_WORD.search(flat, name.start, name.end)
    )


def _stands_as_name(text: str, start: int, end: int, expected: bool) -> bool:
    """A name is expected after a label and in a legal notice, if only a comma parts it from the value."""
    acronym = text[start:end].isupper() and end - start < 7
    return (acronym or expected) and text[end : end + 2].strip() in ("", ",", "(", "-", "–")


def _is_place(name: str) -> bool:
    return name not in FIRST_NAMES and (bool(places().by_name(name)) or is_area(name))
