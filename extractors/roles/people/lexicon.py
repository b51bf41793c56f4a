"""What a folded word can be: a first name, a surname, a job, an everyday word, a place named after someone."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from extractors.fields.addresses import grammar
from extractors.matching.firm_names import LEGAL_FORMS
from extractors.text.wordlists import FIRST_NAMES, word_group, word_list
from ontologies.places import is_area, places
from ontologies.text import fold, words

AMBIGUOUS_FIRST_NAMES = word_list("ambiguous_first_names")
ALL_FIRST_NAMES = FIRST_NAMES | word_list("first_names") | AMBIGUOUS_FIRST_NAMES
SURE_FIRST_NAMES = ALL_FIRST_NAMES - AMBIGUOUS_FIRST_NAMES
SURNAMES = word_list("surnames")
JOBS = frozenset(job + ending for job in word_list("jobs") for ending in ("", "e", "s", "es"))
ROLES = frozenset(role + ending for role in word_list("mailbox_roles") for ending in ("", "s"))
BRANDS = word_list("brands")
MAKERS = word_list("makers")
CIVILITIES = word_group("roles/people", "civilities")
TITLES = CIVILITIES | word_group("roles/people", "titles")
PARTICLES = word_group("roles/people", "particles")
# A job or a role is a surname only where something else says so.
_CAPITALISED = word_group("roles/people", "never_names") | LEGAL_FORMS | TITLES | ((JOBS | ROLES) - SURNAMES)
NEVER_NAMES = _CAPITALISED - ALL_FIRST_NAMES
_BRAND_WORDS = (2, 3)
_COMMONEST = 3000  # the dictionary lacks many words that are never inflected
_TOWN_LINK = re.compile("-(?:sur|sous|en|les|lez)-")
_TOWN = 3000  # inhabitants; thousands of villages bear a surname, and few texts speak of them
_LETTERS = re.compile("[a-z]+")

# Streets, buildings and towns that bear a person's name. The patterns match folded text.
_LOOK_BACK = 60  # characters
_STREET = grammar.one_of(f"{grammar.SURE_TYPES} chemin route square esplanade parvis rond-point lotissement lieu-dit")
# These are everyday words too: "les cours de Nadia" are no street, "3 cours de Verdun" and "cours Jean Jaurès" are.
_PLACE = grammar.one_of(
    f"{grammar.OTHER_TYPES} {grammar.PLACE_TYPES} {grammar.ZONE_TYPES} {grammar.BUILDING_TYPES} "
    + " ".join(sorted(word_list("named_after")))
)
_HONOUR = grammar.one_of(" ".join(sorted(grammar.NAME_OPENERS)) + " pere frere freres soeur maitre roi")
_OF = r"(?:de la |du |des |de l'|de |d'|la |le |les )"
_NAMED_AFTER = re.compile(
    rf"(?:(?:\b(?:{_STREET})\.?|\d,? ?(?:bis |ter )?(?:{_PLACE})\.?) {_OF}?"
    rf"|\b(?!(?:mail|port|tour) )(?P<building>{_PLACE}) (?:du |des )?)"
    rf"(?:(?:{_HONOUR})\.? |[a-z]+ et )*\Z|\b(?:saint|sainte|st|ste|san|santa)\.?[ -]\Z"
)
_JOB_OF = re.compile(rf"\b([a-z]+) {_OF}?\Z")
_POSTCODE = re.compile(r"\b\d{5} \Z")


@cache
def everyday_words(language: str = "fr") -> frozenset[str]:
    """Every form that the language writes in lower case. It loads in a second, when first needed."""
    from simplemma.strategies.dictionaries import DefaultDictionaryFactory

    forms = [form for form in DefaultDictionaryFactory().get_dictionary(language) if form.islower()]
    return frozenset(fold("\n".join(forms)).split("\n")) | commonest_words(language)


@cache
def commonest_words(language: str) -> frozenset[str]:
    """The language's most frequent words, folded, less those that are names."""
    from wordfreq import top_n_list

    return frozenset(map(fold, top_n_list(language, _COMMONEST, "small"))) - ALL_FIRST_NAMES - SURNAMES


def is_everyday(word: str) -> bool:
    """Whether French has the word in lower case, or each half of it."""
    known = everyday_words()
    return word in known or word in NEVER_NAMES or ("-" in word and all(map(is_everyday, word.split("-"))))


def is_name_like(word: str) -> bool:
    """Whether the word could only be a name, or is a well-known one."""
    return word not in NEVER_NAMES and (word in SURNAMES or word in ALL_FIRST_NAMES or not is_everyday(word))


def is_foreign(word: str) -> bool:
    """Whether it is an English word, and no well-known surname."""
    return word not in SURNAMES and word in everyday_words("en")


def is_first_name(word: str) -> bool:
    """Whether it is a listed first name. Of a double one, one half is enough: "Jean-Baptiste", "Marc-Owen"."""
    head, hyphen, tail = word.partition("-")
    if not hyphen or head not in ALL_FIRST_NAMES:
        return word in ALL_FIRST_NAMES
    return tail in ALL_FIRST_NAMES or not ("-" in tail or is_everyday(tail) or is_town(word))


@lru_cache(maxsize=65536)
def is_place(name: str) -> bool:
    return bool(places().by_name(name)) or is_area(name)


@lru_cache(maxsize=65536)
def is_town(name: str) -> bool:
    """Whether it is a place that a reader would not take for a surname."""
    if _TOWN_LINK.search(name):
        return True
    communes = places().by_name(name)
    return is_area(name) or any(commune.population >= _TOWN or len(words(name)) > 1 for commune in communes)


def is_brand(text: str) -> bool:
    """Whether the text starts with a brand that reads like a person's name."""
    parts = words(text)
    return any(" ".join(parts[:count]) in BRANDS for count in _BRAND_WORDS)


def is_named_after(flat: str, start: int) -> bool:
    """Whether what starts here is the name of a street, a building or a saint."""
    place = _NAMED_AFTER.search(flat, max(0, start - _LOOK_BACK), start)
    if place is None or not place["building"]:
        return place is not None
    job = _JOB_OF.search(flat, max(0, place.start() - _LOOK_BACK), place.start())
    return not (job and job[1] in JOBS)  # "chef de salle Karim Belhadj"


def is_after_postcode(flat: str, start: int) -> bool:
    return bool(_POSTCODE.search(flat, max(0, start - _LOOK_BACK), start))


def letters(text: str) -> list[str]:
    """The runs of letters of a name or a label, folded: "J.Dupré33" gives "j" and "dupre"."""
    return _LETTERS.findall(fold(text))


def starts(flat: str, word: str) -> Iterator[int]:
    """Each offset at which the text holds the word, even within another."""
    start = flat.find(word)
    while start >= 0:
        yield start
        start = flat.find(word, start + 1)
