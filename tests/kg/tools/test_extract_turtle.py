"""What `extract --format turtle` prints is what the store loads."""

import pytest
from pyoxigraph import RdfFormat, Store, parse

from extractors import reading_triples
from kg import Enseigne
from kg.tools.extract_turtle import TurtleWriter
from ontologies.errors import InputError
from ontologies.namespaces import expand
from tests.support.build import CARPENTER, ROOFER, edit, inputs, triples

BASE = "https://data.example/graph/"
MOBILE, MAILBOX = "+33639981122", "nadia.vasseur@courrier.example"
MARKUP = (
    f"<p>Nadia Vasseur, secrétaire : 06 39 98 11 22, {MAILBOX}</p>"
    "<p>M. Karim Belhadj dirige nos chantiers, ouverts du lundi au mardi de 7h à 11h.</p>"
    "<h2>Notre dépôt</h2><p>4 rue des Tanneurs, 33210 Langon</p><h2>Notre bureau</h2><p>9 rue Oberkampf, 75011 Paris</p>"
)


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    town = tmp_path_factory.mktemp("town")
    files = inputs(town, [ROOFER, CARPENTER])
    edit(town / ROOFER.domain / "contact.html", "</main>", f"{MARKUP}</main>")
    graph = Enseigne(town / "workspace")
    graph.build(**files, base_uri=BASE)
    return graph


def site(graph, firm=ROOFER):
    return graph.root.parent / firm.domain


def parsed(turtle):
    """In the form that a store gives them back, which rewrites 0.90 as 0.9."""
    store = Store()
    store.extend(parse(turtle, RdfFormat.TURTLE))
    return set(map(str, store))


def about(lines, predicate):
    return {line for line in lines if f"<{expand(predicate)}>" in line.split()[1]}


@pytest.mark.parametrize("personal", [False, True])
def test_the_triples_that_extract_prints_are_in_the_store(graph, cli, personal):
    options = ["--format", "turtle", "-w", graph.root, "--siren", ROOFER.siren, *["--publish-personal"] * personal]
    turtle = cli("extract", site(graph), *options).stdout
    printed, stored = parsed(turtle), triples(graph.snapshot, personal)
    assert printed - stored == set()
    left_out = {line.split()[0] for line in about(stored - printed, "ens:about") if ROOFER.siren in line}
    properties = {line.split()[2] for line in about(stored, "ens:property") if line.split()[0] in left_out}
    assert properties == {f"<{expand('schema:url')}>"}  # that the site is the firm's, which is no finding on it
    assert all(about(printed, name) for name in ("ens:establishment", "ens:recodedFrom", "locn:thoroughfare"))
    assert "Oberkampf" in turtle
    assert [text in turtle for text in (MOBILE, MAILBOX, "Belhadj")] == [personal] * 3


def test_with_no_firm_the_subject_is_minted_and_people_are_still_private(graph):
    (extraction,) = graph.extract(site(graph))
    turtle = TurtleWriter(None, graph.settings).turtle(extraction)
    printed = parsed(turtle)
    (owner,) = (line.split()[0] for line in printed if line.endswith(f"<{expand('schema:Organization')}>"))
    assert f'{owner} <{expand("ens:siren")}> "{ROOFER.siren}"' in printed
    assert "/id/owner/" in owner
    assert about(printed, "schema:telephone")
    assert [text for text in (MOBILE, MAILBOX, "Vasseur", "Belhadj") if text in turtle] == []


def test_reading_triples_states_a_firms_facts_as_the_store_does(graph):
    (extraction,) = graph.extract(site(graph))
    firm = f"{BASE}id/company/{ROOFER.siren}"
    lines = parsed("\n".join(reading_triples(extraction.reading, owner=firm, base=BASE)))
    stated = {line for line in lines - about(lines, "schema:address") if line.startswith(f"<{firm}>")}
    assert about(stated, "ens:activity")
    assert stated <= triples(graph.snapshot)


def test_a_siren_needs_a_graph_that_holds_it(graph):
    with pytest.raises(InputError, match="give its workspace"):
        TurtleWriter(None, graph.settings, siren=ROOFER.siren)
    with pytest.raises(InputError, match="999999998 is not in the graph"):
        TurtleWriter(graph.workspace, graph.settings, siren="999 999 998")
