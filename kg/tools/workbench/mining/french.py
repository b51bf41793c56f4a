"""As much French grammar as it takes to cut noun phrases, with no statistical model."""

import re
from functools import lru_cache
from typing import Literal

import simplemma

from extractors.text.morphology import ACTIONS, keys_of, stem
from extractors.text.wordlists import data_table

DATA = data_table("workbench")
SALES_TALK = keys_of(DATA["sales_talk"])
LIGHT_NOUNS = keys_of(DATA["light_nouns"])
DEEDS = ACTIONS | LIGHT_NOUNS | keys_of(DATA["deeds"])
_THINGS = keys_of(DATA["things"])
_PEOPLE = keys_of(DATA["people"])
_NOT_PEOPLE = keys_of(DATA["not_people"])
_NOUNS = keys_of(DATA["nouns_like_verbs"]) | keys_of(DATA["nouns_like_adjectives"])
_DEED = re.compile(r"..(?:age|[ts]ion|ement|erie)s?$")
_PERSON = re.compile(r"...(?:eur|euse|rice|ier|ien|ienne|iste|logue|graphe|peute|tecte)s?$")
_ADJECTIVE = re.compile(r"..(?:ique|able|ible|el|elle|al|ale|if|ive|eux|aire|ieure?|ée?|ète|anche)s?$")
_INFINITIVE = re.compile(r"(?:er|ir|re)$")
_PARTICIPLE = re.compile(r"(?:é|i|u|is|ert|int|uit)e?s?$")


@lru_cache(maxsize=100_000)
def word_class(word: str) -> Literal["noun", "adjective", "other", "noun or verb"]:
    """What a word can be by itself. Verbs and adverbs are "other"; "mise" and "assure" may be nouns or verbs."""
    key, lemma = stem(word), simplemma.lemmatize(word, "fr")
    if word.endswith(("ez", "ront", "aient", "-nous", "-vous", "-moi", "amment", "emment")) or _is_adverb(word):
        return "other"
    if key in _NOUNS or is_person(word):
        return "noun"
    if _is_verb(lemma):
        if word != lemma and word.endswith(("e", "es")) and not word.endswith(("ée", "ées")):
            return "noun or verb"
        return "adjective" if word != lemma and _PARTICIPLE.search(word) else "other"
    if key in DEEDS and not word.endswith(("é", "és", "ée", "ées")):
        return "noun"
    if word.endswith(("té", "tés")) and not simplemma.is_known(word.removesuffix("s") + "e", "fr"):
        return "noun"  # "étanchéité"
    has_feminine = not word.endswith("u") and simplemma.lemmatize(word + "e", "fr") == word
    agrees = has_feminine or lemma.lower() not in (word, word[:-1])
    return "adjective" if _ADJECTIVE.search(word) or (agrees and not word.endswith("aux")) else "noun"


def is_person(word: str) -> bool:
    """Whether a noun names someone who does a job, by its meaning or its ending."""
    word = word.rpartition("-")[2]
    key = stem(word)
    if key in _PEOPLE or not _PERSON.search(word) or key in _NOT_PEOPLE or key in DEEDS:
        return key in _PEOPLE
    lemma = simplemma.lemmatize(word, "fr")
    return not lemma.endswith("eux") and not _is_verb(lemma)


def is_deed(word: str) -> bool:
    """Whether a noun names something done, by its meaning or its ending."""
    return stem(word) in DEEDS or (bool(_DEED.search(word)) and stem(word) not in _THINGS)


def is_common(word: str) -> bool:
    return simplemma.is_known(word, "fr") or is_deed(word)


def _is_verb(lemma: str) -> bool:
    """ "Couvrir" has a future and "toiture" has none."""
    if not _INFINITIVE.search(lemma):
        return False
    forms = [lemma.removesuffix("e") + "a", *(lemma[:-2] + ending for ending in ("ait", "ant", "é", "t"))]
    forms += [lemma[:-1] + "t"] if lemma.endswith("ir") else []
    return any(simplemma.lemmatize(form, "fr") == lemma for form in forms)


def _is_adverb(word: str) -> bool:
    """A noun in -ment has a plural, or comes from a verb."""
    if not word[1:].endswith("ment") or simplemma.is_known(word + "s", "fr"):
        return False
    return not _is_verb(word.removesuffix("ment") + "r") and simplemma.is_known(word.removesuffix("ment"), "fr")
