"""A wholesaler that speaks of tiles or shampoo is no roofer or hairdresser: it supplies them."""

from msgspec.structs import replace

from extractors.concepts.aggregation import Support
from ontologies.vocabulary import Vocabulary

ANY_WHOLESALE = "46.90Z"
PROMINENT = 1.5  # a heading or the opening lines of the home page
DEMOTION = 0.15
# Wholesale subclass -> prefixes of the trades whose goods it carries.
SUPPLIERS = {
    "46.22Z": "01.19 01.30 47.76 81.30",
    "46.31Z": "01.13 01.24 01.25 47.21",
    "46.32A": "10.11 10.12 10.13 47.22",
    "46.33Z": "10.51",
    "46.34Z": "01.21 11 47.25 56.30",
    "46.36Z": "10.82 47.24",
    "46.37Z": "10.83",
    "46.38A": "03 10.20 47.23",
    "46.38B": "10.7 47.29",
    "46.39B": "47.11 56.1 56.2",
    "46.41Z": "13 47.51",
    "46.42Z": "14 15.2 47.71 47.72A",
    "46.43Z": "47.43 47.54",
    "46.45Z": "20.42 47.75 96.02",
    "46.46Z": "21 32.50 47.73 47.74",
    "46.47Z": "31.09 47.59A",
    "46.48Z": "32.1 47.77",
    "46.49Z": "32.40 47.59B 47.62 47.64 47.65 47.72B",
    "46.51Z": "47.41 95.11",
    "46.69A": "27 43.21",
    "46.73A": "16.1 16.23 23.6 43.29A 43.31 43.32A 43.9",
    "46.73B": "43.33 43.34 47.53",
    "46.74A": "25.72 25.94 47.52",
    "46.74B": "43.22",
    "45.31Z": "45.20 45.32",
}


def as_wholesaler(named: list[Support], vocabulary: Vocabulary) -> list[Support]:
    """Hands the strength of the leading trade, and that of the bare word "grossiste", to the trade's supplier."""
    by_code = {support.sense.code: support for support in named}
    claims = [s for code, s in by_code.items() if code[:2] == "46" and code[3] != "1" and _claims_wholesale(s)]
    if not claims:
        return named
    leading = max((s for s in named if s not in claims), key=lambda support: support.strength, default=None)
    code = _supplier_of(leading.sense.code) if leading else None
    concept = vocabulary.by_code("naf", code) if code else None
    if leading is None or concept is None or not any(claim.sense.code in (code, ANY_WHOLESALE) for claim in claims):
        return named
    sense = leading.sense._replace(concept=concept.iri, official=concept.iri, code=concept.code)
    supplier = by_code.setdefault(concept.code, Support(sense))
    if general := by_code.pop(ANY_WHOLESALE, None):
        for use in general.uses:
            weight = sum(sighting.weight for sighting in use.sightings)
            supplier.take(replace(use, sense=sense._replace(kind=use.sense.kind)), weight)
        supplier.add_up()
    supplier.strength += leading.strength
    supplier.wording = max(supplier.wording, leading.wording)
    supplier.commonness = max(supplier.commonness, leading.commonness)
    for support in by_code.values():
        if _supplier_of(support.sense.code) == code and not support.sense.code.startswith("47"):
            support.strength *= DEMOTION
            support.market = True
    return list(by_code.values())


def _claims_wholesale(support: Support) -> bool:
    sure = support.sense.code == ANY_WHOLESALE or support.named > 0
    return sure and support.prominence >= PROMINENT


def _supplier_of(code: str) -> str | None:
    return next((supplier for supplier, trades in SUPPLIERS.items() if code.startswith(tuple(trades.split()))), None)
