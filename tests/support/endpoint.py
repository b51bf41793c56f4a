"""Small snapshots loaded from Turtle, and applications that serve them."""

import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

from pyoxigraph import RdfFormat, Store

from kg.core.settings import load_settings
from kg.graph.snapshots import new_snapshot, point_to
from kg.graph.statistics import write_statistics
from kg.graph.tables import SCHEMAS, empty
from kg.pipeline.opening import open_workspace
from kg.search.indexing import write_index
from kg.web.app import close_app, create_app
from ontologies.namespaces import PREFIXES
from ontologies.vocabulary import Vocabulary

BASE = "http://localhost:8000/"
FIRM = "id/company/000900001"
GRAPH = """
<id/company/000900001> a rov:RegisteredOrganization ; rdfs:label "Toitures <b>Lacoste</b>" ; ens:siren "000900001" ;
    ens:activity naf:43.91B ; org:hasSite <id/establishment/00090000100011> ; schema:url <javascript:alert(1)> .
<id/company/000900002> a rov:RegisteredOrganization ; rdfs:label "Service après-vente Garonne" ; ens:siren "000900002" .
<id/establishment/00090000100011> a org:Site ; rdfs:label "Atelier" ; org:siteOf <id/company/000900001> ;
    org:siteAddress <id/address/a1> .
<id/address/a1> a locn:Address ; ens:commune <id/commune/33343> ; geo:hasGeometry <id/address/a1#point> .
<id/address/a1#point> geo:asWKT "POINT(-0.35 44.56)"^^geo:wktLiteral .
<id/commune/33343> a ens:Commune ; rdfs:label "Pujols-sur-Ciron" ; skos:notation "33343" .
naf:43.91B a skos:Concept ; skos:prefLabel "Couverture"@fr ; skos:notation "43.91B" .
<https://w3id.org/enseigne/def> a owl:Ontology ; rdfs:label "Enseigne" .
ens:siren a owl:DatatypeProperty ; rdfs:label "SIREN" .
"""
PERSONAL = '<id/manager/m1> a ens:Manager ; rdfs:label "Odile Lacoste" .'
RUNAWAY = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l . ?m ?o ?p . ?q ?r ?s . ?t ?u ?v }"


def load(store, trig, base=BASE):
    header = "".join(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in PREFIXES.items())
    store.load(header + trig, RdfFormat.TRIG, base_iri=base)
    return store


def write_empty_index(snapshot):
    snapshot.tables.folder.mkdir()
    for name in SCHEMAS:
        snapshot.tables.write(name, empty(name))
    Vocabulary({}, [], {}, [], "none").save(snapshot.vocabulary_path)
    write_index(snapshot, None, empty("firms")["siren"])


def publish_graph(folder, trig=GRAPH, *, base=BASE, personal=PERSONAL):
    workspace = open_workspace(folder, create=True)
    snapshot = new_snapshot(workspace)
    for name, text in {"store": trig, "store-personal": trig + personal}.items():
        store = load(Store(snapshot.folder / name), text, base)
        store.flush()
        write_statistics(store, snapshot.folder)
        del store
    write_empty_index(snapshot)
    sources = [{"name": "SIRENE", "licence": "Licence Ouverte 2.0", "url": "https://sirene.example/"}]
    snapshot.seal({"base_uri": base, "built": "2026-01-05T10:00:00+00:00", "counts": {}, "sources": sources})
    point_to(workspace, snapshot)
    return workspace


@contextmanager
def application(workspace, **settings):
    app = create_app(workspace, load_settings(workspace.root, **settings), bound_to_host=True)
    try:
        yield app
    finally:
        close_app(app)


@contextmanager
def serving(workspace, *options, launcher=(), **environment):
    """Runs `enseigne serve`; yields its `url`, its `process` and `log()`."""
    command = [*launcher, sys.executable, "-m", "kg", "serve", "-w", workspace.root, "--offline", *options]
    with tempfile.TemporaryDirectory() as folder, (path := Path(folder, "log")).open("wb") as errors:
        process = subprocess.Popen(command, stderr=errors, env=os.environ | environment)

        def log():
            return path.read_text(encoding="utf-8")

        try:
            while not (started := re.search(r"Serving on (\S+) ", log())):
                assert process.poll() is None, log()
                time.sleep(0.05)
            yield SimpleNamespace(url=started[1], process=process, log=log)
        finally:
            process.terminate()
            process.wait()
