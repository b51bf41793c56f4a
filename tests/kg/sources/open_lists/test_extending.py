"""The contributing page's example of a source, added to a copy of the code as a contributor would."""

import json
import re
import shutil

import pytest
from flask import Flask

from kg.core.settings import load_settings
from kg.sources.open_lists import check_settings
from ontologies.errors import InputError
from tests.conftest import ROOT
from tests.support.build import edit
from tests.support.registry import Firm, siren, write_stock
from tests.support.web import Web, page

PAGE = ROOT / "docs" / "contributing.md"
FIRM = Firm(siren(1), "CHARPENTES LABORDE")
# Too little to be proven without a list's word.
SITE = page("Laborde", "<p>Charpentier à Pujols-sur-Ciron</p>")
FACTS = """SELECT ?value ?quote { ?evidence ens:extractor "guild" ; rdf:value ?value ; ens:about ?firm .
    ?firm ens:qualification|schema:url ?value OPTIONAL { ?evidence oa:exact ?quote } }"""


@pytest.fixture(scope="module")
def extended(tmp_path_factory):
    clone = tmp_path_factory.mktemp("clone")
    for folder in ("kg", "extractors", "ontologies", "shapes", "sparql"):
        shutil.copytree(ROOT / folder, clone / folder)
    section = PAGE.read_text(encoding="utf-8").partition("# Adding a source")[2]
    source, change = re.findall(r"```(?:python|diff)\n(.*?)```", section, re.DOTALL)
    (clone / re.search(r"`(\S+\.py)`:", section)[1]).write_text(source, encoding="utf-8")
    context, added = (line[1:] for line in change.splitlines(keepends=True))
    edit(clone / "kg/sources/open_lists/registered.py", context, context + added)
    return clone


def test_a_source_is_one_file_and_one_line(extended, cli, loopback, tmp_path):
    web, guild = Web(loopback), Flask(__name__)
    member = {"siret": FIRM.branches[0].siret, "web": web.site("toits.example", SITE), "titre": "Maître couvreur"}
    guild.get("/")(lambda: {"membres": [member]})
    environment = web.environment | {
        "ENSEIGNE_WORKSPACE": str(tmp_path / "graph"),
        "ENSEIGNE_GUILD_URL": loopback(guild),
    }

    def run(*arguments):
        return cli(*arguments, cwd=extended, **environment).stdout

    run("build", "--jobs", "1", *(f"--registry={path}" for path in write_stock(tmp_path, [FIRM])))
    rows = json.loads(run("query", FACTS, "--format", "json"))["results"]["bindings"]
    facts = {row["value"]["value"]: row.get("quote", {}).get("value") for row in rows}
    assert facts.keys() == {member["titre"], member["web"]}
    assert "the guild's list lists it under this SIREN (+2.5)" in facts[member["web"]]
    (manifest,) = (tmp_path / "graph").rglob("manifest.json")
    credit = {"name": "Guilde des toits", "url": "https://guilde.example/", "licence": "Licence Ouverte 2.0"}
    assert credit in json.loads(manifest.read_text(encoding="utf-8"))["sources"]
    assert re.search(r"ok +Guild +It lists 1 members", run("doctor"))
    assert "ENSEIGNE_GUILD_URL" in run("settings")


@pytest.mark.parametrize("mistake", [{"lead_sources": ["rgee"]}, {"rgee_url": "http://localhost/"}])
def test_a_source_that_is_not_registered_is_refused(mistake):
    with pytest.raises(InputError, match=r"(?i)rgee"):
        check_settings(load_settings(**mistake))
