import re
import shutil
from pathlib import Path

import pytest

from kg.vocabularies.decisions import DecisionStore
from kg.vocabularies.editing import checks
from kg.vocabularies.official.importing import import_vocabularies
from ontologies.codes.schemes import concept_iri
from ontologies.editing.decisions import Decision
from ontologies.loading import layers
from ontologies.vocabulary import load_vocabulary
from tests.support.vocab import EX, NAF, fresh, turtle_file, written

UNDER = "skos:broader naf:43.91B"
needs_java = pytest.mark.skipif(not shutil.which("java"), reason="needs Java")


@pytest.fixture
def check(tmp_path, monkeypatch):
    monkeypatch.setattr(layers, "LEXICON", tmp_path / "none")
    workspace, settings = fresh(tmp_path)
    import_vocabularies(settings, written(tmp_path / "naf.csv", NAF))

    def run(body, java=False, decisions=(), **overrides):
        if not java:
            monkeypatch.setenv("PATH", "")
        DecisionStore(workspace).record(decisions)
        files = [turtle_file(tmp_path / "mine.ttl", body)] if body else []
        report = checks.check_vocabularies(settings.model_copy(update=overrides), workspace, files)
        assert report.reasoned == java
        return report.problems

    return run


def test_what_is_shipped_fits_the_shapes():
    assert checks.shape_problems(load_vocabulary()) == []


@pytest.mark.parametrize(
    ("body", "kind", "words"),
    [
        ("ex:a skos:broader ex:b . ex:b skos:broader ex:a .", "cycle", "own ancestor"),
        (f"ex:a {UNDER} . naf:43.91B rdfs:subClassOf ex:a .", "cycle", "naf:43.91B"),
        ("ex:a skos:broader ex:typo .", "orphan", "typo, which does not exist"),
        ("ex:a a skos:Concept .", "orphan", "no parent"),
        ('ex:a skos:altLabel "x"@fr .', "orphan", "not a concept"),
        (f'ex:a {UNDER} ; skos:prefLabel "x"@fr, "y"@fr .', "clash", "two preferred"),
        (f'ex:a {UNDER} ; skos:prefLabel "x"@fr ; skos:altLabel "X"@fr .', "clash", "prefLabel and skos:altLabel"),
        ('naf:43.91B skos:altLabel "x"@fr ; ens:excludingLabel "x"@fr .', "clash", "excludingLabel"),
        (f"ex:a {UNDER} ; skos:related naf:43.91B .", "clash", "related to and under"),
        (f'ex:a {UNDER} ; skos:prefLabel "É"@fr . ex:b {UNDER} ; skos:prefLabel "e"@fr .', "duplicate", "preferred"),
        ('naf:43.91B skos:altLabel "charpentes"@fr .', "duplicate", "naf:43.91A"),
        ('naf:43.91X skos:altLabel "x"@fr .', "withdrawn", "kept"),
        ("naf:43.91B skos:altLabel ex:a .", "shape", "not text"),
        ("ex:a owl:equivalentClass [ owl:onProperty ens:job ; owl:minCardinality 2 ] .", "definition", "only and"),
    ],
)
def test_each_fault_is_reported_once(check, body, kind, words):
    (problem,) = check(body)
    assert problem.kind == kind and words in problem.message


def test_a_decision_on_a_withdrawn_code_is_reported(check):
    (problem,) = check("", decisions=[Decision("accept", "vitrier", concept_iri("naf", "43.34Z"), "ontologist")])
    assert (problem.severity, problem.kind) == ("warning", "withdrawn") and "vitrier" in problem.message


@needs_java
def test_the_reasoner_finds_a_class_that_can_have_no_member(check):
    (problem,) = check(
        """naf:43.91A owl:disjointWith naf:43.91B . ex:a a owl:Class ; rdfs:subClassOf naf:43.91A, naf:43.91B .
        ex:Roofer owl:equivalentClass [ a owl:Restriction ; owl:onProperty ens:activity ; owl:hasValue naf:43.91B ] .""",
        java=True,
    )
    assert (problem.kind, problem.concept) == ("unsatisfiable", EX + "a")


@needs_java
def test_the_reasoner_finds_a_contradiction(check):
    body = "naf:43.91A owl:disjointWith naf:43.91B . ex:firm a owl:NamedIndividual, naf:43.91A, naf:43.91B ."
    assert [problem.kind for problem in check(body, java=True)] == ["inconsistent"]


@needs_java
def test_a_reasoner_out_of_time_is_stopped_and_says_so(check):
    assert "stopped" in check("", java=True, reasoner_timeout=0.01)[0].message


def test_the_manuals_examples_are_sound(check):
    manual = (Path(__file__).parents[4] / "docs" / "tasks" / "edit-vocabularies.md").read_text(encoding="utf-8")
    examples = re.findall(r"```turtle\n(.*?)```", manual, re.DOTALL)
    assert len(examples) == 3 and check("".join(examples)) == []
