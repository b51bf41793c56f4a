"""Searches as people type them, in an invented Metz whose streets and signs are named after other things."""

import pytest

from kg.search.engine import count, count_by_town, map_points, rank, rank_establishments, search
from kg.search.request import Box, SearchRequest
from kg.search.suggestions import suggest
from ontologies.codes.schemes import concept_iri
from ontologies.errors import InputError
from tests.support.search import firm, numbers, siren_of, siret_of, snapshot_of

METZ, MONTIGNY, MOULINS = "57463", "57480", "03190"
HAIR, BREAD, FOOD = "96.02A", "10.71C", "56.10A"
HERE = (6.176, 49.119)


def shop(number, name, code, *branches, **more):
    """Each branch is its street, or its own columns. Points go east by 70 m from one firm to the next."""
    made = firm(number, name, code, [METZ] * len(branches), **more)
    for row, own in zip(made["establishments"], branches, strict=True):
        row |= {"lon": HERE[0] + number / 1000, "lat": HERE[1]} | ({"street": own} if isinstance(own, str) else own)
    return made


def contact(kind, value, **more):
    return {"kind": kind, "value": value} | more


FIRMS = [
    shop(1, "DURANDEL", HAIR, {"street": "RUE PASTEUR", "number": "3"}, shop="CISEAUX D'OR"),
    shop(2, "MECHE REBELLE", HAIR, {"street": "RUE PASTEUR", "number": "40"}),
    shop(3, "ATELIER ZED", HAIR, "RUE DES JARDINS"),
    shop(4, "FRISOTTIS", HAIR, "AV DU GAL DE GAULLE"),
    shop(5, "MIE DOREE", BREAD, "RUE DE PARIS"),
    shop(6, "ZORBEC", FOOD, "PLACE SAINT LOUIS", shop="LES MOULINS VERTS"),
    shop(7, "VITEFAIT", "56.10C", "EN FOURNIRUE"),
    shop(
        8,
        "COMMUNE DE ZEDVILLE",
        "84.11Z",
        "PLACE D ARMES",
        {"street": "RUE DU BAIN", "shop_names": ["PISCINE DES LILAS"], "activity_code": "93.11Z"},
        {"street": "RUE DU FOUR", "shop_names": ["USINE ELECTRIQUE"], "activity_code": "35.11Z"},
        {"street": "RUE DU FOUR", "shop_names": ["ANCIEN LAVOIR"], "active": False},
        text="Conseil municipal et état civil.",
        facts=[
            contact("phone", "+33353010001"),
            contact("phone", "+33353010002", siret=siret_of(8, 1)),
            contact("email", "accueil@firm8.example"),
            contact("phone", "+33639980003", personal=True),
            contact("email", "odile.secret@firm8.example", personal=True),
        ],
    ),
    shop(9, "TUYAUX LORRAINS", "43.22A", "RUE TOUSSAINT"),
    shop(10, "J P Q TRANSPORTS", "49.41A", "RUE DU FOUR"),
    shop(11, "K&Z CONSEIL", "70.22Z", "RUE DU FOUR", legal_category="5710"),
    shop(12, "SCI DES COIFFEURS", "68.20B", "RUE PASTEUR"),
    shop(13, "BELLEVUE", "68.20B", "RUE DU FOUR", legal_category="6540"),
    shop(14, "PHARMACIE DE LA GARE", "47.73Z", "RUE DU FOUR"),
    shop(15, "PHARMACIE ZEDIN", "47.73Z", {"precision": "municipality"}),
    shop(16, "ASTRES ET SONGES", "96.09Z", "RUE DU FOUR"),
    shop(17, None, HAIR, "RUE PASTEUR", restricted=True, text="Secret", facts=[contact("phone", "+33353010004")]),
    shop(18, "BRUSHING", HAIR, {"commune": MONTIGNY, "street": "RUE PASTEUR", "lon": 6.15, "lat": 49.1}),
    shop(19, "TABLE BOURBONNAISE", FOOD, {"commune": MOULINS, "lon": 3.33, "lat": 46.57}),
    shop(20, "METS ET VINS", "47.25Z", "RUE DU FOUR"),
    shop(21, "ZEDREST", "56.10C", "CENTRE SAINT ZED", shop="MC ZONALD'S"),
    shop(22, "MAC FARLANE", "47.71Z", "SAINT ZED", facts=[contact("stated_activity", "Vente de kilts et cordonnerie")]),
    shop(23, "BAR DE L'HOTEL DE VILLE", "56.30Z", "RUE DU FOUR"),
    shop(24, "BARBIER", "53.20Z", "RUE DU FOUR"),
]


@pytest.fixture(scope="module")
def metz(tmp_path_factory):
    return snapshot_of(tmp_path_factory.mktemp("metz"), FIRMS)


@pytest.fixture
def find(metz):
    return lambda text="", **options: search(metz, SearchRequest(text, lang="en", **{"limit": 50} | options))


def test_a_hit_is_the_establishment_that_matched_under_its_sign(find):
    [hit] = find("piscine des lilas").hits
    assert (hit.title, hit.name, hit.siret) == ("PISCINE DES LILAS", "COMMUNE DE ZEDVILLE", siret_of(8, 1))
    assert (hit.activity.code, hit.address, hit.phone, hit.email) == ("93.11Z", "1 RUE DU BAIN", "+33353010002", None)
    assert hit.establishment_iri.endswith(f"/establishment/{hit.siret}")


def test_a_site_speaks_only_for_the_establishments_that_do_what_its_firm_does(find):
    assert [hit.siret for hit in find("conseil municipal").hits] == [siret_of(8)]


@pytest.mark.parametrize("text", ["commune de zedville", "zedville metz", siren_of(8), "www.firm8.example"])
def test_a_search_that_names_a_firm_groups_its_open_branches_under_its_head_office(find, text):
    results = find(text)
    assert (results.total, results.establishments, results.firms) == (1, 3, 1)
    assert (results.hits[0].siret, results.hits[0].branch_count) == (siret_of(8), 2)
    assert [branch.title for branch in results.hits[0].branches] == ["PISCINE DES LILAS", "USINE ELECTRIQUE"]
    assert find(text, group=False).total == find(filters={"siren": [siren_of(8)]}).total == 3


def test_the_branch_whose_sign_was_typed_stands_for_the_others(tmp_path):
    snapshot = snapshot_of(tmp_path, [shop(1, "GROUPE ZIMO", "68.31Z", "RUE A", {"shop_names": ["ZIMO"]})])
    assert [hit.siret for hit in search(snapshot, SearchRequest("zimo")).hits] == [siret_of(1, 1)]


def test_a_sign_that_is_a_streets_name_comes_before_that_street(tmp_path):
    firms = [shop(1, "A", HAIR, "QUAI DES BRUMES"), shop(2, "B", FOOD, "RUE DU FOUR", shop="QUAI DES BRUMES")]
    assert numbers(search(snapshot_of(tmp_path, firms), SearchRequest("quai des brumes metz"))) == [2, 1]


def test_a_query_binds_each_firm_once_or_each_establishment(metz):
    assert [siren for siren, _ in rank(metz, "zedville", 9)] == [siren_of(8)]
    assert [siret for siret, _ in rank_establishments(metz, "zedville", 9)] == [siret_of(8, at) for at in range(3)]


def test_the_siret_of_a_closed_branch_leads_to_its_firm_and_says_so(find):
    results = find(siret_of(8, 3))
    assert (numbers(results), "has closed" in results.reading.notes[0]) == ([8], True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("coiffeur rue pasteur metz", [1, 2]),
        ("rue louis pasteur à Metz coiffeur", [1, 2]),
        ("coiffeur 40 rue pasteur 57000 metz", [2, 1]),
        ("coiffeur rue pasteur montigny-lès-metz", [18]),
        ("coiffeur rue des jardins metz", [3]),
        ("hairdresser on rue des jardins", [3]),
        ("coiffeur avenue du Général-de-Gaulle", [4]),
        ("coiffeur av. de Gaulle, Metz", [4]),
        ("boulangerie rue de paris", [5]),
        ("restaurant pl. St-Louis", [6]),
        ("restaurant en fournirue", [7]),
        ("toussaint", [9]),
        ("restaurant metz centre saint zed", [21]),
        ("plombier près des jardins", [9]),
    ],
)
def test_a_street_is_a_place_whatever_it_is_named_after(find, text, expected):
    results = find(text)
    assert (numbers(results), results.reading.place.kind, results.reading.corrections) == (expected, "street", {})


def test_the_nearest_beyond_a_street_are_shown_apart(find):
    [nearby] = find("coiffeur rue des jardins metz").alternatives
    assert (nearby.kind, numbers(nearby)) == ("nearby", [4, 2, 1, 18])
    again = find(nearby.parameters["q"][0], radius=float(nearby.parameters["radius"][0]))
    assert (numbers(again)[0], again.total) == (3, nearby.total + 1)


def test_a_street_that_the_graph_lacks_is_ignored_with_a_note(find):
    results = find("boulangerie rue des peintres metz")
    assert (numbers(results), results.reading.ignored) == ([5], ["rue", "des", "peintres"])
    assert "no address at" in results.reading.notes[0]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("les moulins verts metz", 6),
        ("moulins verts", 6),
        ("ciseaux d'or à Metz", 1),
        ("JPQ", 10),
        ("j.p.q. metz", 10),
        ("KZ", 11),
        ("k & z conseil", 11),
        ("mets", 20),
    ],
)
def test_signs_and_initials_find_their_shop(find, text, first):
    results = find(text)
    assert (numbers(results), results.reading.corrections, results.reading.ignored) == ([first], {}, [])


def test_the_owner_of_a_trades_walls_is_found_by_its_name_and_not_by_the_trade(find):
    assert (12 in numbers(find("coiffeur")), numbers(find("sci des coiffeurs"))) == (False, [12])


def test_a_legal_form_is_found_in_names_and_in_the_registry(find):
    assert (numbers(find("SCI")), numbers(find("s.a.s. à Metz"))) == ([12, 13], [11])


@pytest.mark.parametrize(
    ("text", "first", "ignored"),
    [
        ("plombier metz urgence", 9, ["urgence"]),
        ("plombier metz pas cher", 9, ["pas", "cher"]),
        ("je cherche un plombier xylophoniste sur Metz", 9, ["je", "cherche", "xylophoniste"]),
        ("cheap plumber in Metz", 9, ["cheap"]),
        ("boulangerie metz centre-ville", 5, []),
        ("boulangerie Metz, Moselle, France", 5, []),
        ("parking gratuit boulangerie metz", 5, ["gratuit", "parking"]),
        ("bakery metz avec parking", 5, ["parking"]),
    ],
)
def test_extra_words_lose_neither_the_trade_nor_the_town_and_are_listed(find, text, first, ignored):
    results = find(text)
    assert (numbers(results), results.reading.place.code, results.reading.ignored) == ([first], METZ, ignored)


@pytest.mark.parametrize(
    ("text", "corrections"),
    [
        ("boulangerie mets", {"mets": "Metz (57)"}),
        ("boulengerie à mezt", {"boulengerie": "boulangerie", "mezt": "Metz (57)"}),
        ("boulangerie rue de pariss", {"rue de pariss": "RUE DE PARIS"}),
        ("boulangerrie", {"boulangerrie": "boulangerie"}),
        ("mie dorea", {"dorea": "doree"}),
    ],
)
def test_every_correction_is_shown(find, text, corrections):
    results = find(text)
    assert (numbers(results), results.reading.corrections) == ([5], corrections)


def test_the_start_of_a_name_is_completed(find):
    results = find("friso")
    assert (numbers(results), results.reading.corrections) == ([4], {"friso": "frisottis"})


def test_an_everyday_word_is_not_taken_for_a_slip(find):
    results = find("pharmacie de garde")
    assert (sorted(numbers(results)), results.reading.corrections, results.reading.ignored) == ([14, 15], {}, ["garde"])
    assert find("restaurant près de la gare").reading.corrections == {}
    assert find("pharmacie au centre-ville").reading.ignored == ["centre", "ville"]


@pytest.mark.parametrize("text", ["mczo", "mczonalds", "mac zonalds metz"])
def test_a_name_is_found_however_it_is_spaced(find, text):
    assert numbers(find(text)) == [21]


def test_half_a_name_is_no_result(find):
    results = find("farlane rebelle")
    assert (results.total, [one.kind for one in results.alternatives]) == (0, ["name"])


@pytest.mark.parametrize(("text", "stranger"), [("hôtel", 23), ("barber", 24), ("mairie", 23)])
def test_a_trades_word_in_a_name_may_be_a_landmark_or_a_surname(find, text, stranger):
    assert stranger not in numbers(find(text))


def test_a_legal_notice_shows_the_trade_of_a_firm_with_no_site(find):
    for text in ("kilt", "cordonnier"):
        [hit] = find(text).hits
        assert (hit.siren, hit.why[0].basis, bool(hit.why[0].marks)) == (siren_of(22), "stated", True)


def test_words_that_a_site_has_elsewhere_do_not_outweigh_the_town(tmp_path):
    far = firm(2, "B", HAIR, text="Ouvert sans attente ni surprise, venez de Metz.")
    snapshot = snapshot_of(tmp_path, [shop(1, "A", HAIR, "RUE DU FOUR"), far])
    assert numbers(search(snapshot, SearchRequest("coiffeur metz sans attente ni surprise"))) == [1]


def test_results_that_are_all_outside_the_town_say_so(find):
    assert "itself" in find("pharmacie montigny les metz").reading.notes[0]
    assert find("pharmacie metz").reading.notes == []


def test_of_two_towns_of_one_name_the_one_that_has_an_answer_is_taken(tmp_path):
    firms = [firm(1, "A", towns=["97129"]), firm(2, "B", towns=["97129"]), firm(3, "C", HAIR, ["97419"])]
    assert numbers(search(snapshot_of(tmp_path, firms), SearchRequest("coiffeur sainte-rose"))) == [3]


@pytest.mark.parametrize(
    ("near", "kind", "expected"),
    [
        ("rue des jardins metz", "street", 3),
        ("3 rue Pasteur, 57000 Metz", "street", 1),
        ("Metz centre", "commune", 1),
        ("Mets", "commune", 1),
        ("Metz jardins", "street", 3),
    ],
)
def test_the_place_beside_the_text_may_be_a_street_or_a_town_centre(find, near, kind, expected):
    results = find("coiffeur", near=near)
    assert (results.reading.place.kind, numbers(results)[0]) == (kind, expected)


def test_a_street_in_the_text_is_looked_for_in_the_chosen_town(find):
    assert numbers(find("coiffeur rue pasteur", near="Montigny-lès-Metz")) == [18]


def test_a_radius_is_honoured_around_a_town_where_the_graph_has_nothing(find):
    assert [numbers(find("plombier", near="Nancy", radius=km)) for km in (30, 100)] == [[], [9]]


def test_a_box_replaces_the_town_of_the_text(find):
    assert sorted(numbers(find("coiffeur metz", box=Box(6.1, 49.0, 6.1785, 49.2)))) == [1, 2, 18]
    with pytest.raises(InputError, match="west,south,east,north"):
        Box.parse("6.2,49,nan,50")


def test_an_address_at_its_towns_centre_has_no_distance(find, metz):
    assert {hit.siren: hit.distance_km is None for hit in find("pharmacie metz").hits}[siren_of(15)]
    shown = map_points(metz, SearchRequest("pharmacie zedin"), 9)
    assert [(point.title, point.approximate) for point in shown.points] == [("PHARMACIE ZEDIN", True)]


def test_a_narrow_trade_is_not_answered_by_its_siblings(find):
    results = find("tatoueur metz")
    assert (results.total, [(one.kind, numbers(one)) for one in results.alternatives]) == (0, [("related", [16])])
    assert numbers(find("metz", filters={"declared": results.alternatives[0].parameters["declared"]})) == [16]


@pytest.mark.parametrize(
    "text",
    [
        "03 53 01 00 02",
        "0353010002",
        "03.53.01.00.02",
        "+33 (0)3 53 01 00 02",
        "0033 3 53 01 00 02",
        "353010002",
        "Tél. : 03-53-01-00-02",
        "à qui est le 03 53 01 00 02 ?",
    ],
)
def test_a_phone_in_any_form_finds_its_establishment_despite_old_filters(find, text):
    results = find(text, near="Pau", filters={"activity": [HAIR]})
    assert [hit.siret for hit in results.hits] == [siret_of(8, 1)]
    assert "do not apply" in results.reading.notes[0]


@pytest.mark.parametrize("text", ["Accueil@Firm8.example", "firm8.example", "https://www.firm8.example/a?b=c"])
def test_a_mailbox_or_a_domain_finds_its_owner(find, text):
    assert [hit.siret for hit in find(text).hits] == [siret_of(8)]


@pytest.mark.parametrize(
    "text", ["06 39 98 00 03", "odile.secret@firm8.example", "03 53 01 00 04", "firm17.example", "03 53 01 00 0"]
)
def test_personal_contacts_and_those_of_restricted_people_are_as_unknown_as_any(find, text):
    results = find(text)
    assert (results.hits, results.alternatives, results.reading.place) == ([], [], None)
    assert results.reading.notes[0].startswith("No establishment of this graph has")


def test_a_restricted_person_is_in_no_street_and_no_text(find):
    assert 17 not in numbers(find("rue pasteur metz")) + numbers(find("secret")) + numbers(find())


@pytest.mark.parametrize("text", ["!!!", '""', "—"])
def test_a_text_with_no_word_finds_nothing(find, text):
    assert find(text).total == 0


def test_filters_that_leave_nothing_say_so(find):
    results = find("plombier", filters={"activity": [HAIR]})
    assert (results.total, results.filtered_out, "filters" in results.reading.notes[0]) == (0, 1, True)


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({}, 25),
        ({"declared": [concept_iri("naf", "93")]}, 1),
        ({"declared": [HAIR], "town": [METZ]}, 4),
        ({"observed": [HAIR]}, 0),
    ],
)
def test_a_count_is_what_its_search_finds(find, metz, filters, expected):
    assert count(metz, filters) == find(filters=filters).total == expected


def test_towns_are_counted_all_at_once(metz):
    assert count_by_town(metz, {"declared": [HAIR]}) == {METZ: 4, MONTIGNY: 1}


def test_signs_are_suggested(metz):
    assert ("firm", "PISCINE DES LILAS") in [(one.kind, one.text) for one in suggest(metz, "piscine des li")]


def test_a_shop_comes_before_the_company_that_owns_its_walls(tmp_path):
    walls = shop(1, "ZORBEC MARKET", "68.20B", "RUE DU FOUR", shop="ZORBEC MARKET")
    snapshot = snapshot_of(tmp_path, [walls, shop(2, "DURANDEL", "47.11D", "RUE DU FOUR", shop="ZORBEC MARKET")])
    assert numbers(search(snapshot, SearchRequest("zorbec market"))) == [2, 1]


def test_a_postcode_is_its_own_part_of_a_large_town(tmp_path):
    postcodes = enumerate(["57000", "57070", "57078"], 1)  # the last is a CEDEX, which may be anywhere in the town
    snapshot = snapshot_of(tmp_path, [shop(n, f"SALON {n}", HAIR, {"postcode": code}) for n, code in postcodes])
    assert numbers(search(snapshot, SearchRequest("coiffeur dans le 57070"))) == [2, 3]
    assert numbers(search(snapshot, SearchRequest("coiffeur 57070"))) == [2, 3, 1]
