"""Every firm of an intercommunality that really does solar or roofing work, as a spreadsheet and a map, each month."""

import json
from dataclasses import replace

import openpyxl

from kg import Enseigne
from kg.vocabularies.decisions import DecisionStore
from ontologies.codes.schemes import concept_iri
from ontologies.editing.decisions import Decision
from tests.support.build import CARPENTER, ELECTRICIAN, ROOFER
from tests.support.registry import Firm, siren
from tests.support.town import Town

EPCI = "Convergence Garonne"


def test_a_month_in_the_life_of_an_analyst(loopback, cli, tmp_path):
    town = Town(loopback)
    plumber, joiner, mason, gardener = (
        town.demo[name]
        for name in ("Plomberie Daurensan", "Menuiserie Escarpit", "Pierre et Chaux", "Vert Ciron Paysages")
    )
    solar = {"domaine": "Panneaux solaires photovoltaïques", "lien_date_debut": "2020-01-01"}
    town.leads.rge += [
        solar | {"siret": plumber.shops[0].siret, "lien_date_fin": "2099-12-31"},
        solar | {"siret": mason.shops[0].siret, "lien_date_fin": "2021-12-31"},
    ]
    town.publish(replace(joiner, services=["Nous assurons la pose de tavaillons de pays."]))

    def run(*arguments):
        return cli(*arguments, cwd=tmp_path, **town.environment).stdout

    run("build", "--epci", EPCI)
    said = run(
        "list",
        "solaire OR couvreur",
        "--epci",
        EPCI,
        "--save",
        "toits",
        "-o",
        "a.xlsx",
        "-o",
        "a.csv",
        "-o",
        "a.geojson",
    )
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    header, *cells = book.active.values
    rows = {row["siret"]: row for row in (dict(zip(header, line, strict=True)) for line in cells)}
    no_site, graves = town.demo["Couverture Lagardolle"], town.demo["Toits des Graves"]
    assert {siret: row["basis"] for siret, row in rows.items()} == {
        CARPENTER.shops[0].siret: "observed",
        ELECTRICIAN.shops[0].siret: "observed",
        plumber.shops[0].siret: "certified",
        no_site.shops[0].siret: "declared",
        ROOFER.shops[0].siret: "declared | observed",
        graves.shops[0].siret: "declared | observed",
    }
    assert "pose de panneaux solaires" in rows[ELECTRICIAN.shops[0].siret]["quotation"]
    assert "jusqu'au 31/12/2099" in rows[plumber.shops[0].siret]["quotation"]
    coverage = "Coverage: 25 of the area's 27 firms"
    assert coverage in said and coverage in str(list(book["Notes"].values))
    assert f'="{CARPENTER.siren}"'.replace('"', '""') in (tmp_path / "a.csv").read_text(encoding="utf-8-sig")
    features = json.loads((tmp_path / "a.geojson").read_text(encoding="utf-8"))["features"]
    assert [round(feature["geometry"]["coordinates"][1]) for feature in features] == [45] * 6

    # During the month: a correction, a new phrase, a new firm, a closure, and two sites that change.
    run("correct", CARPENTER.siren, "reject", "activity", "43.91B", "--author", "analyst")
    workspace = Enseigne(tmp_path / "enseigne-workspace").workspace
    DecisionStore(workspace).record(
        [Decision("accept", "pose de tavaillons", concept_iri("naf", "43.91B"), "reviewer")]
    )
    town.firms.append(Firm(siren(500), "TOITS NEUFS", "43.91B"))
    town.entry(no_site).active = False
    town.publish(replace(joiner, about="Depuis 1950.", services=["Nous assurons la pose de tavaillons de pays."]))
    town.publish(replace(mason, services=["Nous assurons désormais la réfection de toiture et la pose de gouttières."]))
    town.publish(replace(ROOFER, shops=[replace(ROOFER.shops[0], phone="05 36 49 88 88")]))
    town.publish(replace(gardener, about="Depuis 1950."))
    run("build")
    changes = map(json.loads, run("diff", "toits", "--format", "jsonl", "--move-pin").splitlines())
    assert {row["siren"]: (row["change"], row["cause"], row["real"]) for row in changes} == {
        siren(500): ("arrival", "registry", True),
        mason.siren: ("arrival", "website", True),
        no_site.siren: ("departure", "registry", True),
        ROOFER.siren: ("change", "website", True),
        joiner.siren: ("arrival", "vocabulary", False),
        CARPENTER.siren: ("departure", "correction", False),
    }
    assert "Real: 0 arrivals, 0 departures, 0 changes" in run("diff", "toits")
