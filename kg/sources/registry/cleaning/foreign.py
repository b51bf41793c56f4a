"""Addresses abroad. They are kept as given, and hidden from all that would take 28000 for Chartres."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

import polars as pl
from babel import Locale
from babel.core import get_global
from rapidfuzz import fuzz, process

from extractors.matching.communes import place_key
from extractors.matching.streets import KINDS, LINKS, STREET_TYPES
from extractors.text.wordlists import data_table
from kg.core.tabular.cells import per_distinct
from ontologies.places import name_key, places
from ontologies.text import WORD, words

FRANCE = "FR"
ABROAD = "Étranger"  # where a file says no more than that
COUNTRIES = data_table("countries")
OVERSEAS, NOT_COUNTRIES, CITY_STATES, LANGUAGES = (
    COUNTRIES[name].split() for name in ("overseas", "not_countries", "city_states", "languages")
)
OTHER_CODES = COUNTRIES["letters"] | COUNTRIES["insee"]
LEAST_SIMILARITY = 82  # of 100, for a mistyped name

PUNCTUATION = " ,;-–/()."
SET_OFF = re.compile(r"(?:[,;(/]|\s[-–])\s*$")
POSTCODE = r"(?:[A-Z]{1,2}-)?\d{4,6}(?:-\d{3,4})?(?: [A-Z]{2}(?= ))?"
POSTCODE_AND_TOWN = re.compile(rf"(?:(.*)[\s,])?(?<![\w-])({POSTCODE})[\s,]+(\D+\d{{0,3}})")
TOWN_LAST = re.compile(r",(?=[^,]*(?:, [A-Z]{2}(?: \d{5})?)?$)")  # "Austin, TX 73301" is one town
FRENCH_ENDING = re.compile(r"\b(\d{5})\b[\s,]*(\D*)[^,]{0,4}$")
PREFIX = r"(?:^|[\s,])([A-Z]{1,2}) ?- ?\d{4,5}(?:$|[\s,]+\D+$)"
MONACO = r"(?:^|[\s,])980\d\d(?:$|[\s,]+\D+$)"
NO_POSTCODE = re.compile(r"99|99000|99999|0+")  # what SIRENE puts there
LONGEST_NAME = 6  # words
SHORTEST_BARE_ADDRESS = 4  # words before a country that neither a comma nor a postcode sets off
KNOWN_TOWN = 1000  # inhabitants from which a French town wins over the country of its name
BEFORE_A_NAME = LINKS | KINDS | STREET_TYPES.keys() | {"saint", "st", "sainte", "ste"}


def country_key(name: str) -> str:
    return " ".join(words(name))


@cache
def country_names() -> dict[str, str]:
    """Each `country_key` with its ISO code, which is France's for the overseas territories."""
    named = [pair for language in reversed(LANGUAGES) for pair in Locale(language).territories.items()]
    named += [(code, name) for code, names in COUNTRIES["other_names"].items() for name in names]
    return {country_key(name): _state(code) for code, name in named if code.isalpha() and code not in NOT_COUNTRIES}


def country_of_code(given: str) -> str | None:
    """From ISO 3166's two letters, three letters or number, INSEE's number, or a car's letter."""
    code = given.upper().removesuffix(".0").replace(".", "")
    code = code.zfill(3) if code.isdigit() else code
    code = OTHER_CODES.get(code) or get_global("territory_aliases").get(code, [code])[0]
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
    close = process.extractOne(key, list(names), scorer=fuzz.ratio, score_cutoff=LEAST_SIMILARITY)
    name = max(within, key=len) if within else close[0] if close else None
    return (names[name] if name else None), cell


def foreign_country(cell: pl.Expr) -> pl.Expr:
    """For `per_distinct`: the country that a cell names, unless that is France."""

    def foreign(text: str) -> str | None:
        code, shown = read_country(text.strip())
        return None if code in (None, FRANCE) else shown

    return cell.map_elements(foreign, pl.String)


class GivenPlace(NamedTuple):
    country: str | None
    country_code: str | None
    foreign_town: str | None
    commune_code: str | None
    postcode: str | None
    town: str | None
    address: str | None


def without_foreign(rows: pl.DataFrame) -> pl.DataFrame:
    """`country` is left only abroad, where the postcode and town wait in `foreign_postcode` and `foreign_town`."""
    doubtful = rows.select(GivenPlace._fields).with_row_index().filter(_may_name_a_country(rows))
    read = [_read(GivenPlace(*cells)) for _, *cells in doubtful.iter_rows()]
    found = pl.DataFrame(read, dict.fromkeys(GivenPlace._fields, pl.String), orient="row")
    rows = rows.with_columns(country=pl.lit(None, pl.String))
    rows = rows.with_columns(rows[name].clone().scatter(doubtful["index"], found[name]) for name in GivenPlace._fields)
    abroad = pl.col("country").is_not_null()
    return rows.with_columns(
        pl.when(~abroad).then(pl.col("postcode", "town", "commune_code", "address")).name.keep(),
        street=pl.coalesce("street", pl.when(abroad).then("address")),
        foreign_postcode=pl.when(abroad).then("postcode"),
        foreign_town=pl.when(abroad).then("town"),
    )


def with_foreign(rows: pl.LazyFrame) -> pl.LazyFrame:
    return rows.with_columns(
        postcode=pl.coalesce("foreign_postcode", "postcode"), town=pl.coalesce("foreign_town", "town")
    )


def _may_name_a_country(rows: pl.DataFrame) -> pl.Series:
    """Spares nearly every row of a French stock a reading in Python."""

    def not_france(cell: pl.Expr) -> pl.Expr:
        return cell.map_elements(lambda text: read_country(text)[0] != FRANCE, pl.Boolean)

    def marked(cell: pl.Expr) -> pl.Expr:
        return cell.str.contains(f"{PREFIX}|{MONACO}|[,(] ?[A-Z.]{{2,6}}\\)?$") | _last_word(cell).is_in(_last_words())

    signs = [
        *(per_distinct(rows[name], not_france) for name in ("country", "country_code")),
        *(per_distinct(rows[name], marked) for name in ("postcode", "town", "address")),
        rows["commune_code"].str.starts_with("99"),
        rows["foreign_town"].is_not_null(),
    ]
    return pl.select(pl.any_horizontal(signs).fill_null(False)).to_series()


def _last_word(cell: pl.Expr) -> pl.Expr:
    plain = cell.str.normalize("NFKD").str.replace_all(r"\p{Mn}", "").str.to_lowercase()
    return plain.str.extract(r"(\pL+)[^\pL\pN]*$")


@cache
def _last_words() -> list[str]:
    return [name.rpartition(" ")[2] for name in country_names()]


def _read(place: GivenPlace) -> GivenPlace:
    """With its country if that is not France, and with none left at the end of its line or town."""
    line, in_line = _split_country(place.address, place, is_line=True)
    town, in_town = _split_country(place.town, place, is_line=False)
    place = place._replace(address=line, town=town)
    insee = place.commune_code if (place.commune_code or "").startswith("99") else None
    last_word = (place.foreign_town or "").rpartition(" ")[2]  # "MONACO", "SFAX TUNISIE"
    in_town = in_town or (last_word if country_names().get(country_key(last_word), FRANCE) != FRANCE else None)
    named = [read_country(cell) for cell in (place.country, place.country_code, insee, in_line, in_town) if cell]
    code, shown = next((each for each in named if each[0]), None) or _country_of_postcode(place) or (None, None)
    # A column headed "pays" may hold a "Pays de Brest", or a country that we do not know.
    if not code and (place.foreign_town or (named and _contradicts_france(place))):
        code, shown = ABROAD, named[0][1] if named else ABROAD
    if code in (None, FRANCE) or _is_french(*_postcode_and_town(line or "", place, is_line=True)):
        return place._replace(country=None, town=place.town or place.foreign_town)
    return _in_parts(place._replace(country=shown, town=place.foreign_town or place.town))


def _split_country(text: str | None, place: GivenPlace, is_line: bool) -> tuple[str | None, str | None]:
    """The text without the country that ends it, and that country. "12 rue d'Italie" ends with none."""
    if not text or _ends_with_a_commune(text, place):
        return text, None
    for start in [word.start() for word in WORD.finditer(text)][1:][-LONGEST_NAME:]:
        before, name = text[:start], text[start:].strip(PUNCTUATION)
        rest, set_off = before.rstrip(PUNCTUATION), bool(SET_OFF.search(before))
        posted = bool(POSTCODE_AND_TOWN.fullmatch(rest)) or (not is_line and _is_unknown(place.postcode))
        as_code = set_off and name.isupper() and (posted or name in ("UK", "USA")) and country_of_code(name)
        if not (code := country_names().get(country_key(name)) or as_code):
            continue
        if re.search(rf"(?:^|[\s,]){POSTCODE}$", rest):  # the town's place: "L-1234 Luxembourg", "97150 Saint-Martin"
            return (text if code in CITY_STATES or not set_off else rest), (None if code == FRANCE else name)
        earlier = country_key(rest).split()
        bare = len(earlier) >= SHORTEST_BARE_ADDRESS and code != FRANCE and not (place.postcode or place.town)
        if not (set_off or (before.endswith(" ") and earlier[-1] not in BEFORE_A_NAME and (posted or bare))):
            break
        if code == FRANCE:
            return rest, name
        # "75013 Paris Italie" is in Paris.
        french = place.commune_code or _is_french(*_postcode_and_town(rest, place, is_line))
        return (text, None) if french else (rest, name)
    return text, None


def _postcode_and_town(text: str, place: GivenPlace, is_line: bool) -> tuple[str | None, str | None]:
    if not is_line:
        return place.postcode, text
    ending = FRENCH_ENDING.search(text)
    return (ending[1], ending[2]) if ending else (place.postcode, place.town)


def _ends_with_a_commune(text: str, place: GivenPlace) -> bool:
    """Robert-Espagne and Grenade are French; so is Suisse, but only in Moselle."""
    ending = FRENCH_ENDING.search(text)
    postcode, words = ending[1] if ending else place.postcode, name_key(text).split()
    for length in range(1, min(len(words), LONGEST_NAME) + 1):
        for commune in places().by_name(" ".join(words[-length:])):
            if postcode and any(own[:2] == postcode.zfill(5)[:2] for own in commune.postcodes):
                return not ending or name_key(ending[2]).split() == words[-length:]
            if not postcode and not re.search(POSTCODE, text) and (length > 1 or commune.population >= KNOWN_TOWN):
                return True
    return False


def _is_french(postcode: str | None, town: str | None) -> bool:
    """Whether the two fit one commune. A CEDEX code begins like its town's; one that lost its zero must be exact."""
    code = (postcode or "").replace(" ", "")
    telling = code[:2] if len(code) == len("33210") else code.zfill(5)
    named = places().by_name(place_key(town or ""))
    return any(own.startswith(telling) for commune in named for own in commune.postcodes)


def _is_unknown(postcode: str | None) -> bool:
    return bool(postcode and not places().by_postcode(postcode))


def _contradicts_france(place: GivenPlace) -> bool:
    postcode, town = _postcode_and_town(place.address or "", place, is_line=True)
    if place.commune_code or not town:
        return False
    return not (_is_french(postcode, town) if postcode else places().by_name(town))


def _country_of_postcode(place: GivenPlace) -> tuple[str, str] | None:
    if place.commune_code:
        return None
    for text in filter(None, (place.postcode, place.address, place.town, place.foreign_town)):
        prefix = re.search(PREFIX, text)
        if code := "MC" if re.search(MONACO, text) else prefix and country_of_code(prefix[1]):
            return code, french_name(code)
    return None


def _in_parts(place: GivenPlace) -> GivenPlace:
    """The postcode and town leave the line, and the postcode leaves SIRENE's "77694 KEHL"."""
    line, town = place.address, place.town
    postcode = place.postcode and place.postcode.removesuffix(".0")
    postcode = None if postcode and NO_POSTCODE.fullmatch(postcode) else postcode
    if town and (parts := POSTCODE_AND_TOWN.fullmatch(town)) and not parts[1] and postcode in (None, parts[2]):
        postcode, town = parts[2], parts[3]
    if line and (parts := POSTCODE_AND_TOWN.fullmatch(line)) and (parts[1] or not town or postcode == parts[2]):
        if postcode in (None, parts[2]) and (not town or country_key(town) == country_key(parts[3])):
            line, postcode, town = parts[1], parts[2], parts[3]
    elif line and town and line.lower().endswith(f" {town.lower()}"):
        line = line[: -len(town)]
    elif line and not town and "," in line:
        line, town = TOWN_LAST.split(line, maxsplit=1)
    line, town = ((text or "").strip(" ,-") or None for text in (line, town))
    return place._replace(address=line, postcode=postcode, town=town)
