"""Firms' names, without what varies from one list to the next. The words are in `data/fr/firm_names.toml`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from extractors.text.patterns import PatternFile
from extractors.text.wordlists import data_table, split_words, word_group
from ontologies.text import fold, words

COMPANY_FORMS = word_group("firm_names", "legal_forms")
_DOUBTFUL_FORMS = word_group("firm_names", "doubtful_forms")
LEGAL_FORMS = COMPANY_FORMS | _DOUBTFUL_FORMS | word_group("firm_names", "titles")
SMALL_WORDS = word_group("firm_names", "links")
_BY_ACTIVITY = {code: split_words(names) for code, names in data_table("trade_words")["by_activity"].items()}
# Words that say what a firm is or does, never which firm it is.
COMMON = word_group("trade_words", "common").union(*(words(" ".join(names)) for names in _BY_ACTIVITY.values()))
LONGEST_NAME = 300  # characters
_SHORTEST_PART = 3  # characters
ABBREVIATIONS: dict[str, str] = data_table("firm_names")["abbreviations"]
_SPELT_OUT = PatternFile("firm_names").compile(r"\b<SPELT_OUT>\b")
_DOTTED = re.compile(r"(?<![a-z])(?:(?:[a-z]\.)+[a-z](?![a-z])|(?:[a-z]\. )+[a-z](?:\.(?![a-z]\.)|$))")
# "Ste" is "société" at either end of a name and before "de", and "sainte" elsewhere or before a hyphen.
_SAINTE = re.compile(r"\bste(?=-[a-z])|(?<=\W)ste\b(?!\W*$|\W+(?:d|de|du|des|nouvelle|civile|anonyme)\b)")
_SUR = re.compile(r"(?<=[ -])s/")
_PART_BREAK = re.compile(r"\s[-–—|/·:]\s|[()|]")


@dataclass(frozen=True, slots=True, eq=False)
class FirmName:
    """A name taken apart. For "SARL Garage du Pont":"""

    whole: str  # sarl garage du pont
    spaced: str  # garage du pont; as typed, so that a slip in an abbreviation or a form in full can be seen
    plain: tuple[str, ...]  # garage, du, pont
    words: tuple[str, ...]  # garage, pont
    key: str  # garagepont: one spelling, whatever the case, accents, spacing, small words and legal form
    joined: str  # garagedupont

    @staticmethod
    @lru_cache(maxsize=20_000)
    def of(text: str) -> "FirmName":
        """A name that is all legal form or small words keeps them."""
        typed, expanded = typed_words(text[:LONGEST_NAME]), expanded_words(text[:LONGEST_NAME])
        plain = tuple(_without_legal_form(expanded) or expanded)
        telling = tuple(_without_small_words(plain)) or plain
        spaced = [word for word in typed if word not in LEGAL_FORMS] or typed
        return FirmName(" ".join(typed), " ".join(spaced), plain, telling, "".join(telling), "".join(plain))

    @property
    def key_words(self) -> list[str]:
        """Those that tell this firm from others of its trade."""
        return [word for word in self.words if word not in COMMON]

    @property
    def forms(self) -> frozenset[str]:
        """The legal forms and titles that it was typed with."""
        return LEGAL_FORMS.intersection(self.whole.split())


def typed_words(text: str) -> list[str]:
    """Folded words, with "S.A.R.L." as one."""
    text = fold(text)
    return words(_DOTTED.sub(lambda letters: f"{re.sub('[. ]', '', letters[0])} ", text) if "." in text else text)


def expanded_words(text: str) -> list[str]:
    """`typed_words` with their abbreviations in full: "Ets St-Paul & Cie" gives ets, saint, paul, et, compagnie."""
    text = _SUR.sub("sur ", _SAINTE.sub("sainte", fold(text).strip())).replace("&", " et ")
    return ["societe" if word == "ste" else ABBREVIATIONS.get(word, word) for word in typed_words(text)]


def name_words(name: str) -> list[str]:
    """The telling words: "S.A.R.L. Dupont & Fils" gives dupont, fils."""
    return list(FirmName.of(name).words)


def name_parts(text: str) -> list[str]:
    """The name, and each of those that it joins: "SCPC - Chupé Plomberie", "Durand (Au Bon Pain)"."""
    parts = map(str.strip, _PART_BREAK.split(text[:LONGEST_NAME]))
    return list(dict.fromkeys([text, *(part for part in parts if len(part) >= _SHORTEST_PART)]))


def trade_words(activity: str) -> tuple[str, ...]:
    """The words by which the firms of a NAF rev. 2 code name themselves, the commonest first."""
    prefixes = (activity[:length] for length in range(len(activity), 1, -1))
    return next((_BY_ACTIVITY[prefix] for prefix in prefixes if prefix in _BY_ACTIVITY), ())


def _without_small_words(plain: tuple[str, ...]) -> Iterator[str]:
    """Among initials, a letter is no small word: "A Z Habitat", "C D F Énergie"."""
    for are_letters, group in groupby(plain, key=lambda word: len(word) == 1 and word.isalpha()):
        run = list(group)
        telling = [word for word in run if word not in SMALL_WORDS]
        yield from run if are_letters and telling else telling


def _without_legal_form(typed: list[str]) -> list[str]:
    rest = _SPELT_OUT.sub("", " ".join(typed)).split()
    kept = [word for word in rest if word not in LEGAL_FORMS or word in _DOUBTFUL_FORMS]
    if kept[-2:] == ["et", "compagnie"]:
        del kept[-2:]
    # A doubtful form goes from either end, if it is not tied to the rest and the rest can stand alone.
    if len(kept) > 1 and kept[0] in _DOUBTFUL_FORMS and kept[1] != "et":
        bare = kept[1:]
    elif len(kept) > 1 and kept[-1] in _DOUBTFUL_FORMS and kept[-2] not in SMALL_WORDS:
        bare = kept[:-1]
    else:
        return kept
    return bare if any(word not in COMMON and word not in SMALL_WORDS for word in bare) else kept
