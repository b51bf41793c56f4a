"""A typed value, as the graph spells it."""

import re

from extractors.fields.addresses import parse_address
from extractors.fields.emails import clean_email
from extractors.fields.phones import e164
from extractors.model import CONCEPT_KINDS
from kg.core.urls import site_key, typed_url
from kg.vocabularies.lookup import find_concepts
from ontologies.errors import InputError, Message, either
from ontologies.text import fold, words
from ontologies.vocabulary import Vocabulary

KINDS = ("website", "phone", "fax", "email", "address", "profile", "hours", "qualification", *CONCEPT_KINDS)
RETRACTIONS = ("restore", "undo")  # they take earlier corrections back, and leave no row of their own
ACTIONS = ("confirm", "reject", "add", *RETRACTIONS)
_FRENCH = {
    "confirmer": "confirm", "rejeter": "reject", "ajouter": "add", "site": "website", "site web": "website",
    "telephone": "phone", "tel": "phone", "e-mail": "email", "mail": "email", "courriel": "email", "adresse": "address",
    "horaires": "hours", "activite": "activity", "produit": "product", "metier": "job",
    "retablir": "restore", "annuler": "undo",
}  # fmt: skip
_SCHEMES = {"activity": ("naf", "naf2025"), "product": ("cpf",), "job": ("rome",)}


def chosen(word: str | None, choices: tuple[str, ...]) -> str:
    plain = fold(word or "").strip()
    if (choice := _FRENCH.get(plain, plain)) not in choices:
        raise InputError(Message("%(text)r is not one of %(choices)s.", text=word or "", choices=", ".join(choices)))
    return choice


def spelled(kind: str, typed: str, vocabulary: Vocabulary | None, *, new: bool) -> str:
    """Only a `new` address needs a street: one that the graph holds can be judged whatever it lacks."""
    typed = " ".join(typed.split())
    if kind in CONCEPT_KINDS and vocabulary:
        return _concept(kind, typed, vocabulary)
    value: str | None = typed
    if kind in ("phone", "fax"):
        # A spreadsheet reads 0536490101 and +33536490101 as numbers, and drops what leads them.
        value = e164(re.sub(r"^(?:33)?([1-9]\d{8})$", r"0\1", typed))
    elif kind == "email":
        value = clean_email(typed)
    elif kind in ("website", "profile"):
        value = typed if typed.startswith("file:") else typed_url(typed)
    elif kind == "address" and new and not ((address := parse_address(typed)) and address.has_street):
        value = None
    if not value:
        raise InputError(Message("%(text)r is not a usable %(kind)s.", text=typed, kind=kind))
    return value


def comparable(kind: str, value: str) -> str:
    """The same for every spelling of one value."""
    if kind in ("website", "profile"):
        return site_key(value)
    return " ".join(words(value) if kind == "address" else value.split())


def _concept(kind: str, typed: str, vocabulary: Vocabulary) -> str:
    if re.fullmatch(r"https?://[^\s<>\"{}|^`\\]+", typed):
        return typed  # even if withdrawn since: a correction is never dropped
    concepts = find_concepts(typed, vocabulary, _SCHEMES.get(kind))
    if len(concepts) > 1:
        raise InputError(
            Message(
                "%(text)r may be %(choices)s. Give the code.",
                text=typed,
                choices=either(concept.code for concept in concepts),
            )
        )
    return concepts[0].iri
