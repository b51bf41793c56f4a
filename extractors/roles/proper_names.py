"""The names of people and organisations in a sentence, told by their capitals."""

import re
from typing import NamedTuple

from extractors.roles.people.lexicon import is_place
from extractors.text.patterns import PatternFile
from extractors.text.wordlists import FIRST_NAMES, word_group

_WORD = r"[A-ZÀ-ÖØ-ÞŒ][\w'’&-]*+"
_NAME = re.compile(rf"(?<![\w@.-])(?:M\. )?{_WORD}(?: (?:(?:de la|de|du|des|&|et) |d['’]|de l['’])?{_WORD})*+")
_OPENS = re.compile(r"(?:^|[\n:(|?] ?|[.!-] )[^a-z]*\Z")
_BEFORE_A_PERSON = re.compile(r"(?:^|[^a-z' ]|[a-z]{3}e[rz]|\b(?:a|ou|et)) *\Z")
_CIVILITIES = word_group("roles/proper_names", "civilities")
_COMMON = word_group("roles/proper_names", "common")
_NOT_NAMES = word_group("roles/proper_names", "sentence_openers")
_FIRM_WORD = PatternFile("roles/proper_names").compile(r"\b<FIRM_WORDS>\b")
_ARTICLES = ("le", "la", "les")
_MOST_CAPITALISED_WORDS = 5  # in a longer text all in capitals, they tell nothing
_LONGEST_ACRONYM = 6


class ProperName(NamedTuple):
    """Where a text names a person or an organisation."""

    start: int
    end: int
    person: bool
    opens: bool  # it starts the text


def proper_names(text: str, flat: str, legal: bool) -> list[ProperName]:
    """The names in a text, less places and a lone word that may owe its capital to the start of a sentence."""
    if text.isupper() and text.count(" ") >= _MOST_CAPITALISED_WORDS:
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
    short = flat[name.start : name.end].replace(" le ", " ").count(" ") < 2
    bare = bool(_BEFORE_A_PERSON.search(flat, 0, name.start))
    return short and bare and not _FIRM_WORD.search(flat, name.start, name.end)


def _stands_as_name(text: str, start: int, end: int, expected: bool) -> bool:
    """A name is expected after a label and in a legal notice, if only a comma parts it from the value."""
    acronym = text[start:end].isupper() and end - start <= _LONGEST_ACRONYM
    return (acronym or expected) and text[end : end + 2].strip() in ("", ",", "(", "-", "–")


def _is_place(name: str) -> bool:
    return name not in FIRST_NAMES and is_place(name)
