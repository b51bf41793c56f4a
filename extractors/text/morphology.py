"""French words reduced to keys that ignore case, accents, number and gender."""

import re
import sys
import unicodedata
from functools import lru_cache

from ontologies.text import fold, words

WORD = re.compile(r"[0-9A-Za-zÀ-ÖØ-öø-ɏ\u0300-\u036f\u00ad\ufb00-\ufb04]+")

SMALL_WORDS = frozenset(
    words(
        """a au aux avec ce ces cet cette chez d dans de des du en et l la le les leur leurs ma mes mon nos notre ou
        par pour sa ses sur tous tout toute toutes un une vos votre"""
    )
)

# Verbs and agents that stand for an action: "nous posons", "installateur de" and "pose de" say the same.
_VERB_STEMS = {
    "pose": "pos",
    "installation": "install",
    "reparation": "repar",
    "renovation": "renov",
    "remplacement": "remplac",
    "changement": "chang",
    "depannage": "depann",
    "nettoyage": "nettoy nettoi",
    "isolation": "isol",
    "demoussage": "demouss",
    "ramonage": "ramon",
    "elagage": "elagu",
    "debouchage": "debouch",
    "amenagement": "amenag amenage",
    "fabrication": "fabriqu",
    "location": "lou",
    "creation": "cre",
    "livraison": "livr",
    "developpement": "developp",
    "organisation": "organis",
    "gestion": "ger",
    "distribution": "distribu",
    "confection": "confectionn",
    "usinage": "usin",
    "impression": "imprim",
    "torrefaction": "torrefi",
}
_NOUN_OF = {
    stem + ending: noun
    for noun, stems in _VERB_STEMS.items()
    for stem in stems.split()
    for ending in ("er", "ons", "ez", "ent", "e")
    if stem + ending not in {"livre", "change", "amenage", "isole", "imprime", "developpe", "organise", "usine"}
} | {
    form: noun
    for noun, forms in {
        "installation": "installateur installateurs",
        "pose": "poseur poseurs",
        "reparation": "reparateur reparateurs reparatrice",
        "refection": "refaire refaisons",
        "entretien": "entretenir entretenons entretient",
        "fabrication": "fabricant fabricants",
        "construction": "construire construisons",
        "conception": "concevoir concevons concoit",
        "production": "produisons",
        "culture": "cultivons cultive",
        "elevage": "elevons",
        "location": "loueur loueurs",
        "vente": "vendons vend vendre",
    }.items()
    for form in forms.split()
}

_IRREGULAR = {"travaux": "travail", "vitraux": "vitrail", "emaux": "email", "baux": "bail", "yeux": "oeil"}
_PLURAL_IN_AUX = ("eaux", "tuyaux", "materiaux", "noyaux", "joyaux")
# Words whose ending is no mark of number or gender: a "jardinière" is no gardener, a "porte" no port.
_WHOLE = frozenset(
    words(
        """cours frais mais fois mois pois fonds corps temps pas plus sans bus jardiniere cuisiniere tondeuse porte
        course boxe barre sole selle colle pompe poste mode moule cave chaine glaciere cafetiere verriere
        carriere medecine marine ponceuse perceuse friteuse coupe forte verte lite bare vine platine routiere
        portiere filiere matiere graine plante plane cape pate"""
    )
)
_FEMININE = re.compile(r"(?:(?<=t)rice|(?<=...)euse|(?<=..i)ve|(?<=[eo]n)ne|(?<=..el)le|(?<=...e)e)$")
_MASCULINE = {"rice": "eur", "euse": "eur", "ve": "f"}
_DOUBLED = re.compile(r"([a-z])(?=\1)")
_LONG = 7  # from this length on, a doubled letter no longer tells two words apart
_WHO = re.compile(
    r"(?:eur|euse|rice|ier|i[èe]re|ien(?:ne)?|iste|erie|ogue|peute|pathe|aire|ant|tecte|cat|cin|er|çon|ron|tre|tel"
    r"|garage|marché|net|lon|acie|ique|ing|ence|ole|ic|bar|caf[ée]|g[îi]te|[èe]che|ad)s?$",
    re.IGNORECASE,
)


def word_key(word: str) -> str:
    """The key of one word: "Coiffeuses" and "coiffeur" share one. Small words have the empty key."""
    key = word.lower() if word.isascii() else fold(word)
    if key in SMALL_WORDS:
        return ""
    key = _NOUN_OF.get(key, key)
    if key[-1:] in "sx":
        key = _singular(key)
    if len(key) > 4 and key[-1] == "e" and key not in _WHOLE:
        if key.endswith(("rice", "euse", "ive", "nne", "elle", "ee")):
            key = _FEMININE.sub(lambda ending: _MASCULINE.get(ending[0], ""), key)
        key = key.removesuffix("e")
    return sys.intern(_DOUBLED.sub("", key) if len(key) >= _LONG else key)


normalise = lru_cache(maxsize=100_000)(word_key)


def phrase_key(text: str) -> tuple[str, ...]:
    """The keys of a phrase's words, in order, without its small words."""
    return tuple(filter(None, map(normalise, WORD.findall(text))))


@lru_cache(maxsize=20_000)
def accents_agree(written: str, listed: str) -> bool:
    """Missing accents are forgiven; contrary ones are not: "Mâcon" is no "maçon", nor "projet" "projetée"."""
    written, listed = (unicodedata.normalize("NFC", word).lower().removesuffix("s") for word in (written, listed))
    if listed.isascii() and len(listed) >= _LONG and fold(written) == listed:
        return True  # listed without its accents
    if not listed.isascii() and any(letter in written and letter not in listed for letter in "âô"):
        return False
    if listed.endswith(("é", "ée")):
        return written.endswith(("é", "ée")) or fold(written).removesuffix("e") == fold(listed)[:-1] != fold(written)
    return not written.endswith(("é", "ée"))


@lru_cache(maxsize=4096)
def is_who(word: str) -> bool:
    """Whether it ends as the name of a tradesman or of a business does."""
    return bool(_WHO.search(word))


def keys_of(text: str) -> frozenset[str]:
    return frozenset(phrase_key(text))


def _singular(word: str) -> str:
    if len(word) < 4 or word in _WHOLE:
        return word
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if word.endswith("aux") and len(word) > 5 and not word.endswith(_PLURAL_IN_AUX):
        return word[:-3] + "al"
    return word[:-1] if word.endswith("ux") or (word[-1] == "s" != word[-2]) else word


# Work done on a thing, whatever the trade: it heads phrases such as "réfection de noue".
WORKS = keys_of(
    """pose installation réparation rénovation réfection remplacement changement dépannage entretien maintenance
    nettoyage traitement reprise renforcement modification transformation habillage création construction aménagement
    démoussage isolation étanchéité restauration révision remaniement dépose montage ravalement inspection recherche
    détection
    surélévation extension agrandissement travaux réalisation conception réhabilitation finition intervention"""
)
ACTIONS = WORKS | keys_of(
    """vente achat fabrication location livraison fourniture production distribution négoce commerce étude conseil
    gestion organisation développement contrôle diagnostic transport culture élevage impression"""
)
