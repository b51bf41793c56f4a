"""Lists and their differences, on a small registry with branches and gaps."""

import csv
import io
import json
from datetime import date

import polars as pl
import pytest

from kg import Enseigne, InputError
from tests.support.build import edit, write_csv, write_site

HALL, SCHOOL, POOL = "00090005000014", "00090005000022", "00090005000030"
ROOFER, UNPLACED = "00090001900019", "00090002700012"
COLUMNS = (
    "siret denominationUniteLegale enseigne1Etablissement activitePrincipaleEtablissement activitePrincipaleUniteLegale "
    "etablissementSiege trancheEffectifsEtablissement trancheEffectifsUniteLegale dateCreationEtablissement "
    "categorieJuridiqueUniteLegale codeCommuneEtablissement latitude longitude"
).split()
ROWS = [
    f"{HALL},VILLE EXEMPLE,,84.11Z,84.11Z,true,21,22,1983-03-01,7210,57463,49.12,6.176",
    f"{SCHOOL},VILLE EXEMPLE,ECOLE DES TILLEULS,85.20Z,84.11Z,false,03,22,2021-09-01,7210,57463,49.10,6.176",
    f"{POOL},VILLE EXEMPLE,=PISCINE,93.11Z,84.11Z,false,,22,,7210,54395,48.69,6.18",
    f"{ROOFER},TOITS EXEMPLE,,,43.91B,true,,11,2024-02-29,5499,57463,49.13,6.176",
    f"{UNPLACED},CONSEIL EXEMPLE,,70.22Z,70.22Z,true,NN,NN,2024-05-01,,57463,,",
]


def build(folder):
    registry = write_csv(folder / "registry.csv", (dict(zip(COLUMNS, row.split(","), strict=True)) for row in ROWS))
    page = f"<h1>Couvreur</h1><p>Nous assurons la réfection de toiture.<p>Ville Exemple, SIREN {HALL[:9]}<p>Tél. 05 36 49 01 01"
    write_site(folder / "ville.example", {"index.html": page})
    websites = write_csv(folder / "websites.csv", [{"siren": HALL[:9], "site": "ville.example"}])
    graph = Enseigne(folder / "workspace", jobs=1)
    graph.build(registry=registry, websites=websites)
    return graph


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return build(tmp_path_factory.mktemp("records"))


@pytest.mark.parametrize(
    "where, options, sirets, unknown",
    [
        ("84.11Z", {}, {HALL}, 0),
        ("couvreur", {}, {HALL, ROOFER}, 0),
        ("", {"staff": "10+"}, {HALL, ROOFER}, 2),
        ("", {"staff": "10+", "keep_unknown": True}, {HALL, ROOFER, POOL, UNPLACED}, 2),
        ("NOT staff>=10", {}, {SCHOOL}, 2),
        ("staff:10+ OR 93.11Z", {}, {HALL, ROOFER, POOL}, 1),
        ("85 OR 84", {"staff": "10+"}, {HALL}, 0),
        ("firm_staff:100+", {}, {HALL, SCHOOL, POOL}, 1),
        ("", {"created": 2024}, {ROOFER, UNPLACED}, 1),
        ("", {"legal_forms": ["SARL", "SCI"]}, {ROOFER}, 1),
        ("created:depuis 2020 AND NOT legal_form:commune", {}, {ROOFER}, 1),
        ("", {"near": "49.12,6.176", "radius": "1500 m"}, {HALL, ROOFER}, 1),
        ("", {"near": "Nancy", "radius": 20}, {POOL}, 0),
        ("", {"near": "Nancy", "radius": 100, "communes": "Metz"}, {HALL, SCHOOL, ROOFER, UNPLACED}, 0),
    ],
)
def test_a_list_holds_those_that_pass_and_counts_those_that_might(graph, where, options, sirets, unknown):
    listing = graph.establishments(where, **options)
    assert set(listing.rows["siret"]) == sirets
    assert [note.split()[1] for note in listing.notes if note.startswith("Unknown")] == [str(unknown)] * (unknown > 0)


def test_a_radius_gives_the_nearest_first_and_says_how_much_of_it_the_graph_covers(graph):
    listing = graph.establishments(near="49.12,6.176", radius=10)
    assert listing.rows["siret", "distance_km"].rows() == [(HALL, 0), (ROOFER, 1.11), (SCHOOL, 2.22), (UNPLACED, None)]
    assert "The graph has no establishment in" in listing.notes[-1]


def test_a_point_with_its_longitude_first_is_refused(graph):
    with pytest.raises(InputError, match="latitude comes first"):
        graph.establishments(near="6.176,49.12", radius=10)
    assert graph.establishments(near="49.3,6.176", radius=0.1).rows.is_empty()


def test_a_filter_on_what_the_graph_never_gives_is_refused(graph):
    with pytest.raises(InputError, match="no creation date of the firm for any"):
        graph.establishments("firm_created:2020+")


def test_programs_get_typed_parquet_and_plain_csv(graph, cli, tmp_path):
    files = [tmp_path / f"all.{suffix}" for suffix in ("parquet", "csv", "geojson", "xlsx")]
    cli("list", *(f"--output={file}" for file in files), "--plain", "-w", graph.root)
    assert pl.read_parquet(files[0]).equals(graph.establishments().rows)
    assert "5 establishments of 3 firms" in pl.read_parquet_metadata(files[0])["description"]
    assert pl.read_parquet(files[0]).filter(siret=ROOFER)["created"].item() == date(2024, 2, 29)
    rows = {row["siret"]: row for row in csv.DictReader(io.StringIO(files[1].read_bytes().decode()))}
    expected = {"staff_band": "03", "created": "2021-09-01", "lon": "6.176", "firm_phone": "+33536490101"}
    assert expected.items() <= rows[SCHOOL].items()
    assert rows[POOL]["shop_name"] == "'=PISCINE"
    assert cli("list", "--format", "csv", "-w", graph.root).stdout == files[1].read_text(encoding="utf-8")


def test_the_command_shows_the_sign_and_saves_its_options(graph, cli):
    options = ["--staff", "6-9", "--created", "2021", "--legal-form", "commune", "--near", "Metz", "--radius", "5km"]
    assert "ECOLE DES TILLEULS (VILLE EXEMPLE)" in cli("list", *options, "--save", "small", "-w", graph.root).stdout
    row = json.loads(cli("list", "--saved", "small", "--format", "jsonl", "-w", graph.root).stdout)
    assert (row["siret"], row["created"]) == (SCHOOL, "2021-09-01")


def test_differences_name_the_source_of_each_change(tmp_path):
    graph = build(tmp_path)
    graph.establishments(staff="10+", save="large")
    graph.establishments("couvreur", save="roofs")
    edit(tmp_path / "registry.csv", "85.20Z,84.11Z,false,03", "43.91B,84.11Z,false,11")
    graph.build()
    large, roofs = (graph.diff(name).rows.sort("siret") for name in ("large", "roofs"))
    assert large.filter(siret=SCHOOL)["change", "cause", "real"].rows() == [("arrival", "registry", True)]
    assert "10 employees or more" in large.filter(siret=SCHOOL)["details"].item()
    assert roofs["siret", "change", "cause"].rows() == [
        (HALL, "departure", "registry"),
        (SCHOOL, "arrival", "registry"),
    ]

    edit(
        tmp_path / "ville.example/index.html",
        "</h1>",
        "</h1><h2>Plombier</h2><p>Nous assurons tous travaux de plomberie.",
    )
    graph.build()
    (row,) = graph.diff().rows.to_dicts()
    assert (row["siret"], row["cause"], row["real"]) == (HALL, "website", True)
    assert "gained observed: 43.22A" in row["details"]
