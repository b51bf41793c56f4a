"""What a search tells its reader, in French and English."""

from kg.core.i18n import translate
from ontologies.errors import Message

_NOTES = {
    "no-point": (
        "La position de {place} n’est pas connue : la recherche se fait par commune, sans distance.",
        "No point is known for {place}, so the search is by commune, without distances.",
    ),
    "neighbours": (
        "Aucun résultat à {place} : voici ceux des communes de même code postal ou de même intercommunalité.",
        "Nothing in {place}: these are in the communes that share its postcode or its EPCI.",
    ),
    "department": (
        "Aucun résultat à {place} ni alentour : voici ceux de son département.",
        "Nothing in or around {place}: these are in its department.",
    ),
    "widened": (
        "Aucun résultat plus près de {place} : le rayon est porté à {radius} km.",
        "Nothing closer to {place}: the radius was widened to {radius} km.",
    ),
    "uncovered": ("Ce graphe ne contient aucune entreprise de {place}.", "This graph holds no firm of {place}."),
    "inside": (
        "Le rayon ne s’applique pas à {place} : la recherche couvre ce territoire.",
        "A radius does not apply to {place}: the search covers that area.",
    ),
    "no-place": ("Un rayon sans lieu est sans effet.", "A radius without a place has no effect."),
    "unknown-place": (
        "« {place} » n’est pas un lieu connu : ces mots sont cherchés comme les autres.",
        '"{place}" is not a known place, so it was searched as words.',
    ),
    "two-places": (
        "Le lieu choisi remplace {place}, nommé dans le texte.",
        "The chosen place replaces {place}, which the text names.",
    ),
    "two-editions": (
        "{code} est lu en NAF rév. 2 ({old}). Pour celui de la NAF 2025 ({new}), écrivez naf2025:{code}.",
        "{code} is read in NAF rev. 2 ({old}). For that of NAF 2025 ({new}), write naf2025:{code}.",
    ),
    "relaxed": (
        "Aucune entreprise ne répond à tous les mots : voici celles qui répondent à certains.",
        "No firm matches every word: these match some of them.",
    ),
}


def note(key: str, lang: str, **values: object) -> str:
    if isinstance(key, Message):
        return translate(key, lang)
    return _NOTES[key][lang == "en"].format(**values)
