"""Countries, by their usual names in several languages and by their codes."""

from functools import cache, lru_cache

import polars as pl
from babel import Locale
from babel.core import get_global
from rapidfuzz import fuzz, process

from ontologies.text import words

FRANCE = "FR"
OVERSEAS = {"GP", "MQ", "GF", "RE", "YT", "PM", "BL", "MF", "NC", "PF", "WF", "TF", "CP"}
NOT_COUNTRIES = {"EU", "EZ", "UN", "QO", "XA", "XB", "ZZ"}
ABROAD = "Étranger"  # where a file says no more than that
LANGUAGES = ("fr", "en", "de", "es", "it", "nl", "pt")
OTHER_NAMES = {
    FRANCE: "France métropolitaine; métropole; France continentale; République française; française; français; "
    "French; Corse; DOM; TOM; DROM; DOM-TOM; DROM-COM; outre-mer; France d'outre-mer; Réunion; île de la Réunion; "
    "Guyane; Polynésie; Tahiti",
    "GB": "Grande-Bretagne; Angleterre; Écosse; Pays de Galles; Irlande du Nord; Great Britain; England; "
    "Scotland; Wales",
    "US": "États-Unis d'Amérique; United States of America; USA",
    "NL": "Hollande; Holland; The Netherlands",
    "CZ": "République tchèque; Czech Republic",
    "LU": "Grand-Duché de Luxembourg",
    "MC": "Principauté de Monaco",
    "HK": "Hong Kong",
    "MU": "île Maurice",
    "TR": "Turkey",
}
# As on cars, and before postcodes: B-1000.
LETTERS = {"A": "AT", "B": "BE", "D": "DE", "E": "ES", "F": FRANCE, "I": "IT", "L": "LU", "P": "PT"}
# INSEE numbers countries like the communes of a department 99. Europe and the commonest others.
INSEE_NUMBERS = (
    "100 FR, 101 DK, 102 IS, 103 NO, 104 SE, 105 FI, 106 EE, 107 LV, 108 LT, 109 DE, 110 AT, 111 BG, 112 HU, 113 LI, "
    "114 RO, 116 CZ, 117 SK, 119 HR, 122 PL, 123 RU, 126 GR, 127 IT, 130 AD, 131 BE, 132 GB, 134 ES, 135 NL, 136 IE, "
    "137 LU, 138 MC, 139 PT, 140 CH, 144 MT, 145 SI, 155 UA, 207 IL, 208 TR, 216 CN, 217 JP, 223 IN, 226 SG, 247 AE, "
    "254 CY, 350 MA, 351 TN, 352 DZ, 401 CA, 404 US, 416 BR, 501 AU"
)
INSEE_CODES = {f"99{pair[:3]}": pair[4:] for pair in INSEE_NUMBERS.split(", ")}
LEAST_LIKENESS = 82


def country_key(name: str) -> str:
    return " ".join(words(name))


@cache
def country_names() -> dict[str, str]:
    """Each `country_key` with its ISO code, which is France's for the overseas territories."""
    named = [pair for language in reversed(LANGUAGES) for pair in Locale(language).territories.items()]
    named += [(code, name) for code, names in OTHER_NAMES.items() for name in names.split("; ")]
    return {country_key(name): _state(code) for code, name in named if code.isalpha() and code not in NOT_COUNTRIES}


def country_of_code(given: str) -> str | None:
    """From ISO 3166's two letters, three letters or number, INSEE's number, or a car's letter."""
    code = given.upper().removesuffix(".0").replace(".", "")
    code = code.zfill(3) if code.isdigit() else code
    code = LETTERS.get(code) or INSEE_CODES.get(code) or get_global("territory_aliases").get(code, [code])[0]
    return _state(code) if code.isalpha() and code in Locale("fr").territories and code not in NOT_COUNTRIES else None


def _state(code: str) -> str:
    return FRANCE if code in OVERSEAS else code


def french_name(code: str) -> str:
    return str(Locale("fr").territories[code])


@lru_cache(maxsize=10_000)
def read_country(cell: str) -> tuple[str | None, str]:
    """The ISO code of a cell that should hold a country, if any; and what to show: its own words, or a code's name."""
    if code := country_of_code(cell):
        return code, french_name(code)
    if cell.startswith("99") and len(cell) == len("99109"):
        return ABROAD, ABROAD
    names, key = country_names(), country_key(cell)
    if key in names:
        return names[key], cell
    # "BE - Belgique", "France (Réunion)", "Corée, République de"; then typing errors.
    within = [name for name in names if f" {name} " in f" {key} "]
    close = process.extractOne(key, list(names), scorer=fuzz.ratio, score_cutoff=LEAST_LIKENESS)
    name = max(within, key=len) if within else close[0] if close else None
    return (names[name] if name else None), cell


def foreign_country(cell: pl.Expr) -> pl.Expr:
    """For `per_distinct`: the country that a cell names, unless that is France."""

    def foreign(text: str) -> str | None:
        code, shown = read_country(text.strip())
        return None if code in (None, FRANCE) else shown

    return cell.map_elements(foreign, pl.String)
