# One case a line, however long.
import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from extractors.fields.addresses import parse_address
from extractors.model import PostalAddress
from ontologies.places import name_key, places
from tests.support.webpages import read

# As written; then number | street | postcode | town.
WRITTEN = [
    ("10 ter avenue de l'Université 64000 Pau", "10 ter|avenue de l'Université|64000|Pau"),
    ("10 Place de la Bourse Bordeaux", "10|Place de la Bourse||Bordeaux"),
    ("Rte de Martillac 47240 Bon Encontre", "|Rte de Martillac|47240|Bon-Encontre"),
    ("Rte de Martillac 40200 Bon-Encontre", "|Rte de Martillac|40200|Bon-Encontre"),
    ("1200 route des Vignes 33000 Bordeaux", "1200|route des Vignes|33000|Bordeaux"),
    ("3 rue de Bordeaux 33210 Langon", "3|rue de Bordeaux|33210|Langon"),
    ("3 rue des Lilas, 33000 Bordaux", "3|rue des Lilas|33000|Bordeaux"),
    ("3 rue des Lilas 33210 PUJOLS S/ CIRON", "3|rue des Lilas|33210|Pujols-sur-Ciron"),
    ("3 rue des Lilas 42000 St Etienne", "3|rue des Lilas|42000|Saint-Étienne"),
    ("3 rue des Lilas 33 210 Langon", "3|rue des Lilas|33210|Langon"),
    ("3 rue des Lilas F-33210 Langon", "3|rue des Lilas|33210|Langon"),
    ("3 rue des Lilas à Langon (33210)", "3|rue des Lilas|33210|Langon"),
    ("3 rue des Lilas, Langon 33210", "3|rue des Lilas|33210|Langon"),
    ("3 rue des Lilas, 33210, Langon, France", "3|rue des Lilas|33210|Langon"),
    ("3 rue des Lilas 33210Langon", "3|rue des Lilas|33210|Langon"),
    ("3 rue des Lilas, 75011", "3|rue des Lilas|75011|Paris"),
    ("3 rue des Lilas, Paris 11e", "3|rue des Lilas||Paris"),
    ("3 rue des Lilas 69003 Lyon 3ème", "3|rue des Lilas|69003|Lyon"),
    ("3 rue des Lilas, 1000 Bourg-en-Bresse", "3|rue des Lilas|01000|Bourg-en-Bresse"),
    ("12-14 bd Victor Hugo 06000 NICE", "12-14|bd Victor Hugo|06000|Nice"),
    ("12/14, av. du Gal de Gaulle - 94160 Saint-Mandé", "12/14|av. du Gal de Gaulle|94160|Saint-Mandé"),
    ("12 et 14 quai des Chartrons 33000 Bordeaux", "12 et 14|quai des Chartrons|33000|Bordeaux"),
    ("n°7B impasse J.-B. Clément 29200 Brest", "7B|impasse J.-B. Clément|29200|Brest"),
    ("5 rue du 8 Mai 1945 33210 Langon", "5|rue du 8 Mai 1945|33210|Langon"),
    ("5 rue du 11 Novembre 1918, Bordeaux", "5|rue du 11 Novembre 1918||Bordeaux"),
    ("5 avenue de la 2ème DB 61200 Argentan", "5|avenue de la 2ème DB|61200|Argentan"),
    ("5 avenue Jean Moulin 34500 Béziers", "5|avenue Jean Moulin|34500|Béziers"),
    ("5 rue Notre-Dame 33000 Bordeaux", "5|rue Notre-Dame|33000|Bordeaux"),
    ("5 rue des Prés 25200 Montbéliard", "5|rue des Prés|25200|Montbéliard"),
    ("5 rue de l'Est 92100 Boulogne-Billancourt", "5|rue de l'Est|92100|Boulogne-Billancourt"),
    ("5 rue de l'Île 44000 Nantes", "5|rue de l'Île|44000|Nantes"),
    ("5 rue du Chat qui Pêche 75005 Paris", "5|rue du Chat qui Pêche|75005|Paris"),
    ("5 avenue de l'Entre-deux-Mers 33670 Créon", "5|avenue de l'Entre-deux-Mers|33670|Créon"),
    ("5 rue Porte Dijeaux 33000 Bordeaux", "5|rue Porte Dijeaux|33000|Bordeaux"),
    ("5 place du Marché 33210 Langon", "5|place du Marché|33210|Langon"),
    ("5 Grande Rue 25000 Besançon", "5|Grande Rue|25000|Besançon"),
    ("5 Grand'Rue 67000 Strasbourg", "5|Grand'Rue|67000|Strasbourg"),
    ("5 Grande Rue de la Guillotière 69007 Lyon", "5|Grande Rue de la Guillotière|69007|Lyon"),
    ("5 ancienne route de Lyon 38000 Grenoble", "5|ancienne route de Lyon|38000|Grenoble"),
    ("5 vieux chemin de Grasse 06130 Grasse", "5|vieux chemin de Grasse|06130|Grasse"),
    ("5 r Pasteur 21000 Dijon", "5|r Pasteur|21000|Dijon"),
    ("5 ch. des Vignes 13100 Aix en Provence", "5|ch. des Vignes|13100|Aix-en-Provence"),
    ("5 La Canebière 13001 Marseille", "5|La Canebière|13001|Marseille"),
    ("13 Kerbrat, 29810 Plouarzel", "13|Kerbrat|29810|Plouarzel"),
    ("2 Le Bourg 33210 Pujols-sur-Ciron", "2|Le Bourg|33210|Pujols-sur-Ciron"),
    ("Le Bourg, 33210 Pujols-sur-Ciron", "|Le Bourg|33210|Pujols-sur-Ciron"),
    ("Les Quatre Vents, 33210 Pujols-sur-Ciron", "|Les Quatre Vents|33210|Pujols-sur-Ciron"),
    ("Lieu-dit « Menaut » 33210 Pujols-sur-Ciron", "|Lieu-dit Menaut|33210|Pujols-sur-Ciron"),
    ("Lieu dit Le Moulin, 33210 Pujols-sur-Ciron", "|Lieu dit Le Moulin|33210|Pujols-sur-Ciron"),
    ("Z.A. des Pins - 33210 Langon", "|Z.A. des Pins|33210|Langon"),
    ("ZI Nord 87000 Limoges", "|ZI Nord|87000|Limoges"),
    ("ZI Est 62000 Arras", "|ZI Est|62000|Arras"),
    ("Zone artisanale, 33210 Langon", "|Zone artisanale|33210|Langon"),
    ("Parc d'activités du Lac 2, 8 rue Ampère, 33210 Langon", "8|rue Ampère|33210|Langon"),
    ("8 rue Ampère ZAC du Lac 33210 Langon", "8|rue Ampère|33210|Langon"),
    ("8 rue Ampère (face à la gare) 33210 Langon", "8|rue Ampère|33210|Langon"),
    ("8 rue Ampère, Bât. C, 2e étage, 33210 Langon", "8|rue Ampère|33210|Langon"),
    ("8 rue Ampère, Le Mercure B, Technoparc Sud, 33210 Langon", "8|rue Ampère|33210|Langon"),
    ("RN 7, 26700 Pierrelatte", "|RN 7|26700|Pierrelatte"),
    ("1450 route nationale 7 26700 Pierrelatte", "1450|route nationale 7|26700|Pierrelatte"),
    ("8 route de Semur - RD 970 - 21320 Sainte-Sabine", "8|route de Semur|21320|Sainte-Sabine"),
    ("4 avenue de la République 74960 Cran-Gevrier", "4|avenue de la République|74960|Cran-Gevrier"),
    ("4 rue Maréchal Leclerc 97400 Saint-Denis, La Réunion", "4|rue Maréchal Leclerc|97400|Saint-Denis"),
    ("Section Belle Plaine 97190 Le Gosier", "|Section Belle Plaine|97190|Le Gosier"),
    ("4 cours Napoléon 20000 Ajaccio", "4|cours Napoléon|20000|Ajaccio"),
    ("4 rue Sébastopol 98800 Nouméa", "4|rue Sébastopol|98800|Nouméa"),
    ("4 allée des Pins 06560 Sophia Antipolis", "4|allée des Pins|06560|Sophia Antipolis"),
    ("4 rue de la Gare 80120 Rue", "4|rue de la Gare|80120|Rue"),
    ("4 RUE DES PRES 62350 CALONNE SUR LA LYS", "4|RUE DES PRES|62350|Calonne-sur-la-Lys"),
    ("4 rue du Prof. Calmette, 2e étage gauche, 75015 Paris", "4|rue du Prof. Calmette|75015|Paris"),
    ("4 rue de la Paix, chez Vasseur, 75002 Paris", "4|rue de la Paix|75002|Paris"),
    ("4 rue de la Paix, angle rue Daunou, 75002 Paris", "4|rue de la Paix|75002|Paris"),
    ("4 rue Haute, Langon, Gironde, 33210", "4|rue Haute|33210|Langon"),
    ("4 Av. Foch, Paris, Île-de-France 75016, France", "4|Av. Foch|75016|Paris"),
    ("4 rue Haute, dans le centre-ville de Langon (33210)", "4|rue Haute|33210|Langon"),
    ("4 Prom. des Anglais, 06000 Nice", "4|Prom. des Anglais|06000|Nice"),
    ("4 rue des tilleuls 33210 langon", "4|rue des tilleuls|33210|Langon"),
]
SETTINGS = [
    "<p>{}</p>",
    "<p>Menuiserie Brochard - {} - Tél. 05 36 49 12 34</p>",
    "<p>Notre atelier est situé au {}. Nous vous y accueillons depuis 1998.</p>",
    "<footer>Tél : 05 36 49 12 34 | {} | Mentions légales</footer>",
    "<table><tr><td>Adresse :</td><td>{}</td></tr><tr><td>Horaires</td></tr></table>",
]


def short(address):
    return "|".join(part or "" for part in (address.number, address.street, address.postcode, address.city))


@pytest.mark.parametrize(("written", "expected"), WRITTEN)
def test_an_address_is_read_alone_and_in_any_setting(written, expected):
    assert short(parse_address(written)) == expected
    for setting in SETTINGS:
        assert [short(address) for address in read(setting.format(written)).addresses] == [expected], setting


def test_every_component_comes_apart():
    text = "Résidence Rigaud, BP 1167, CS 2587, 10 ter Avenue de l'Université 64000 Pau CEDEX 01, Pyrénées-Atlantiques, France"
    assert parse_address(text) == PostalAddress(
        "10 ter", "Avenue de l'Université", "Résidence Rigaud", "BP 1167 CS 2587", "64000", "Pau", "CEDEX 01",
        "Pyrénées-Atlantiques", "France", "64445",
    )  # fmt: skip


def test_a_box_number_is_neither_postcode_nor_house_number():
    address = parse_address("14, bis rue des Tanneurs, CS 40112, 21024 Dijon CEDEX 2")
    assert address == PostalAddress(
        "14 bis", "rue des Tanneurs", None, "CS 40112", "21024", "Dijon", "CEDEX 2", commune="21231"
    )
    assert short(parse_address("BP 12 - 14 rue Ampère 33210 Langon")) == "14|rue Ampère|33210|Langon"


def test_a_box_alone_is_an_address():
    [address] = read("<p>Menuiserie Brochard<br>B.P. 45<br>33211 Langon Cedex</p>").addresses
    assert (address.street, address.box, address.city) == (None, "B.P. 45", "Langon")


@pytest.mark.parametrize(
    ("written", "commune"),
    [
        ("4 rue Haute 74960 Cran-Gevrier", "74010"),
        ("4 rue Haute 97400 Saint-Denis", "97411"),
        ("4 rue Haute 93200 Saint-Denis", "93066"),
        ("4 rue Haute 75011 Paris", "75056"),
        ("4 rue Haute, Langon (33)", "33227"),
        ("4 rue Haute, Saint-Denis", None),
        ("4 rue Haute 24200 Sarlat", "24520"),
        ("Quartier Vauban, 44156 Ancenis", "44003"),
        ("4 Les Charrons Poulaines", "36162"),
        ("65000 Tarbes, rue Brauhauban", "65440"),
    ],
)
def test_the_commune_is_told_from_its_namesakes_and_former_names(written, commune):
    address = parse_address(written)
    assert (address.commune, address.has_street) == (commune, True)


@pytest.mark.parametrize(
    "body",
    [
        "<p>12 rue Ampère<br>33210 Langon</p>",
        "<div>12 rue Ampère</div><div>33210</div><div>Langon</div>",
        "<table><tr><td>12</td><td>rue Ampère</td><td>33210</td><td>LANGON</td></tr></table>",
        "<span>12 rue Ampère</span><span>33210</span><span>Langon</span>",
        "<p><b>12</b>, r<i>ue Amp</i>ère&nbsp;33210&nbsp;Langon</p>",
        "<p>12 rue Ampe\u0300re 33210 Langon</p>",
        "<p>12 rue<br>Ampère<br>33210 Langon</p>",
        "<dl><dt>Adresse</dt><dd>12 rue Ampère</dd><dt>Code postal</dt><dd>33210</dd><dt>Ville</dt><dd>Langon</dd></dl>",
        "<p>Adresse : 12 rue Ampère<br>Ville : Langon<br>Code postal : 33210</p>",
        "<p>📍 12 rue Ampère • 33210 Langon 📞 05 36 49 12 34</p>",
        "<p>05 36 49 12 34<br>12 rue Ampère<br>Zone du Lac<br>BP 4<br>33210 Langon</p>",
        "<p>SARL au capital de 10000 € 12 rue Ampère 33210 Langon RCS Bordeaux</p>",
        "<p>Visit us at 12 rue Ampère, 33210 Langon, France.</p>",
        "<p>12 rue Ampère 33210 Langon</p><p>Venez au 12, Rue Ampere à Langon.</p><p>Nous sommes 12 rue Ampère.</p>",
        "<article>"
        + "<p>Le chêne sèche deux ans avant d'être scié.</p>" * 500
        + "</article><footer>12 rue Ampère 33210 Langon",
    ],
)
def test_an_address_may_be_split_over_lines_cells_and_tags(body):
    reading = read(body)
    assert [short(address) for address in reading.addresses] == ["12|rue Ampère|33210|Langon"]
    assert not reading.address_candidates


def test_addresses_that_follow_each_other_stay_apart():
    reading = read(
        "<p>Atelier : 3 rue Haute 33210 Langon 8 place du Marché 33430 Bazas</p><p>9 rue Basse<br>33720 Barsac</p>"
    )
    assert [address.text for address in reading.addresses] == [
        "3 rue Haute, 33210 Langon",
        "8 place du Marché, 33430 Bazas",
        "9 rue Basse, 33720 Barsac",
    ]


@pytest.mark.parametrize(
    "street", ["10 Place de la Bourse", "8 rue Paul Bert", "3 route de Bordeaux", "6 rue du Four à Chaux"]
)
def test_a_street_without_a_town_is_only_a_candidate(street):
    reading = read(f"<p>{street}</p><p>Contact</p>")
    assert (reading.addresses, [candidate.text for candidate in reading.address_candidates]) == ([], [street])


@pytest.mark.parametrize(
    "text",
    [
        "Menuiserie Brochard<br>33210 Langon",
        "Dépannage Rapide, 33210 Langon",
        "Menuisier à Langon (33210) et Bazas (33430)",
        "Zone d'intervention : Langon 33210, Bazas 33430",
        "Bazas, La Réole, Barsac (33720)",
        "Mise en place de votre cuisine 33210 Langon",
        "Livraison sur place à Langon 33210",
        "Chantier en cours à Langon (33210)",
        "Cours de Pilates à Bordeaux",
        "10 cours de piano à Bordeaux",
        "Parking de 20 places à Langon",
        "Villa T4 avec piscine, 33210 Langon",
        "Nous avons pignon sur rue à Bordeaux",
        "Plus de 15000 Clients nous font confiance",
        "Capital de 45000 Euros",
        "Porte de garage à Langon 33210",
        "Résidence principale - Langon (33210)",
        "Espace Beauté, 33210 Langon",
        "Couvreur Val de Marne - Créteil 94000",
        "92 Hauts-de-Seine<br>92000 Nanterre",
        "Rue de la Loi 16, 1000 Bruxelles",
        "12 rue de Nimy, 7000 Mons",
        "7 avenue des Papalins, 98000 Monaco",
        "Hauptstrasse 12, 10115 Berlin",
        "500 Terry Avenue, San Francisco, CA 94158",
        "1200 rue Sherbrooke, Montréal, QC H3A 1H6",
        "123 rue de l'Exemple, 75000 Paris",
        "1 rue Machin, 12345 Ville",
        "Sur la route de Compostelle, Conques mérite un arrêt",
    ],
)
def test_what_only_resembles_a_french_address_is_not_one(text):
    assert read(f"<p>{text}</p>").addresses == []


def test_a_bare_town_tells_where_the_firm_is():
    assert read("<footer>Menuiserie Brochard, 33210 Langon</footer>").towns == ["33227"]
    assert read(title="Menuiserie Brochard, menuisier à Bazas").towns == ["33036"]


COMMUNES = sorted(commune.code for commune in places().communes.values() if commune.postcodes and not commune.parent)
STREETS = ["rue Jean Jaurès", "avenue de l'Europe", "chemin du Moulin", "place Saint-Pierre", "route de Lyon"]


@settings(max_examples=400)
@given(
    code=st.sampled_from(COMMUNES),
    number=st.integers(1, 2500),
    street=st.sampled_from(STREETS),
    gap=st.sampled_from([" ", ", ", " - ", "\n", " – "]),
    spell=st.sampled_from([str, str.upper, str.lower, lambda text: text.replace("Saint-", "St ")]),
)
def test_any_commune_is_read_back_however_it_is_typed(code, number, street, gap, spell):
    commune = places().communes[code]
    address = parse_address(spell(f"{number} {street}{gap}{commune.postcodes[0]} {commune.name}"))
    assert (address.number, name_key(address.street), address.commune) == (str(number), name_key(street), code)


PIECES = "rue|av.|ZA|BP|lieu-dit|12|bis|33210|1000|75|Langon|Paris|St|de|à|la|CEDEX|France|Bât|RN 7|,|-|(|)|:|«|\n|İ|²|½|œ|\u0301"


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES.split("|")) | st.text(max_size=3), max_size=14), st.sampled_from([" ", ""]))
def test_any_text_gives_an_address_or_none(pieces, space):
    address = parse_address(space.join(pieces))
    assert address is None or (address.text and "\n" not in address.text)


@pytest.mark.parametrize("file", ["test_postal_relays_addresses.csv", "test_public_buildings_addresses.csv"])
def test_real_typed_addresses_give_their_street_and_town(shared, file):
    text = (shared / "data/addresses/geocoder-tester/nordpasdecalais" / file).read_text(encoding="utf-8")
    rows = list(csv.DictReader(text.splitlines(), delimiter=";" if "buildings" in file else ","))[::3]
    parsed = [(parse_address(row["query"]), row["expected_city"]) for row in rows if row["expected_city"]]
    right = [
        bool(found and found.has_street and name_key(found.city or "") == name_key(town)) for found, town in parsed
    ]
    assert sum(right) / len(right) > 0.95
