"""What the server says of itself: the service description, VoID and DCAT."""

import re
from typing import Any

from pyoxigraph import Literal, NamedNode, RdfFormat, Triple
from werkzeug.urls import iri_to_uri

from kg.sparql.formats import GRAPHS
from kg.web import context
from kg.web.context import site_root
from kg.web.resources import Resource
from ontologies.namespaces import PREFIXES, expand

DUMP_PATH = "dumps/graph.nt.gz"
MEDIA_TYPES = "https://www.iana.org/assignments/media-types/"
RESULT_FORMATS = [
    *(f"http://www.w3.org/ns/formats/SPARQL_Results_{name}" for name in ("JSON", "XML", "CSV", "TSV")),
    *(f"http://www.w3.org/ns/formats/{name}" for name in ("Turtle", "N-Triples", "JSON-LD", "RDF_XML")),
]
VOCABULARIES = ("ens", "rov", "org", "locn", "schema", "geo", "skos", "prov", "oa")
CLASSES = {"firms": "rov:RegisteredOrganization", "establishments": "org:Site"}
LICENCES = {
    r"licence ouverte|etalab": "https://www.etalab.gouv.fr/licence-ouverte-open-licence/",
    r"odbl": "https://opendatacommons.org/licenses/odbl/1-0/",
    r"cc0": "https://creativecommons.org/publicdomain/zero/1.0/",
}


class Description(list[Triple]):
    def say(self, subject: str, *statements: tuple[str, Any]) -> None:
        """A string is an IRI, prefixed or not; None is left unsaid."""
        for name, value in statements:
            if isinstance(value, str):
                value = NamedNode(expand(value) if value.partition(":")[0] in PREFIXES else iri_to_uri(value))
            if value is not None:
                self.append(Triple(NamedNode(subject), NamedNode(expand(name)), value))


def dataset_iri() -> str:
    return f"{context.snapshot().base_uri}.well-known/void#dataset"


def service_description() -> Resource:
    endpoint, said = f"{site_root()}sparql", Description()
    embedded = not context.settings().store_url
    said.say(
        endpoint,
        ("rdf:type", "sd:Service"),
        ("rdfs:label", Literal("SPARQL")),
        ("sd:endpoint", endpoint),
        ("sd:supportedLanguage", "sd:SPARQL11Query"),
        *(("sd:resultFormat", name) for name in RESULT_FORMATS),
        ("sd:extensionFunction", "geof:distance" if embedded else None),
        ("sd:propertyFeature", "ens:search"),
        ("sd:feature", "sd:BasicFederatedQuery" if context.source().services else None),
        ("sd:defaultDataset", f"{endpoint}#dataset"),
    )
    said.say(f"{endpoint}#dataset", ("rdf:type", "sd:Dataset"), ("sd:defaultGraph", dataset_iri()))
    said.say(dataset_iri(), ("rdf:type", "sd:Graph"), ("rdfs:seeAlso", f"{site_root()}.well-known/void"))
    return Resource(endpoint, said)


def dataset_description() -> Resource:
    manifest, base, root = context.snapshot().manifest, context.snapshot().base_uri, site_root()
    dataset, counts, said = dataset_iri(), manifest["counts"], Description()
    part = dataset.removesuffix("dataset")
    licences = [("dct:license", iri) for iri in sorted({*map(_licence_iri, manifest["sources"])} - {""})]
    said.say(
        dataset,
        ("rdf:type", "void:Dataset"),
        ("rdf:type", "dcat:Dataset"),
        ("rdfs:label", Literal("Enseigne")),
        ("dct:title", Literal("Enseigne")),
        ("dct:description", Literal("Entreprises françaises, d’après SIRENE et leurs propres sites.", language="fr")),
        ("dct:description", Literal("French businesses, from SIRENE and their own websites.", language="en")),
        ("dct:modified", Literal(manifest["built"], datatype=NamedNode(expand("xsd:dateTime")))),
        ("dcat:version", Literal(context.snapshot().id)),
        ("dcat:landingPage", root),
        *licences,
        ("void:sparqlEndpoint", f"{root}sparql"),
        ("void:dataDump", root + DUMP_PATH),
        ("void:uriSpace", Literal(f"{base}id/")),
        ("void:triples", Literal(counts["triples"]) if "triples" in counts else None),
        *(("void:vocabulary", PREFIXES[prefix]) for prefix in VOCABULARIES),
        *(("void:feature", name) for name in RESULT_FORMATS[-len(GRAPHS) :]),
        *(("void:exampleResource", row["firm"]) for row in context.select("first-firm")),
        ("dcat:distribution", f"{part}dump"),
    )
    said.say(
        f"{part}dump",
        ("rdf:type", "dcat:Distribution"),
        ("dcat:downloadURL", root + DUMP_PATH),
        ("dcat:accessURL", root + DUMP_PATH),
        ("dcat:mediaType", MEDIA_TYPES + RdfFormat.N_TRIPLES.media_type),
        ("dcat:compressFormat", MEDIA_TYPES + "application/gzip"),
        *licences,
    )
    said.say(
        f"{part}service",
        ("rdf:type", "dcat:DataService"),
        ("dcat:endpointURL", f"{root}sparql"),
        ("dcat:servesDataset", dataset),
    )
    for name in sorted(CLASSES.keys() & counts.keys()):
        said.say(dataset, ("void:classPartition", part + name))
        said.say(part + name, ("void:class", CLASSES[name]), ("void:entities", Literal(counts[name])))
    for number, source in enumerate(manifest["sources"], 1):
        said.say(dataset, ("dct:source", node := f"{part}source-{number}"))
        said.say(
            node,
            ("rdfs:label", Literal(source["name"])),
            ("dcat:landingPage", source.get("url") or None),
            ("dct:rights", Literal(source["licence"])),
            ("dct:license", _licence_iri(source) or None),
        )
    if contact := context.settings().removal_contact:
        said.say(dataset, ("dcat:contactPoint", f"{part}removals"))
        said.say(f"{part}removals", ("rdf:type", "schema:ContactPoint"), *_contact(contact))
    return Resource(dataset, said)


def _licence_iri(source: dict[str, str]) -> str:
    return next((iri for name, iri in LICENCES.items() if re.search(name, source["licence"], re.IGNORECASE)), "")


def _contact(contact: str) -> list[tuple[str, Any]]:
    address = re.search(r"[\w.+-]+@[\w.-]+\w", contact)
    return [
        ("rdfs:label", Literal(contact)),
        ("schema:contactType", Literal("Removal requests", language="en")),
        ("schema:email", Literal(address[0]) if address else None),
    ]
