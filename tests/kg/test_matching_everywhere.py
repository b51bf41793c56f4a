"""One table each of places, streets and firms' names, run through every part of the product that reads them."""

from dataclasses import replace

import polars as pl
import pytest

from extractors import parse_address
from extractors.html.pagetext import FieldMatch
from extractors.matching.linkage import Establishment, Listing, weigh
from extractors.matching.places import communes_within
from extractors.matching.similarity import NameMatch
from extractors.matching.streets import closest_street, street_key
from extractors.model import Address, Evidence, PostalAddress, SiteReading
from extractors.roles.locality import unify_addresses
from kg.pipeline.firm_facts import matching_branch
from kg.search.engine import search
from kg.search.request import SearchRequest
from kg.sources.geocode.communes import with_communes
from kg.sources.registry import Selection
from kg.sources.websites.firms import Firm, Premises
from kg.sources.websites.guessing import guess_hosts
from kg.sources.websites.proof.naming import best_naming
from kg.sources.websites.proof.place import AddressMatch, closest
from ontologies.errors import InputError
from ontologies.places import city_of, places
from tests.support.search import LANGON, firm, snapshot_of

PLACES = {
    "33337": ["Preignac", "33210 Preignac", "Preignac (33)", "Preignac 33210", "F-33210 PREIGNAC, France", "33337"],
    "33394": ["St-Émilion", "SAINT EMILION", "33330 St Emilion"],
    "33343": ["Pujols s/ Ciron", "Pujols 33210"],
    "33344": ["Pujols (33)"],
    "33069": ["Le Bouscat", "Bouscat"],
    "75111": ["Paris 11e", "PARIS 11", "Paris XIe", "Paris 11ème arrondissement", "75011 Paris", "Paris (75011)"],
    "69381": ["Lyon 1er", "1er arrondissement de Lyon"],
    "13055": ["Marseille", "Marseille (13)"],
    "57463": ["METZ CEDEX 1", "57045 Metz Cedex 01", "Metz (57)"],
    "74010": ["Annecy-le-Vieux", "74940 Annecy le Vieux", "74011"],
    "24520": ["Sarlat", "Sarlat (24)", "24200 Sarlat"],
    "2A004": ["Ajaccio (2A)", "20000 Ajaccio", "2a004"],
    "97209": ["Fort-de-France", "Fort de France (972)"],
    "01053": ["1000 Bourg-en-Bresse"],
}
TYPED_PLACES = [(text, code) for code, texts in PLACES.items() for text in texts]
SEEN = Evidence("http://a.example/", "", "", "test", 1)


@pytest.fixture(scope="module")
def snapshot(tmp_path_factory):
    towns = [code for code in PLACES if code != "13055"] + ["13201"]
    firms = [firm(number, "ALPHA", "43.91B", [town]) for number, town in enumerate(towns, 1)]
    return snapshot_of(tmp_path_factory.mktemp("places"), firms)


def geocoded(town):
    row = pl.DataFrame([(None, None, town)], dict.fromkeys(("commune", "postcode", "town"), pl.String), orient="row")
    return with_communes(row)["commune"].item()


@pytest.mark.parametrize(("text", "code"), TYPED_PLACES)
def test_a_place_is_the_same_for_every_command(snapshot, text, code):
    whole = set(places().members("commune", code))
    assert set(Selection(communes=[text]).commune_codes) == whole  # build and list
    assert communes_within(text, None) == whole  # enrich and reconciliation
    assert geocoded(text) == code
    assert Premises(town=text).commune.code == code  # proof of a site
    assert search(snapshot, SearchRequest("couvreur", text)).reading.place.code == code
    assert search(snapshot, SearchRequest(filters={"town": [text]})).total == 1


@pytest.mark.parametrize(
    ("text", "code"), [pair for pair in TYPED_PLACES if pair[0] not in ("Marseille (13)", "1000 Bourg-en-Bresse")]
)
def test_a_place_is_the_same_within_a_search(snapshot, text, code):
    """A search's words have no brackets, and keep a four-digit number for a name."""
    reading = search(snapshot, SearchRequest(f"couvreur près de {text}")).reading
    assert (reading.place.code, reading.words) == (code, [])


@pytest.mark.parametrize(
    ("text", "code"), [pair for pair in TYPED_PLACES if pair[0][0].isdigit() and pair[0][5:6] == " "]
)
def test_a_place_is_the_same_on_a_site(text, code):
    assert parse_address(f"3 rue des Pins, {text}").commune == city_of(code)


@pytest.mark.parametrize(
    ("text", "candidates"),
    [("Pujols", {"33344", "47215"}), ("Marseille 13", {"13055", "13213"}), ("Hérouville", {"14327", "95308"})],
)
def test_an_ambiguous_place_is_never_guessed_in_silence(text, candidates):
    with pytest.raises(InputError, match="several communes") as refusal:
        Selection(communes=[text]).check()
    assert all(code in str(refusal.value) for code in candidates)
    assert geocoded(text) is None
    assert communes_within(text, None) >= candidates


@pytest.mark.parametrize(
    ("text", "option"),
    [
        ("Gironde", "departments"),
        ("Gironde (33)", "departments"),
        ("Convergence Garonne", "epcis"),
        ("corse", "regions"),
    ],
)
def test_an_area_is_the_same_for_every_command_and_is_no_commune(snapshot, text, option):
    selected = set(Selection(**{option: [text]}).commune_codes)
    place = search(snapshot, SearchRequest("couvreur", text)).reading.place
    assert selected == communes_within(text, None) == set(places().members(place.kind, place.code))
    assert geocoded(text) is None


def test_a_trade_before_a_postcode_is_not_a_shortened_town(snapshot):
    reading = search(snapshot, SearchRequest("couvreur 33210")).reading
    assert (reading.place.code, bool(reading.themes)) == ("33210", True)
    assert search(snapshot, SearchRequest("bar 55000")).reading.themes


@pytest.mark.parametrize("town", ["70130 Motey-sur-Saône", "Douy", "Boulay"])
def test_a_shared_ending_or_a_villages_first_word_settles_no_commune(town):
    assert geocoded(town) is None


def test_a_postcode_outranks_a_former_insee_code():
    assert Selection(communes=["75011"]).commune_codes == [geocoded("75011")] == ["75111"]
    assert communes_within("75011", None) == {"75111"}
    assert Premises(code="75011").commune.name == "Bonneuil-sur-Marne"


def on_site(street, number):
    return Address(street, "own", SEEN, number=number, street=street, commune=LANGON)


def is_attached(written, registered, number="4"):
    branch = dict.fromkeys(("supplement", "postcode", "town", "head_office"))
    branch |= {"number": number, "street": registered, "commune": LANGON}
    return matching_branch(on_site(written, number), [branch]) is not None


def is_proof(written, registered, number=None):
    premises = Premises(number, registered, code=LANGON)
    reading = SiteReading(addresses=[on_site(written, number)])
    return closest(Firm(premises=(premises,)), reading, "")[0] >= AddressMatch.STREET


def is_merged(written, registered):
    addresses = [PostalAddress(street=street, commune=LANGON) for street in (written, registered)]
    hits = [FieldMatch("address", address.text, None, 0, 0, address=address) for address in addresses]
    unify_addresses(hits)
    return hits[0].value == hits[1].value


def is_geocoded(written, registered):
    return closest_street(street_key(written), [street_key(registered), "rue haute"]) == street_key(registered)


@pytest.mark.parametrize("same", [is_attached, is_proof, is_merged, is_geocoded])
@pytest.mark.parametrize(
    ("written", "registered", "expected"),
    [
        ("rue du Commandant Mouchotte", "RUE CDT MOUCHOTTE", True),
        ("av. du Gal-Leclerc", "AVENUE DU GENERAL LECLERC", True),
        ("Blvd St-Michel", "BD SAINT MICHEL", True),
        ("rond-point des Lys", "RPT DES LYS", True),
        ("Grand'Rue", "GR GRANDE RUE", True),
        ("rue des Trente-Six Ponts", "RUE DES 36 PONTS", True),
        ("place du 8 Mai", "PL DU 8 MAI 1945", True),
        ("rue Charles de Gaulle", "RUE DE GAULLE", True),
        ("rue Alfred de Msset", "12 RUE ALFRED DE MUSSET", True),
        ("Z.A. des Pins", "ZONE ARTISANALE DES PINS", True),
        ("Les Charrons", "LD LES CHARRONS", True),
        ("rue Pierre Curie", "RUE MARIE CURIE", False),
        ("rue du 9 Mai 1945", "RUE DU 8 MAI 1945", False),
        ("rue Louis XIV", "RUE LOUIS XV", False),
    ],
)
def test_a_street_is_the_same_everywhere(same, written, registered, expected):
    assert same(written, registered) == expected


def test_a_rue_is_an_avenue_only_where_something_else_vouches_for_it():
    streets = "Rue Pasteur", "AV PASTEUR"
    assert not (is_attached(*streets) or is_proof(*streets) or is_merged(*streets))
    assert is_proof(*streets, number="4")
    assert is_geocoded(*streets)  # the commune has no Rue Pasteur


@pytest.mark.parametrize(
    ("written", "registered"),
    [
        ("Société en nom collectif Durand", "DURAND"),
        ("Société par actions simplifiée Durand", "DURAND SAS"),
        ("Sté Civile Immobilière Durand", "SCI DURAND"),
        ("S. A. R. L. Durand & Fils", "DURAND ET FILS"),
        ("Ets Durand et Cie", "DURAND"),
        ("Clinique Ste Odile", "CLINIQUE SAINTE-ODILE"),
        ("Garage St-Rémy", "SARL GARAGE SAINT REMY"),
        ("GFA Vernal", "VERNAL"),
    ],
)
def test_a_name_is_the_same_everywhere(written, registered):
    known = Firm(legal_name=registered)
    assert weigh(Listing([written]), Establishment("1", names=[registered])).score == 100
    assert best_naming(known, SiteReading(names=[written]), SEEN.page)[0] == NameMatch.SAME
    assert guess_hosts(replace(known, legal_name=written))[0] == guess_hosts(known)[0]
