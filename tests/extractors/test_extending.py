"""The contributing page's example of a kind of fact, added to a copy of the source and used from end to end."""

import inspect
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from extractors import SiteReader
from extractors.fields.registry import FIELD_KINDS, KINDS
from extractors.rdf import kind_of
from kg import Enseigne
from kg.core.cache import rule_files
from ontologies.namespaces import expand
from tests.support.build import ROOFER, edit, inputs

SENTENCE = "Nous acceptons la carte bancaire et les chèques."
MARKUP = (
    f'<p>{SENTENCE}</p><p itemscope itemtype="https://schema.org/Store"><i itemprop="paymentAccepted">Espèces</i></p>'
)
USE = """
import json, sys
from kg import Enseigne
from kg.web.app import close_app, create_app

workspace, registry, websites, siren, query = sys.argv[1:]
graph = Enseigne(workspace, jobs=1)
graph.build(registry=registry, websites=websites)
found = {"rows": graph.query(query), "table": graph.snapshot.table("facts").filter(kind="payment").collect().height}
found["declared"] = graph.query("SELECT * { schema:paymentAccepted a owl:DatatypeProperty ; rdfs:label ?label }")
graph.correct(siren, "add", "moyen de paiement", "Par VIREMENT", author="Ana")
graph.correct(siren, "reject", "payment", "cheque", author="Ana")
graph.apply()
found["explained"] = {fact["value"]: fact["basis"] for fact in graph.explain(siren)["facts"] if fact["kind"] == "payment"}
found["valid"] = graph.validate().conforms
app = create_app(graph.workspace)
for language in ("en", "fr"):
    headers = {"Accept": "text/html", "Accept-Language": language}
    found[language] = app.test_client().get(f"/doc/company/{siren}", headers=headers).text
close_app(app)
print(json.dumps(found))
"""


@pytest.fixture(scope="module")
def extended(tmp_path_factory, pytestconfig):
    """A copy of the source with the page's file and line, a site that shows the fact, and the page's query."""
    source, town = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("town")
    for folder in ("kg", "extractors", "ontologies", "shapes", "sparql"):
        shutil.copytree(pytestconfig.rootpath / folder, source / folder)
    page = (
        (pytestconfig.rootpath / "docs" / "contributing.md")
        .read_text(encoding="utf-8")
        .partition("## Adding a source")[0]
    )
    module, change, query = re.findall(r"```(?:python|diff|sparql)\n(.*?)```", page, re.DOTALL)
    (source / "extractors/fields/payments.py").write_text(module, encoding="utf-8")
    context, added = (line[1:] for line in change.splitlines(keepends=True))
    edit(source / "extractors/fields/registry.py", context, context + added)
    files = inputs(town, [ROOFER])
    edit(town / ROOFER.domain / "index.html", "</main>", f"{MARKUP}</main>")
    return SimpleNamespace(source=source, town=town, site=town / ROOFER.domain, query=query, **files)


def test_extract_prints_the_new_kind(extended, cli):
    printed = json.loads(cli("extract", extended.site, cwd=extended.source).stdout)
    assert {found["value"] for found in printed["payments"]} == {"carte bancaire", "chèque", "espèces"}
    assert "schema:paymentAccepted" in cli("extract", extended.site, "--format", "turtle", cwd=extended.source).stdout


def test_the_new_kind_is_built_queried_corrected_explained_and_shown(extended):
    graph, files = Enseigne(extended.town / "workspace"), {"registry": extended.registry, "websites": extended.websites}
    graph.build(**files)  # before the kind exists
    given = graph.root, *files.values(), ROOFER.siren
    command = [sys.executable, "-c", USE, *map(str, given), extended.query]
    found = json.loads(subprocess.check_output(command, cwd=extended.source).splitlines()[-1])
    assert {"siren": ROOFER.siren, "means": "chèque", "quote": SENTENCE} in found["rows"]
    assert len(found["rows"]) == found["table"] == 3
    assert {row["label"] for row in found["declared"]} == {"Means of payment", "Moyen de paiement"}
    assert found["explained"] == {"carte bancaire": "observed", "espèces": "observed", "virement": "corrected"}
    assert found["valid"]
    assert [text for text in ("Means of payment", "virement", SENTENCE) if text not in found["en"]] == []
    assert "Moyen de paiement" in found["fr"]

    (graph.workspace.decisions / "corrections.csv").unlink()
    graph.build(**files)  # and once it is gone again
    assert not graph.query("ASK { { ?firm schema:paymentAccepted ?means } UNION { schema:paymentAccepted ?p ?o } }")


def test_a_change_to_any_kinds_file_makes_the_readings_stale():
    readers = {read for kind in FIELD_KINDS for read in kind.properties.values()}
    assert {Path(inspect.getfile(read)) for read in readers} <= set(rule_files(SiteReader.__module__))


def test_no_two_kinds_share_a_property():
    assert [kind_of(expand(kind.predicate)) for kind in KINDS.values()] == list(KINDS)
