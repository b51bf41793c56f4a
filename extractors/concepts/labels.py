"""Official labels are written for statisticians: this cuts them down to what a firm might write."""

import re

_ASIDES = re.compile(
    r"\([^)]*\)|\bn\.c\.a\.?|\ben magasin spécialisé\b|\bpour compte de tiers\b|\bpar éléments\b|\bdivers(?:es)?\b"
    r"|\b(?:et )?(?:d')?autres?\b|\bde type\b|,? (?:à l'exception|à l'exclusion|hors|sauf|y compris)\b.*"
)
_EMPTY_HEAD = re.compile(r"^\s*(?:activités?|services?|travaux|industrie)\s+(?:des |de la |de l'|de |du |d')?")
_RETAIL = re.compile(r"^commerce (?:de détail )?(?=d[e'])(?!de gros)")
_COMPLEMENT = re.compile(r" (?:de |d'|des |du |en )")
_AND = re.compile(r", | et | ou ")
_BARE = re.compile(r"^(?:de |d'|des |du |en )")


def label_phrases(label: str) -> list[str]:
    """ "Travaux de peinture et vitrerie" also gives "travaux de peinture", "peinture" and "vitrerie"."""
    phrases = []
    for clause in _ASIDES.sub("", label.lower().replace("’", "'")).split(";"):
        clause = _RETAIL.sub("vente ", " ".join(clause.split()))
        core = _EMPTY_HEAD.sub("", clause)
        phrases += [clause, core, *_distributed(clause)]
        if core != clause:
            phrases += _distributed(core)
    return [phrase for phrase in dict.fromkeys(phrases) if phrase]


def _distributed(clause: str) -> list[str]:
    """Each head with each complement: "entretien et réparation de cycles et de motos" gives four phrases."""
    link = _COMPLEMENT.search(clause)
    if link is None:
        return _AND.split(clause)
    heads, complements = _AND.split(clause[: link.start()]), _AND.split(clause[link.end() :])
    return [f"{head} de {_BARE.sub('', complement)}" for head in heads for complement in complements]
