"""What an ontologist brings in reaches the published graph, with no new crawl."""

import json

from kg.core.settings import load_settings
from kg.pipeline.run import republish
from kg.vocabularies.editing.round_trip import apply_edit, read_edit
from kg.vocabularies.official.importing import import_vocabularies
from tests.support.vocab import EX, both_editions, turtle_file

CARPENTER = "000900019"
SCHEME = """
ex:zinc a skos:Concept ; skos:prefLabel "zinc"@fr ; skos:broader ex:metal . ex:metal a skos:Concept .
ex:RoofingCarpenter a owl:Class ; rdfs:label "charpentier qui couvre"@fr ; owl:equivalentClass [ owl:intersectionOf (
  [ owl:onProperty ens:declaredWithin ; owl:hasValue naf:43.91A ]
  [ owl:onProperty ens:observedWithin ; owl:hasValue naf:43.91B ] ) ] .
"""


def test_a_scheme_a_defined_class_and_the_other_edition_all_find_the_firm(demo_copy, tmp_path, cli):
    settings = load_settings()
    import_vocabularies(settings, both_editions(tmp_path / "files"), demo_copy)
    edit = read_edit(turtle_file(tmp_path / "materials.ttl", SCHEME), demo_copy, settings)
    apply_edit(edit, demo_copy, settings, "ontologist")
    republish(demo_copy, settings)
    query = f"""SELECT ?siren {{
        ?firm ens:siren ?siren ; ens:topic <{EX}zinc>, <{EX}RoofingCarpenter> ; ens:observedWithin <{EX}metal>, naf2025:43.41H
    }}"""
    assert CARPENTER in cli("query", query, "--format", "csv", "-w", demo_copy.root).stdout
    hits = cli("search", "43.41H", "--format", "jsonl", "-w", demo_copy.root).stdout.splitlines()
    assert CARPENTER in [json.loads(hit)["siren"] for hit in hits]
