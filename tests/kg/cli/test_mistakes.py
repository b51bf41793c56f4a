from xml.etree import ElementTree

import pytest
from typer.core import TyperGroup

from kg import Enseigne, InputError
from kg.cli.main import all_commands
from kg.core.settings import load_settings
from kg.core.tabular import read_table
from kg.core.urls import typed_url
from kg.sparql import local
from kg.vocabularies.official.importing import ImportSummary
from ontologies.errors import ServiceError
from tests.support.build import CARPENTER, write_csv


def leaves(command):
    if not isinstance(command, TyperGroup):
        return [command]
    return [leaf for child in command.commands.values() for leaf in leaves(child)]


def test_every_command_takes_the_shared_options_once():
    root = all_commands()
    for command in leaves(root):
        names = [name for parameter in command.params for name in parameter.opts]
        assert [names.count(name) for name in ("-w", "--offline", "--allow-private")] == [1, 1, 1], command.name


def test_a_command_runs_with_options_that_it_has_no_use_for(cli, demo_workspace):
    assert "40 firms" in cli("status", "--offline", "--allow-private", "-w", demo_workspace.root).stdout


def test_a_search_is_not_saved_as_text_under_a_spreadsheet_name(cli, demo_workspace, tmp_path):
    done = cli("search", "couvreur", "-o", tmp_path / "roofs.ods", "-w", demo_workspace.root, ok=False)
    assert "should end in .xlsx" in done.stderr and not list(tmp_path.iterdir())


def test_a_file_given_for_a_folder_is_named(tmp_path):
    registry = write_csv(tmp_path / "firms.csv", [{"siren": CARPENTER.siren}])
    with pytest.raises(InputError, match=r"firms\.csv is a file, where a folder is needed"):
        Enseigne(registry).build(registry=registry)


@pytest.mark.parametrize("commune, error", [("Pujol", InputError), ("Pujols-sur-Ciron", ServiceError)])
def test_a_refused_build_leaves_nothing_to_resume(tmp_path, commune, error):
    graph = Enseigne(tmp_path, offline=True)
    with pytest.raises(error):
        graph.build(communes=commune)
    assert not graph.status()["interrupted"]
    with pytest.raises(InputError, match="Nothing to build from"):
        graph.build()


@pytest.mark.parametrize("query", ["SELECT ?text", "CONSTRUCT { <urn:a> rdfs:label ?text }"])
def test_a_character_that_xml_forbids_does_not_spoil_an_answer(demo_workspace, query):
    where = r' WHERE { BIND("a\uFFFE\u0001é" AS ?text) }'
    types = "application/sparql-results+xml", "application/rdf+xml"
    _, body = local.query(demo_workspace, query + where, load_settings(demo_workspace.root), *types)
    assert "".join(ElementTree.fromstring(body).itertext()).strip() == "aé"


def test_a_domain_with_a_decomposed_accent_is_the_same_domain():
    assert typed_url("cafe\u0301.example") == typed_url("café.example") == "https://xn--caf-dma.example/"


@pytest.mark.parametrize("name", ["狄敖痪场" * 6, "Ça ira 🥖", "ООО Ромашка"])
def test_a_foreign_name_does_not_garble_a_file_in_utf_8(tmp_path, name):
    rows = [{"nom": name, "ville": "Pujols-sur-Ciron"}, {"nom": "COUVERTURE SAUTERNAISE", "ville": "Châtillon"}]
    table = read_table(write_csv(tmp_path / "firms.csv", rows), ["nom", "ville"])
    assert table.drop("row").to_dicts() == rows


def test_an_import_names_what_it_has_not_brought(tmp_path):
    assert ImportSummary(tmp_path, absent=["naf-naf2025"]).lines()[0] == "Not imported yet: NAF rév. 2 – NAF 2025"


def test_a_pin_on_a_firm_outside_the_graph_says_so(cli, demo_copy):
    assert "not in the graph" in cli("websites", "pin", "000999995", "a.example", "-w", demo_copy.root).stderr
    assert not cli("websites", "reject", CARPENTER.siren, "a.example", "-w", demo_copy.root).stderr
