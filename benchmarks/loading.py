"""Registry rows to triples beside morph-kgc, and registry file to loaded store beside bare Oxigraph.

python -m benchmarks.loading [--firms 100000] [--morph PYTHON]

PYTHON is the interpreter of another environment with morph-kgc, which pins an old pyoxigraph. Its mapping makes the
triples that follow from a row alone; ours also cleans the rows, projects their points and adds concepts' ancestors.
"""

import argparse
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path

from pyoxigraph import RdfFormat, Store

from benchmarks import generator
from kg import Enseigne
from kg.core.settings import load_settings
from kg.graph.export import dump
from kg.graph.store import write_lines
from kg.graph.tables import SCHEMAS, Tables, empty
from kg.graph.triples.render import TripleRenderer, batches
from kg.sources.registry import Selection, load_registry
from ontologies.namespaces import PREFIXES, expand
from ontologies.places import places
from ontologies.vocabulary import load_vocabulary

BASE = "http://localhost:8000/"
FIRM, SITE, ADDRESS = (f"{BASE}id/{path}" for path in ("company/{siren}", "establishment/{siret}", "address/{siret}"))
STREET = "{numeroVoieEtablissement} {libelleVoieEtablissement}"
TOWN = "{codePostalEtablissement} {libelleCommuneEtablissement}"
POINT = "POINT({coordonneeLambertAbscisseEtablissement} {coordonneeLambertOrdonneeEtablissement})"
MAPPING = {
    FIRM: {
        "rdf:type": expand("rov:RegisteredOrganization"),
        "rdfs:label": "{denominationUniteLegale}",
        "rov:legalName": "{denominationUniteLegale}",
        "ens:siren": "{siren}",
        "rov:orgType": PREFIXES["cj"] + "{categorieJuridiqueUniteLegale}",
        "rov:orgStatus": expand("ens:Active"),
        "ens:staffBand": "{trancheEffectifsUniteLegale}",
        "schema:foundingDate": "{dateCreationUniteLegale}",
        "rov:orgActivity": PREFIXES["naf"] + "{activitePrincipaleUniteLegale}",
        "ens:declaredWithin": PREFIXES["naf"] + "{activitePrincipaleUniteLegale}",
        "rdfs:seeAlso": "https://annuaire-entreprises.data.gouv.fr/entreprise/{siren}",
        "org:hasSite": SITE,
    },
    SITE: {
        "rdf:type": expand("org:Site"),
        "rdfs:label": "{denominationUniteLegale}, {libelleCommuneEtablissement}",
        "ens:siret": "{siret}",
        "org:siteOf": FIRM,
        "ens:headOffice": "{etablissementSiege}",
        "ens:status": expand("ens:Active"),
        "ens:declaredActivity": PREFIXES["naf"] + "{activitePrincipaleEtablissement}",
        "org:siteAddress": ADDRESS,
    },
    ADDRESS: {
        "rdf:type": expand("locn:Address"),
        "locn:fullAddress": f"{STREET}, {TOWN}",
        "locn:locatorDesignator": "{numeroVoieEtablissement}",
        "locn:thoroughfare": "{libelleVoieEtablissement}",
        "locn:postCode": "{codePostalEtablissement}",
        "locn:postName": "{libelleCommuneEtablissement}",
        "ens:commune": BASE + "id/commune/{codeCommuneEtablissement}",
        "ens:precision": "registry",
        "geo:hasGeometry": ADDRESS + "#point",
    },
    ADDRESS + "#point": {"geo:asWKT": POINT},
}
MORPH = """
import sys, time, morph_kgc
start = time.perf_counter()
lines = morph_kgc.materialize_set(f"[CONFIGURATION]\\nlogging_level=ERROR\\n[Source]\\nmappings={sys.argv[1]}")
with open(sys.argv[2], "w", encoding="utf-8") as output:
    output.writelines(line + " .\\n" for line in lines)
print(time.perf_counter() - start, len(lines))
"""


def rml(registry: Path) -> str:
    def term(template: str) -> str:
        is_iri = template.startswith("http")
        if "{" not in template:
            return f"rml:constant <{template}>" if is_iri else f'rml:constant "{template}"'
        return f'rml:template "{template}"; rml:termType rml:{"IRI" if is_iri else "Literal"}'

    maps = [
        f'<urn:map:{number}> a rml:TriplesMap; rml:logicalSource [ rml:source "{registry.as_posix()}"; '
        f'rml:referenceFormulation rml:CSV ]; rml:subjectMap [ rml:template "{subject}" ]; rml:predicateObjectMap '
        + ", ".join(
            f"[ rml:predicate <{expand(name)}>; rml:objectMap [ {term(value)} ] ]" for name, value in rules.items()
        )
        + " ."
        for number, (subject, rules) in enumerate(MAPPING.items())
    ]
    return "\n".join(["@prefix rml: <http://w3id.org/rml/> .", *maps])


def rows_to_triples(registry_file: Path, folder: Path, morph: str | None) -> None:
    vocabulary, tables, triples = load_vocabulary(), Tables(folder / "tables"), 0
    places()
    import_module("pyproj")  # imports are left out on both sides
    start = time.perf_counter()
    registry = load_registry([registry_file], Selection(), folder / "registry", load_settings(offline=True))
    for name in SCHEMAS:
        tables.write(name, getattr(registry, name, empty(name)))
    renderer = TripleRenderer(tables, vocabulary, BASE)
    jobs = load_settings().jobs
    with (folder / "ours.nt").open("wb") as output, ThreadPoolExecutor(jobs) as threads:  # as a build does
        for lines in threads.map(renderer.firms, batches(renderer.sirens())):
            write_lines(lines, output)
            triples += len(lines)
    ours, rows = time.perf_counter() - start, registry.summary.total("read")
    print(f"Rows to triples, {rows:,} rows\n  Enseigne   {rows / ours:9,.0f} rows/s, {triples:,} triples")
    if morph:
        (mapping := folder / "mapping.ttl").write_text(rml(registry_file), encoding="utf-8")
        said = subprocess.check_output([morph, "-c", MORPH, mapping, folder / "theirs.nt"], text=True).split()
        theirs = float(said[-2])
        print(f"  morph-kgc  {rows / theirs:9,.0f} rows/s, {int(said[-1]):,} triples; ratio {theirs / ours:.1f}")


def file_to_store(registry_file: Path, folder: Path) -> None:
    snapshot = Enseigne(folder / "workspace", offline=True).build(registry=registry_file)
    seconds = dict(snapshot.manifest["seconds"])
    apart = {stage: seconds.pop(stage) for stage in ("index", "validation")}
    with (folder / "same.nt").open("wb") as output:
        output.writelines(dump(snapshot))
    start = time.perf_counter()
    store = Store(folder / "bare")
    store.bulk_load(path=folder / "same.nt", format=RdfFormat.N_TRIPLES)
    bare, ours = time.perf_counter() - start, sum(seconds.values())
    print(f"File to store, {snapshot.manifest['counts']['triples']:,} triples")
    print(f"  Enseigne   {ours:6.1f} s {seconds}; apart: {apart}\n  Oxigraph   {bare:6.1f} s; ratio {ours / bare:.2f}")


def run(firms: int, morph: str | None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        registry_file = generator.write_registry(folder / "registry.csv", generator.firms(firms))
        rows_to_triples(registry_file, folder, morph)
        file_to_store(registry_file, folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--firms", type=int, default=100_000)
    parser.add_argument("--morph")
    arguments = parser.parse_args()
    run(arguments.firms, arguments.morph)
