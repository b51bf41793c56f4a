"""As much French grammar as it takes to cut noun phrases, with no statistical model."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING

import simplemma

from extractors.text.morphology import ACTIONS, keys_of, normalise

if TYPE_CHECKING:
    from spacy.tokenizer import Tokenizer

OF = frozenset(["de", "d'", "du", "des"])
PREPOSITIONS = frozenset("en à au aux sur sous hors par".split())
ARTICLES = frozenset(["le", "la", "les", "l'"])
POINTERS = frozenset("un une votre vos notre nos son sa ses leur leurs ce cet cette ces".split())
JOINERS = frozenset(["et", "ou", "&", ",", "/"])

# What firms of any trade say of themselves, and the words of any website.
SALES_TALK = keys_of(
    """accueil actualité adresse agence an année appel artisanal atout avantage avis besoin bienvenue blog budget cas
    charge choix client clientèle commune compétence confiance contact coordonnées cookies coût délai demande
    département détail devis disposition domaine durée écoute email engagement ensemble entreprise équipe étape exemple
    exigence expérience expert expertise faq fois fonction formulaire galerie gamme garantie gratuit heure horaires
    info information jour ligne mail manière mention menu merci message métier mission mois niveau nom nombre numéro
    objectif œuvre offre page partenaire particulier partie passion photo point prestation prix problème professionnel
    projet proximité qualité question rapport région règle renseignement résultat rendez-vous saint sainte sarl sas
    satisfaction savoir savoir-faire secteur semaine service site situation société solution souci spécialiste suite
    tarif tél téléphone temps témoignage type valeur ville zone alentours environs décennale activité assurance état
    lundi mardi mercredi jeudi vendredi samedi dimanche janvier février mars avril mai juin juillet août septembre
    octobre novembre décembre france français afin grâce plus lieu place fils père euro rue avenue chemin route
    adapté bon bonne beau belle meilleur grand petit nouveau nouvelle nouvel parfait rapide durable efficace fiable
    qualifié spécialisé expérimenté soigné sérieux certifié nécessaire important essentiel idéal optimal principal
    simple véritable disponible personnalisé détaillé régulier local possible impeccable réactif situé basé bien mieux
    très trop ici oui non vite autour tôt récent réalisé effectué utilisé proposé"""
)
# They name work only with their complement: "mise en peinture", "prise de mesures".
LIGHT_NOUNS = keys_of("mise remise prise travaux intervention réalisation recherche")
DEEDS = ACTIONS | LIGHT_NOUNS | keys_of("taille tonte coupe vidange soin lavage collecte garde découpe cours aide")
_DEED = re.compile(r"..(?:age|[ts]ion|ement|erie)s?$")
_THINGS = keys_of(
    """bâtiment logement appartement équipement élément vêtement environnement habitation région condition option
    village paysage fromage garage étage voyage image avantage dommage faîtage vitrage ouvrage pression tradition
    établissement emplacement batterie intempérie précision attention protection"""
)
_PERSON = re.compile(r"...(?:eur|euse|rice|ier|ien|ienne|iste|logue|graphe|peute|tecte)s?$")
_PEOPLE = keys_of("artisan maçon peintre avocat notaire boulanger boucher conseiller médecin chef guide agent coach")
_NOT_PEOPLE = keys_of(
    """extérieur intérieur supérieur inférieur hauteur largeur longueur épaisseur profondeur couleur chaleur douceur
    saveur odeur moteur radiateur ordinateur vapeur chantier quartier escalier papier atelier acier dossier mobilier
    immobilier entretien ancien quotidien soutien maintien liste ampleur erreur rigueur vigueur fraîcheur calendrier
    mortier particulier régulier singulier compteur grandeur honneur curseur splendeur lenteur"""
)
_NOUNS_LIKE_VERBS = keys_of("plancher déjeuner dîner goûter clocher rocher loisir cuir foyer enduit produit conduit")
_ADJECTIVE = re.compile(r"..(?:ique|able|ible|el|elle|al|ale|if|ive|eux|aire|ieure?|ée?|ète|anche)s?$")
_NOUNS_LIKE_ADJECTIVES = keys_of(
    """mécanique informatique électronique plastique céramique esthétique boutique clinique musique logistique brique
    logiciel matériel hôtel appel cheval métal animal local dalle vaisselle nacelle câble planche café marché pavé
    affaire salaire séminaire anniversaire luminaire inventaire permis semis"""
)
_INFINITIVE = re.compile(r"(?:er|ir|re)$")
_PARTICIPLE = re.compile(r"(?:é|i|u|is|ert|int|uit)e?s?$")


@cache
def tokeniser() -> "Tokenizer":
    import spacy  # it takes seconds to load

    return spacy.blank("fr").tokenizer


@lru_cache(maxsize=100_000)
def word_class(word: str) -> str:
    """N noun, A adjective, V verb or adverb, and ? for a noun or a verb: "mise", "assure"."""
    key, lemma = normalise(word), simplemma.lemmatize(word, "fr")
    if word.endswith(("ez", "ront", "aient", "-nous", "-vous", "-moi", "amment", "emment")) or _is_adverb(word):
        return "V"
    if key in _NOUNS_LIKE_VERBS or key in _NOUNS_LIKE_ADJECTIVES or is_person(word):
        return "N"
    if _is_verb(lemma):
        if word != lemma and word.endswith(("e", "es")) and not word.endswith(("ée", "ées")):
            return "?"
        return "A" if word != lemma and _PARTICIPLE.search(word) else "V"
    if key in DEEDS and not word.endswith(("é", "és", "ée", "ées")):
        return "N"
    if word.endswith(("té", "tés")) and not simplemma.is_known(word.removesuffix("s") + "e", "fr"):
        return "N"  # "étanchéité"
    has_feminine = not word.endswith("u") and simplemma.lemmatize(word + "e", "fr") == word
    agrees = has_feminine or lemma.lower() not in (word, word[:-1])
    return "A" if _ADJECTIVE.search(word) or (agrees and not word.endswith("aux")) else "N"


def is_person(word: str) -> bool:
    word = word.rpartition("-")[2]
    key = normalise(word)
    if key in _PEOPLE or not _PERSON.search(word) or key in _NOT_PEOPLE or key in DEEDS:
        return key in _PEOPLE
    lemma = simplemma.lemmatize(word, "fr")
    return not lemma.endswith("eux") and not _is_verb(lemma)


def is_deed(word: str) -> bool:
    """Whether a noun names something done, by its meaning or its ending."""
    return normalise(word) in DEEDS or (bool(_DEED.search(word)) and normalise(word) not in _THINGS)


def is_common(word: str) -> bool:
    return simplemma.is_known(word, "fr") or is_deed(word)


def _is_verb(lemma: str) -> bool:
    """ "Couvrir" has a future and "toiture" has none."""
    if not _INFINITIVE.search(lemma):
        return False
    forms: tuple[str, ...] = (
        lemma.removesuffix("e") + "a",
        lemma[:-2] + "ait",
        lemma[:-2] + "ant",
        lemma[:-2] + "é",
        lemma[:-2] + "t",
    )
    forms += (lemma[:-1] + "t",) if lemma.endswith("ir") else ()
    return any(simplemma.lemmatize(form, "fr") == lemma for form in forms)


def _is_adverb(word: str) -> bool:
    """A noun in -ment has a plural, or comes from a verb."""
    if not word[1:].endswith("ment") or simplemma.is_known(word + "s", "fr"):
        return False
    return not _is_verb(word.removesuffix("ment") + "r") and simplemma.is_known(word.removesuffix("ment"), "fr")
