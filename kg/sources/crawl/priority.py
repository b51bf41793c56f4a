"""Which pages of a site say most about its owner."""

import re
from urllib.parse import unquote

from ontologies.text import fold

_BY_WORTH = [
    re.compile(r"mentions?|legal|impressum"),
    re.compile(r"contact|coordonnees|nous.trouver|nous.joindre|\bacces\b|infos?.pratiques|horaires"),
    re.compile(r"propos|qui.sommes|about|entreprise|societe|presentation|equipe|agences?\b|cabinet"),
    re.compile(r"services?|prestations?|activites?|metiers?|savoir.faire|produits?|\bcarte\b|\bmenus?\b|tarifs?"),
]
_LAST = re.compile(r"blog|actualit|news|/tag/|categor|panier|cart\b|login|connexion|compte\b|cookie|/20\d\d/|\?")
LEGAL, CONTACT, ORDINARY = 0, 1, len(_BY_WORTH)


def priority(address: str, anchor: str = "") -> int:
    """Lower is read first: legal notice, contact, presentation, offer, the rest, then news and shop pages."""
    text = fold(f"{unquote(address)} {anchor[:80]}")
    rank = next((rank for rank, pattern in enumerate(_BY_WORTH) if pattern.search(text)), ORDINARY)
    return ORDINARY + 1 if rank > CONTACT and _LAST.search(text) else rank
