import json

import pytest

from tests.support.endpoint import publish_graph

SELECT = "SELECT ?siren ?name { ?firm ens:siren ?siren ; rdfs:label ?name } ORDER BY DESC(?siren) LIMIT 1"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return publish_graph(tmp_path_factory.mktemp("query")).root


def test_results_are_a_table_by_default_and_nothing_heavy_is_loaded(cli, folder):
    done = cli("query", SELECT, "-w", folder, PYTHONPROFILEIMPORTTIME="1")
    assert done.stdout.splitlines()[::2] == ["siren      name", "000900002  Service après-vente Garonne"]
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "pyoxigraph" in loaded
    assert not loaded & {"spacy", "polars", "flask", "rdflib", "httpx"}


def test_a_file_saved_by_notepad_gives_w3c_results(cli, folder, tmp_path):
    (path := tmp_path / "mine.rq").write_text(f"# é\n{SELECT}\n", encoding="utf-8-sig", newline="\r\n")
    found = json.loads(cli("query", path, "--format", "json", "-w", folder).stdout)
    assert found["results"]["bindings"][0]["siren"]["value"] == "000900002"


def test_an_example_runs_by_its_name(cli, folder):
    assert "is-there-a-vet" in cli("query", "--examples").stdout
    assert cli("query", "is-there-a-vet", "-w", folder).stdout == "false\n"


def test_triples_come_as_turtle(cli, folder):
    assert '"33343"' in cli("query", "DESCRIBE <id/commune/33343>", "--format", "csv", "-w", folder).stdout


@pytest.mark.parametrize(
    ("given", "message"),
    [("is-there-a-cat", "Did you mean is-there-a-vet?"), ("SELECT * { ?s }", "line 1"), ("CLEAR ALL", "read-only")],
)
def test_a_mistake_is_explained(cli, folder, given, message):
    assert message in cli("query", given, "-w", folder, ok=False).stderr
