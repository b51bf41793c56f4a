"""The town's firms, the domains that they would register, and their rows in the registry."""

from dataclasses import dataclass, replace
from functools import cache
from random import Random

from stdnum import luhn

from benchmarks.simulated_web.chance import ASSUMED, WORDS, invented_word, pick
from extractors.text.wordlists import word_sequence
from ontologies.places import Commune, places
from ontologies.text import words

TRADES = ASSUMED["trades"]
COMMON_SURNAME, WITH_SIGN, WITH_ACRONYM = 0.25, 0.3, 0.3  # shares of people, of sole traders, of associations
FIRMS_IN_A_STREET = 12
SMALL_TOWN = 2000  # inhabitants


@dataclass(frozen=True)
class Firm:
    siren: str
    name: str  # as on its sign
    naf: str
    commune: Commune
    house: int
    street: str
    form: str = "company"
    legal_name: str = ""
    person: tuple[str, str] = ("", "")  # a sole trader's first name and surname
    acronym: str = ""

    @property
    def siret(self) -> str:
        return checked(f"{self.siren}0001")

    @property
    def address(self) -> str:
        return f"{self.house} {self.street}, {self.commune.postcodes[0]} {self.commune.name}"


def checked(digits: str) -> str:
    return digits + luhn.calc_check_digit(digits)


@cache
def home_town() -> Commune:
    return places().communes[ASSUMED["commune"]]


@cache
def other_towns() -> list[Commune]:
    return [town for town in places().communes.values() if town.postcodes and (town.population or 0) > SMALL_TOWN]


def town_firms(count: int, seed: int) -> list[Firm]:
    rng = Random(f"{seed} firms")
    streets = [f"rue {invented_word(rng)}" for _ in range(count // FIRMS_IN_A_STREET + 1)]
    return [_firm(rng, checked(f"00{number:06}"), rng.choice(streets)) for number in range(100_001, 100_001 + count)]


def _firm(rng: Random, siren: str, street: str) -> Firm:
    form = pick(rng, {name: form["share"] for name, form in ASSUMED["forms"].items()})
    naf, house, place, brand = (
        rng.choice(list(TRADES)),
        rng.randint(1, 120),
        rng.choice(WORDS["places"]),
        invented_word(rng),
    )
    first = rng.choice(word_sequence("common_first_names")).title()
    surname = rng.choice(word_sequence("surnames")).title() if rng.random() < COMMON_SURNAME else invented_word(rng)
    trade, person, acronym = TRADES[naf], ("", ""), ""
    signs = [f"{trade} {surname}", f"{surname} {trade}", f"{trade} du {place}", f"Le {place} de {brand}", brand]
    name = legal_name = rng.choice([*signs, f"{brand} {trade}", f"{surname} et Fils", f"{first} {surname} {trade}"])
    if form == "sole_trader":
        person, legal_name = (first, surname), ""
        name = rng.choice(signs) if rng.random() < WITH_SIGN else f"{first} {surname}"
    elif form == "company" and rng.random() < WITH_SIGN:
        legal_name = f"{invented_word(rng)} {rng.choice(['Exploitation', 'Services', 'et Associés'])}"
    elif form == "property":
        naf, name = "68.20B", rng.choice([f"SCI {surname}", f"SCI du {place}", f"SCI {brand}", f"{brand} Immo"])
        legal_name = name
    elif form == "co_ownership":
        naf, name = "81.10Z", f"Syndicat des Copropriétaires {house} {street}"
        legal_name = name
    elif form == "association":
        naf = rng.choice(["94.99Z", "93.12Z", "90.01Z"])
        name = legal_name = f"{rng.choice(WORDS['clubs'])} {rng.choice([f'de {brand}', f'du {place} de {brand}'])}"
        acronym = _initials(words(name)).upper() if rng.random() < WITH_ACRONYM else ""
    return Firm(siren, name, naf, home_town(), house, street, form, legal_name, person, acronym)


def namesake(firm: Firm, rng: Random) -> Firm:
    """In another town and trade."""
    naf = rng.choice(list(TRADES))
    name = firm.name.replace(TRADES[firm.naf], TRADES[naf]) if firm.naf in TRADES else firm.name
    return replace(firm, name=name, naf=naf, commune=rng.choice(other_towns()))


def _initials(name: list[str]) -> str:
    return "".join(word[0] for word in name if word not in WORDS["small"])


def wished_domain(firm: Firm, rng: Random) -> tuple[str, str]:
    """A habit, and the name that it gives. The owner wishes again if it is taken."""
    name, town = words(firm.name), words(firm.commune.name)
    bare, trade = [word for word in name if word not in WORDS["small"]], words(TRADES.get(firm.naf, "asso"))
    habit = "initials" if firm.acronym and rng.getrandbits(1) else pick(rng, ASSUMED["habits"])
    parts = {
        "without_small_words": [bare],
        "with_town": [bare, town],
        "with_trade": rng.sample([[word for word in bare if word not in trade], trade], 2),
        "with_department": [name, [firm.commune.department]],
        "trade_and_town": [trade, town],
        "initials": [[_initials(name)], rng.choice([[], town, trade, [firm.commune.department]])],
        "with_extra_word": rng.sample([bare, [rng.choice(WORDS["extra"])]], 2),
        "unrelated": [words(invented_word(rng)), rng.choice([[], trade])],
    }.get(habit, [name])
    inside, between = rng.choice([("", ""), ("-", "-"), ("", "-")])
    label = between.join(inside.join(part) for part in parts if part)
    if habit == "on_a_platform":
        return habit, f"{label}.{rng.choice(WORDS['platforms'])}"
    return (
        habit,
        f"{label}.{pick(rng, ASSUMED['endings']['association' if firm.form == 'association' else 'business'])}",
    )


def registry_row(firm: Firm) -> dict[str, object]:
    rng = Random(firm.siren)
    own_name = firm.name in (firm.legal_name, " ".join(firm.person))
    return {
        "siren": firm.siren,
        "siret": firm.siret,
        "denominationUniteLegale": firm.legal_name.upper(),
        "sigleUniteLegale": firm.acronym,
        "prenom1UniteLegale": firm.person[0].upper(),
        "nomUniteLegale": firm.person[1].upper(),
        "categorieJuridiqueUniteLegale": rng.choice(ASSUMED["forms"][firm.form]["categories"]),
        "dateCreationUniteLegale": f"{rng.randint(1985, 2025)}-{rng.randint(1, 12):02}-01",
        "trancheEffectifsUniteLegale": rng.choice(["NN", "01", "02", "03", "11"]) if firm.form == "company" else "NN",
        "activitePrincipaleUniteLegale": firm.naf,
        "nomenclatureActivitePrincipaleUniteLegale": "NAFRev2",
        "etablissementSiege": "true",
        "etatAdministratifEtablissement": "A",
        "enseigne1Etablissement": "" if own_name else firm.name.upper(),
        "activitePrincipaleEtablissement": firm.naf,
        "numeroVoieEtablissement": firm.house,
        "libelleVoieEtablissement": firm.street.upper(),
        "codePostalEtablissement": firm.commune.postcodes[0],
        "codeCommuneEtablissement": firm.commune.code,
        "libelleCommuneEtablissement": firm.commune.name.upper(),
        "coordonneeLambertAbscisseEtablissement": f"{rng.gauss(501_000, 900):.1f}",
        "coordonneeLambertOrdonneeEtablissement": f"{rng.gauss(6_420_000, 900):.1f}",
    }
