from kg import Enseigne
from tests.support.registry import siren, siret, write_csv

A = siren(1)
PLACE = ("street", "postcode", "town", "commune", "country")


def places(load, *rows):
    found = load([{"siret": siret(A, number), **row} for number, row in enumerate(rows, 1)])
    assert found.summary.files[0].dropped_fields == {}
    return found.establishments.select(PLACE).rows()


def test_sirenes_foreign_columns(load):
    def row(postcode="", town="", code="", country="", commune=""):
        return {
            "libelleVoieEtablissement": "VIA 9",
            "codePostalEtablissement": postcode,
            "codeCommuneEtablissement": commune,
            "libelleCommuneEtrangerEtablissement": town,
            "codePaysEtrangerEtablissement": code,
            "libellePaysEtrangerEtablissement": country,
        }

    found = places(
        load,
        row("28000", "MADRID", "99134", "ESPAGNE"),
        row("99999", "77694 KEHL", "99109"),
        row("", "LOME", "99345"),
        row("", "L-3895 FOETZ"),
        row("13000", "TUNIS", commune="99351"),
        row("28000", commune="28085"),
    )
    assert [place[1:] for place in found] == [
        ("28000", "MADRID", None, "ESPAGNE"),
        ("77694", "KEHL", None, "Allemagne"),
        (None, "LOME", None, "Étranger"),
        ("L-3895", "FOETZ", None, "Luxembourg"),
        ("13000", "TUNIS", None, "Tunisie"),
        ("28000", "Chartres", "28085", None),
    ]


def test_a_country_column_in_any_usual_spelling(load):
    names = ["Belgique", "BELGIUM", "België", "Belgien", "Belgiqe", "BE - Belgique", "Ruritanie"]
    codes = ["BE", "be", "BEL", "B", "056", "56", "99131"]
    found = places(load, *({"cp": "1000", "ville": "Bruxelles", "pays": cell} for cell in names + codes))
    assert found == [(None, "1000", "Bruxelles", None, shown) for shown in names + ["Belgique"] * len(codes)]


def test_france_and_its_overseas_territories_stay_french(load):
    cells = ["France", "FR", "FRA", "F", "250", "99100", "FRANCE METROPOLITAINE", "Frnace", "", "-", "La Réunion", "RE"]
    cells += ["Réunion", "DOM-TOM", "974", "France (Réunion)", "Pays du Nord", "Nouvelle-Calédonie"]
    found = places(load, *({"cp": "97400", "ville": "Saint-Denis", "Country": cell} for cell in cells))
    assert set(found) == {(None, "97400", "Saint-Denis", "97411", None)}


LINES = {
    "Calle Mayor 2, 28000 Madrid, Espagne": ("Calle Mayor 2", "28000", "Madrid", None, "Espagne"),
    "CALLE MAYOR 2 46001 VALENCE ESPAGNE": ("CALLE MAYOR 2", "46001", "VALENCE", None, "ESPAGNE"),
    "5 rue Haute - 1000 Bruxelles (Belgique)": ("5 rue Haute", "1000", "Bruxelles", None, "Belgique"),
    "5 rue Haute, 7000 Mons, BE": ("5 rue Haute", "7000", "Mons", None, "Belgique"),
    "5 rue Haute, B-1000 Bruxelles": ("5 rue Haute", "B-1000", "Bruxelles", None, "Belgique"),
    "4 rue du Rhône, Genève, Suisse": ("4 rue du Rhône", None, "Genève", None, "Suisse"),
    "Damrak 1, 1012 LG Amsterdam, Pays-Bas": ("Damrak 1", "1012 LG", "Amsterdam", None, "Pays-Bas"),
    "2 High St, London SW1A 2AA, UK": ("2 High St", None, "London SW1A 2AA", None, "Royaume-Uni"),
    "9 Elm St, Austin, TX 73301, USA": ("9 Elm St", None, "Austin, TX 73301", None, "États-Unis"),
    "3 rue Neuve L-1234 Luxembourg": ("3 rue Neuve", "L-1234", "Luxembourg", None, "Luxembourg"),
    "4 rue des Iris 98000 Monaco": ("4 rue des Iris", "98000", "Monaco", None, "Monaco"),
    "1 rue Haute, 33210 Preignac, France": ("rue Haute", "33210", "Preignac", "33337", None),
    "1 rue Haute 33210 Preignac Cedex 2 - FRANCE": ("rue Haute", "33210", "Preignac", "33337", None),
    "1 rue Haute 95700 Roissy-en-France": ("rue Haute", "95700", "Roissy-en-France", "95527", None),
    "1 rue Haute 97400 Saint-Denis, La Réunion": ("rue Haute", "97400", "Saint-Denis", "97411", None),
    "1 rue Haute 97150 Saint-Martin": ("rue Haute", "97150", "Saint-Martin", "97801", None),
    "1 rue Haute 55000 Robert Espagne": ("rue Haute", "55000", "Robert Espagne", "55435", None),
    "1 rue Haute, 31330 Grenade": ("rue Haute", "31330", "Grenade", "31232", None),
    "1 rue Haute 57340 Suisse": ("rue Haute", "57340", "Suisse", "57662", None),
    "1 rue Haute 75013 Paris Italie": ("rue Haute", "75013", "Paris Italie", "75113", None),
    "12 avenue d'Italie": ("avenue d'Italie", None, None, None, None),
    "12 rue Pierre Maurice": ("rue Pierre Maurice", None, None, None, None),
    "12 rue Anatole France": ("rue Anatole France", None, None, None, None),
    "12 bis avenue Anatole France": ("avenue Anatole France", None, None, None, None),
    "3 grande place du Luxembourg": ("grande place du Luxembourg", None, None, None, None),
}


def test_a_line_that_ends_with_a_country_and_those_that_only_seem_to(load):
    assert dict(zip(LINES, places(load, *({"adresse": line} for line in LINES)), strict=True)) == LINES


def test_a_country_in_the_town_or_the_postcode(load):
    rows = [("1000", "Bruxelles (Belgique)"), ("CH-1204", "Genève"), ("F-33210", "Preignac"), ("31330", "Grenade")]
    rows.append(("33210", "Le Petit Canada"))
    assert [place[1:] for place in places(load, *({"cp": code, "ville": town} for code, town in rows))] == [
        ("1000", "Bruxelles", None, "Belgique"),
        ("CH-1204", "Genève", None, "Suisse"),
        ("33210", "Preignac", "33337", None),
        ("31330", "Grenade", "31232", None),
        ("33210", "Le Petit Canada", None, None),
    ]


def test_a_foreign_address_keeps_its_point_unless_that_is_in_france(load):
    rows = [{"siret": siret(A, n), "pays": "Espagne", "lon": -0.57, "lat": lat} for n, lat in ((1, 39.5), (2, 44.8))]
    assert load(rows).establishments["lat"].to_list() == [39.5, None]


def test_a_move_across_the_border_leaves_nothing_of_the_former_address(load):
    french = {"siret": siret(A), "cp": "28000", "ville": "Chartres", "lon": "1.48", "lat": "48.44"}
    spanish = {"siret": siret(A), "ville": "Madrid", "pays": "Espagne"}
    columns = ("postcode", "commune", "country", "lon")
    assert load([french], [spanish]).establishments.select(columns).rows() == [(None, None, "Espagne", None)]
    assert load([spanish], [french]).establishments.select(columns).rows() == [("28000", "28085", None, 1.48)]


def test_a_foreign_address_is_published_as_given_and_found_in_no_french_town(tmp_path):
    foreign = {"nom": "Zedbxl", "adresse": "5 rue Haute", "cp": "1000", "ville": "Bruxelles", "pays": "Belgique"}
    french = {"nom": "Zedain", "cp": "1000", "ville": "Bourg-en-Bresse", "lon": 5.2, "lat": 46.2}
    rows = [foreign | {"siret": siret(A)}, foreign | {"siren": siren(2)}, french | {"siret": siret(siren(3))}]
    graph = Enseigne(tmp_path / "workspace")
    graph.build(registry=write_csv(tmp_path / "list.csv", rows))
    assert graph.validate().conforms
    hits = [(hit.postcode, hit.town, hit.country, hit.commune, hit.lon) for hit in graph.search("Zedbxl").hits]
    assert hits == [("1000", "Bruxelles", "Belgique", None, None)] * 2
    assert [hit.name for hit in graph.search("", near="01000").hits] == ["Zedain"]
    line = "5 rue Haute, 1000 Bruxelles, Belgique"
    assert graph.query(f'ASK {{ ?a locn:fullAddress "{line}" ; locn:adminUnitL1 "Belgique" }}') is True
