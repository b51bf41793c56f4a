import pyshacl
import pytest
import rdflib
from pyoxigraph import Store

from kg.core.files import data_folder
from kg.graph.snapshots import current_snapshot
from kg.graph.store import document
from kg.graph.triples.places import place_triples
from kg.graph.triples.render import renderer_of
from kg.graph.validation import validate_store
from ontologies.namespaces import PREFIXES

DAMAGE = {
    "exactly one SIREN": 'INSERT { ?f ens:siren "12" } WHERE { ?f ens:siren "000900019" }',
    "E.164": 'INSERT { ?f schema:telephone "05 36" } WHERE { ?f ens:siren "000900019" }',
    "masking marker": 'INSERT { ?f rov:legalName "[ND]" } WHERE { ?f ens:siren ?s; ens:restricted true }',
    "known concepts": 'INSERT { ?f ens:activity naf:00.00Z } WHERE { ?f ens:siren "000900019" }',
    "exactly one firm": "INSERT DATA { <urn:orphan> a org:Site }",
    "five digits": 'DELETE { ?a locn:postCode ?p } INSERT { ?a locn:postCode "1400" } WHERE { ?a locn:postCode ?p }',
    "WGS 84": 'DELETE { ?g geo:asWKT ?p } INSERT { ?g geo:asWKT "POINT(433500.0 6390100.0)"^^geo:wktLiteral } WHERE { ?g geo:asWKT ?p }',
    "between 0 and 1": "DELETE { ?e ens:confidence ?c } INSERT { ?e ens:confidence 1.5 } WHERE { ?e ens:confidence ?c }",
    "known basis": "DELETE WHERE { ?e ens:basis ?basis }",
    "one xsd:date": 'INSERT { ?f ens:websiteStaleSince "May" } WHERE { ?f ens:siren "000900019" }',
    "has no street": 'INSERT { ?a locn:thoroughfare "rue" } WHERE { ?s ens:restricted true; org:siteAddress ?a }',
    "official code": "DELETE WHERE { ?p a ens:EPCI; skos:notation ?c }; INSERT DATA { <urn:p> a ens:EPCI }",
}


@pytest.mark.parametrize("message", DAMAGE)
def test_each_kind_of_damage_is_reported_in_words(demo_workspace, tmp_path, message):
    Store.read_only(str(current_snapshot(demo_workspace).store_path())).backup(tmp_path / "store")
    store = Store(tmp_path / "store")
    store.update(DAMAGE[message], prefixes=PREFIXES)
    store.flush()
    del store
    report = validate_store(tmp_path / "store")
    assert not report.conforms
    assert message in str(report)


def test_the_demo_is_valid_for_a_second_shacl_engine_too(demo_workspace, cli):
    assert "no violation" in cli("validate", "-w", demo_workspace.root).stdout
    renderer = renderer_of(current_snapshot(demo_workspace))
    lines = document(renderer.firms(renderer.sirens())) + document(place_triples(renderer.tables, renderer.base))
    data = rdflib.Graph().parse(data=lines, format="nt")
    for concept in renderer.vocabulary.concepts:
        data.add((rdflib.URIRef(concept), rdflib.RDF.type, rdflib.SKOS.Concept))
    conforms, _, text = pyshacl.validate(data, shacl_graph=str(data_folder("shapes") / "graph.ttl"))
    assert conforms, text
