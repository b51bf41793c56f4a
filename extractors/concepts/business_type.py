"""Whether a site speaks as a maker, a wholesaler, a shop or a contractor: the same goods put each in another class."""

import math
from collections.abc import Mapping
from functools import cache

from extractors.text.phrase_matcher import matching_key

_WORDS = {
    "maker": "fabricant fabrication usine manufacture production industriel atelier série façonnage",
    "wholesaler": "grossiste négoce négociant distributeur distribution revendeurs importateur fournisseur stock dépôt",
    "shop": "magasin boutique rayon panier showroom promotions soldes marques",
    "contractor": "pose installation chantier travaux décennale dépannage rge artisan",
}
STANCE_WORDS = {key: stance for stance, words in _WORDS.items() for key in matching_key(words)}
# Bakers, pork butchers and the like are classed as makers, yet speak as shops.
_CRAFT_SHOPS = ("10.13B", "10.71", "10.82Z", "10.52Z", "11.0", "18.", "32.50", "33.")
(_MAKING,) = matching_key("fabricant")
LEADING = 5.0


def stances(word_weights: Mapping[str, float]) -> dict[str, float]:
    """Each stance's strength, from 0 to 1."""
    totals = dict.fromkeys(_WORDS, 0.0)
    for key, stance in STANCE_WORDS.items():
        totals[stance] += math.log2(1 + word_weights.get(key, 0.0))
    # Fitters and shops use these words too, but seldom lead with them.
    totals["maker"] += LEADING * min(1.0, word_weights.get(_MAKING, 0.0) / 12)
    scale = max(totals.values()) + 4
    return {stance: total / scale for stance, total in totals.items()}


def stance_lead(code: str, strengths: dict[str, float]) -> float:
    """Above 0 where the site speaks as firms of this NAF subclass do, below 0 where it speaks otherwise."""
    stance = _stance_of(code)
    if stance is None:
        return 0.0
    return strengths[stance] - max([strength for other, strength in strengths.items() if other != stance])


@cache
def _stance_of(code: str) -> str | None:
    if code.startswith(_CRAFT_SHOPS):
        return None
    division = int(code[:2])
    if 10 <= division <= 32:
        return "maker"
    return {41: "contractor", 42: "contractor", 43: "contractor", 46: "wholesaler", 47: "shop"}.get(division)
