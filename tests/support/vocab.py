"""Small invented editions of the publishers' files, and helpers for RDF."""

import io
import zipfile

import rdflib
import xlsxwriter
from rdflib.compare import to_isomorphic

from kg.core.settings import load_settings
from kg.pipeline.opening import open_workspace
from ontologies.codes.schemes import concept_iri
from ontologies.namespaces import PREFIXES

EX = "http://ontologist.example/"
ROOFING, FRAMING = concept_iri("naf", "43.91B"), concept_iri("naf", "43.91A")
OTHER_ANIMALS = concept_iri("naf", "01.49Z")

NAF = "Code;Libellé\n43.91;Toits\n43.91A;Charpentes\n43.91B;Couvertures\n01.49Z;Autres bêtes\n"
NAF2025 = """"NACE\nRev.2.1","NAF 2025\nsous-classes",Intitulés
F,,CONSTRUCTION
43.41,43.41H,Toitures
01.48,01.48G,Élevage d'abeilles
01.48,01.48H,"Élevage de chiens et de chats, à l'exception des abeilles"
01.47,01.47Y,Élevage de volailles
"""
ROME = {
    "unix_referentiel_code_rome_v462_utf8.csv": "code_rome,libelle_rome\nF1619,Couvreur / Couvreuse\n",
    "unix_referentiel_appellation_v462_utf8.csv": "code_ogr,libelle_appellation_long,code_rome\n"
    "1,Poseur / Poseuse de bardeaux,F1619\n",
    "unix_arborescence_secteur_naf_v462_utf8.csv": "code_secteur_naf,code_rome\n43,F1619\n0,F1619\n",
}


def fresh(folder):
    """A workspace, and settings with a cache of their own."""
    return open_workspace(folder / "workspace", create=True), load_settings(cache_dir=folder / "cache")


def written(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def turtle_file(path, body):
    return written(path, "".join(f"@prefix {k}: <{v}> .\n" for k, v in {**PREFIXES, "ex": EX}.items()) + body)


def workbook(**sheets):
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return content.getvalue()


def correspondence():
    return workbook(
        Lisez_moi=[["Table", "inventée"]],
        Table=[
            ["NAF rév. 2 vers NAF 2025"],
            ["Type", "NAFold-intitulé", "NAFold-code\n(sous-classe)", "NAFnew-code\n(sous-classe)", "NAFnew-intitulé"],
            ["Unique", "Couvertures", "43.91B", "43.41H", "Toitures"],
            ["Multiple", "Autres bêtes", "01.49Z", "01.47Y", "Volailles"],
            ["Multiple", "", "", "01.48G", "Abeilles"],
            ["Multiple", "Autres bêtes", "0149Z", "0148H", "Chiens"],
            ["", "", "Source : aucune"],
        ],
    )


def rome_zip():
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, text in ROME.items():
            archive.writestr(name, text)
    return content.getvalue()


def both_editions(folder):
    written(folder / "NAF2025.csv", NAF2025)
    (folder / "Correspondances.xlsx").write_bytes(correspondence())
    return folder


def kinds(vocabulary, concept):
    return {term.text: term.kind for term in vocabulary.terms_of(concept)}


def graph(path):
    return rdflib.Graph().parse(path, format="turtle" if path.suffix == ".ttl" else "xml")


def parts(ontology):
    """The plain triples, and a digest of those with blank nodes: comparing whole graphs is slow."""
    axioms = rdflib.Graph()
    axioms += (triple for triple in ontology if any(isinstance(node, rdflib.BNode) for node in triple))
    return set(ontology) - set(axioms), to_isomorphic(axioms).graph_digest()
