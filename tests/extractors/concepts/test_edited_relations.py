"""An ontologist changes how sites are read by editing the relations between trades in an export."""

from extractors.concepts.reader import ConceptReader
from kg.vocabularies.current import vocabulary_for
from kg.vocabularies.editing.round_trip import apply_edit, export_scheme, read_edit
from ontologies.loading import layers
from ontologies.namespaces import expand
from ontologies.rdf.reading import read_statements
from ontologies.rdf.statements import LABEL
from tests.support.concepts import codes, html, read
from tests.support.vocab import fresh, turtle_file, written

LEXICON = """naf:43.22A skos:altLabel "plombier"@fr . naf:43.21A skos:altLabel "électricien"@fr .
naf:46.90Z skos:altLabel "grossiste"@fr . naf:56.10A skos:altLabel "restaurant"@fr ."""
MARKED_UP = '<script type="application/ld+json">{"@type": "Electrician"}</script>' + html(
    "Maison Roux", "<h2>Plombier</h2>", "<h2>Électricien</h2>"
)
WHOLESALER = html("Nuagerie, grossiste", "<h1>Grossiste</h1>", "<h2>Restaurant</h2>")


def test_a_relation_removed_or_added_in_an_export_changes_a_reading(tmp_path, monkeypatch):
    monkeypatch.setattr(layers, "LEXICON", turtle_file(tmp_path / "lexicon" / "few.ttl", LEXICON).parent)
    (workspace, settings), export = fresh(tmp_path), tmp_path / "naf.ttl"

    def main_activities():
        reader = ConceptReader(vocabulary_for(workspace, settings))
        return [codes(read(page, reader))[0] for page in (MARKED_UP, WHOLESALER)]

    assert main_activities() == ["43.21A", "46.39B"]
    export_scheme("naf", settings, workspace, export)
    labelled = {subject for subject, predicate, _ in read_statements(export) if predicate == LABEL}
    assert labelled >= set(map(expand, ("ens:carriesGoodsOf", "ens:Maker", "ens:BusinessType", "ens:TradeFamily")))

    text = export.read_text(encoding="utf-8").replace("ens:schemaType schema:Electrician ;", "")
    edit = read_edit(written(export, f"{text}\nnaf:46.38B ens:carriesGoodsOf naf:56.10A ."), workspace, settings)
    assert (len(edit.added), len(edit.removed)) == (1, 1)
    apply_edit(edit, workspace, settings, "ontologist")
    assert main_activities() == ["43.22A", "46.38B"]
