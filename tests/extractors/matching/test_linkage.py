from dataclasses import replace

import pytest

from extractors.matching.linkage import Establishment, Listing, decide, locate
from extractors.matching.rarity import Rarity

LANGON, BAZAS, PAU = "33227", "33036", "64445"
HERE, THE_STREET, ELSEWHERE = [("8", "r. du Port")], [(None, "rue du port")], [("8", "avenue Foch")]


def shop(name, *signs, siren="1", siret="1a", **details):
    usual = {"number": "8", "street": "RUE DU PORT", "commune": LANGON, "activity": "56.10A"}
    return Establishment(siren, siret, [name], signs, **usual | details)


def verdict(typed, streets, *shops, **cells):
    return decide(Listing([typed], streets, **{"communes": {LANGON}} | cells), shops)


@pytest.mark.parametrize(
    ("typed", "known"),
    [
        ("Restaurant Zelmar", shop("ZELMAR")),
        ("Resto Zelmar Langon", shop("RESTAURANT ZELMAR")),
        ("Le Cormoran (Zelmar)", shop("SARL ZELMAR", "LE CORMORAN")),
        ("Zelmar SARL - Le Cormoran", shop("ZELMAR", "LE CORMORAN")),
        ("JPQ Transports", shop("J P Q TRANSPORTS")),
        ("KZ conseil", shop("K&Z CONSEIL")),
        ("Dupont J", shop("J DUPONT")),
        ("Mairie de Langon", shop("COMMUNE DE LANGON")),
        ("Caisse régionale de crédit agricole de Guyenne", shop("CAISSE REG CREDIT AGRICOL DE GUYENNE")),
        ("Euro Press", shop("EUROPRESS")),
        ("Aux Tileuls", shop("AUX TILLEULS")),
        ("Les 2 Lions", shop("SCI LES DEUX LIONS")),
        ("Comité départemental de rugby", shop("CTE DEP RUGBY")),
        ("Synd. Copro St-Rémy", shop("SYNDICAT DES COPROPRIETAIRES SAINT REMY")),
        ("Caisse régionale du crédit rural de Guyenne", shop("CAISSE REGIONALE DU CREDIT RURAL DE GU")),
    ],
)
def test_these_spellings_need_only_the_town(typed, known):
    assert verdict(typed, [], known).siret == "1a"


@pytest.mark.parametrize(
    ("typed", "known"),
    [
        ("RBTQ", shop("RAVALEMENT BOIS TRAVAUX QUALITE")),
        ("Vanille Volcan", shop("VANILLE ET LETCHIS DU VOLCAN")),
        ("Boulangerie Minot", shop("BOULANGERIE VINOT")),
        ("Garage Zelmar", shop("ZELMAR")),
        ("Zelmar 33", shop("ZELMAR")),
        ("Le Cormoran (Zelmar)", shop("ZELMAR")),
        ("Association de gestion du Co", shop("ASSOCIATION DE GESTION DU CORMORAN BLEU")),
    ],
)
def test_these_need_the_address_too(typed, known):
    assert [verdict(typed, streets, known).siren for streets in (HERE, [], ELSEWHERE)] == ["1", None, None]


@pytest.mark.parametrize(
    ("typed", "known"),
    [
        ("F. Vasselin", "E. VASSELIN"),
        ("L Vasselin", "D VASSELIN"),
        ("JPR Transports", "J P Q TRANSPORTS"),
        ("B K R", "K B R"),
        ("Paul Vasselin", "JEAN VASSELIN"),
        ("Michel Vasselin", "MICHELE VASSELIN"),
        ("Résidence des Tilleuls 2", "RESIDENCE DES TILLEULS 3"),
        ("SCI Zelmar II", "SCI ZELMAR"),
        ("Restaurant du Cormoran", "RESTAURANT DU GOELAND"),
        ("Garage Zelmar", "RESTAURANT ZELMAR"),
        ("Martinez", "MARTIN"),
        ("Comité d'entreprise Zelmar", "ZELMAR"),
    ],
)
def test_a_near_name_is_another_firm_even_at_the_same_address(typed, known):
    assert all(verdict(typed, streets, shop(known)).siren is None for streets in (HERE, THE_STREET, [], ELSEWHERE))


def test_namesakes_are_told_apart_by_street_number_trade_form_or_being_open():
    first = shop("ZELMAR", number="20", activity="68.20B")
    assert verdict("Zelmar", [], first, shop("ZELMAR", siren="2")).status == "ambiguous"
    assert verdict("Zelmar", HERE, first, shop("ZELMAR", siren="2")).siren == "2"
    assert verdict("Restaurant Zelmar", [], first, shop("ZELMAR", siren="2")).siren == "2"
    assert verdict("SCI Zelmar", [], first, shop("SCI ZELMAR", siren="2")).siren == "2"
    assert verdict("Zelmar", [], replace(first, active=False), shop("ZELMAR", siren="2")).siren == "2"


def test_a_rare_name_in_another_street_gives_the_firm_but_no_establishment():
    moved = verdict("Zeloptique Garonne", ELSEWHERE, shop("ZELOPTIQUE GARONNE"))
    assert (moved.siren, moved.siret) == ("1", None)
    assert verdict("Martin", ELSEWHERE, shop("MARTIN")).status == "ambiguous"


def test_a_word_that_many_firms_bear_tells_less():
    listing, shops = Listing(["Guyennor"], THE_STREET, {LANGON}), [shop("GUYENNOR ZELMAR")]
    assert decide(listing, shops, Rarity({"guyennor": 1}, 5000)).status == "match"
    assert decide(listing, shops, Rarity({"guyennor": 200}, 5000)).status == "ambiguous"


def test_the_same_address_counts_in_a_neighbouring_town_only():
    assert [verdict("Zelmar", HERE, shop("ZELMAR", commune=code)).siren for code in (BAZAS, PAU)] == ["1", None]


@pytest.mark.parametrize("line", ["ZI des Landes", "n/a", "Service comptabilité"])
def test_what_is_no_street_contradicts_none(line):
    assert verdict("Martin", [(None, line)], shop("MARTIN")).siret == "1a"


def test_a_phone_or_a_point_vouches_for_a_loose_name():
    known = shop("ZELMAR ET FILS", phones=["+33536490001"], point=(-0.25, 44.55))
    assert verdict("Zelmar", [], known).siren is None
    assert verdict("Zelmar", [], known, phones={"+33536490001"}).siren == "1"
    assert [verdict("Zelmar", [], known, point=(-0.25, lat)).siren for lat in (44.5502, 44.56)] == ["1", None]


def test_a_page_of_a_platform_is_not_the_whole_platform():
    known = shop("ZELMAR", sites=["pages.example/zelmar"])
    sites = ("pages.example/zelmar/contact", "pages.example/zelmarine", "pages.example")
    assert [decide(Listing(sites=[site]), [known]).siren for site in sites] == ["1", None, None]


def test_an_address_alone_names_nobody_but_tells_a_known_firms_branch():
    branches, listing = [shop("ZELMAR", street="AVENUE FOCH"), shop("ZELMAR", siret="1b")], Listing(streets=HERE)
    assert decide(listing, branches).siren is None
    assert locate(listing, branches).siret == "1b"
